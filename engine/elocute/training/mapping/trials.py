"""Readings whose right answers are known: true prompts, altered prompts, other prompts, and noise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import soxr

from elocute.audio.files import read_speech
from elocute.audio.frontend import SAMPLE_RATE
from elocute.base.arrays import Floats
from elocute.base.words import PromptWord
from elocute.corpus.utterance import WRONG_BELOW, Utterance
from elocute.graph.choices import EMPTY
from elocute.learning.alter import Alteration, Alterer
from elocute.learning.listening import Hearing, Listener, Scored
from elocute.scoring.evidence import Evidence, Examiner
from elocute.scoring.word_counts import WordCounts
from elocute.training.neural.augmentation import degrade, noise

_ALTERED_PROMPTS = 4
_WORDS_PER_ALTERATION = 5
_QUICK_FRAMES = 20
_GOOD_MARK = 1.8  # Only a word that was read well is altered, so that the planted error is its only one.
_DEGRADED_SHARE = 0.6
_NOISE_SHARE = 0.5
# Under an altered prompt, what was said is always a word. For this share, rescoring is kept from knowing it.
_NON_WORD_SHARE = 0.35


Spans = dict[int, list[tuple[int, int]]]  # By word, a range of frames for each time that it was said.


class Kind(Enum):
    TRUE = auto()
    ALTERED = auto()
    PART = auto()  # The reader stops early, or talks before and after.
    STRAY = auto()  # The reader skips a word, or reads some again.
    OTHER = auto()
    NOISE = auto()
    BABBLE = auto()  # A voice without words, like a cry.


@dataclass(frozen=True, slots=True)
class Trial:
    kind: Kind
    utterance: Utterance
    degraded: bool
    hearing: Hearing
    alterations: dict[int, Alteration]  # By word.
    said: Spans  # Where the prompt's words really are, as far as that is known.
    seen: bool = False  # The acoustic model was trained on this speaker.

    @property
    def is_plain(self) -> bool:
        """A reading of its own prompt, as it was recorded, by a speaker who is new to the model."""
        return self.kind is Kind.TRUE and not (self.degraded or self.seen)


class TrialMaker:
    def __init__(
        self, listener: Listener, utterances: Sequence[Utterance], noises: Sequence[Floats], seed: int
    ) -> None:
        """`utterances` supply other prompts and the vocabulary."""
        self._listener, self._noises, self._rng = listener, noises, np.random.default_rng(seed)
        self._prompts = [listener.pack.language.read(utterance.text) for utterance in utterances]
        vocabulary = (word.pronunciations[0] for words in self._prompts for word in words if not word.guessed)
        pack = listener.pack
        rules = [rule for name in pack.default_rules("rules") for rule in pack.rule_set("rules", name).rules]
        self._alterer = Alterer(pack.phones, vocabulary, self._rng, rules)
        self._wordless = Listener(copy(pack))
        self._wordless.pack.examiner = Examiner(
            pack.phones, pack.model, pack.topology, pack.bigram, WordCounts.count([])
        )

    def trials(self, utterance: Utterance, seen: bool) -> Iterator[Trial]:
        """A speaker whom the model has `seen` is judged too kindly, and gets fewer trials."""
        rng, listener = self._rng, self._listener
        samples, words = read_speech(utterance.audio), listener.pack.language.read(utterance.prompt)
        if len(samples) < SAMPLE_RATE // 4:
            return
        degraded = rng.random() < _DEGRADED_SHARE
        if not (degraded and seen and not utterance.words):
            yield from self._on_speech(utterance, words, listener.score(samples), False, seen)
        if degraded and not (seen and utterance.words):
            scored = listener.score(degrade(samples, self._noises, rng))
            yield from self._on_speech(utterance, words, scored, True, seen)
        if not seen and rng.random() < _NOISE_SHARE:
            sound = noise(3 * SAMPLE_RATE, self._noises, rng) * 10 ** rng.uniform(-3, -0.8)
            scored = listener.score(np.clip(sound, -1, 1).astype(np.float32))
            hearing = listener.listen(scored, words[: rng.integers(1, 16)])
            yield Trial(Kind.NOISE, utterance, True, hearing, {}, {index: [] for index in range(len(words))})
            yield self._babble(utterance, samples, words)

    def _babble(self, utterance: Utterance, samples: Floats, words: list[PromptWord]) -> Trial:
        """Speech backwards and at another pitch. The model has learned that the noise clips are silence."""
        rng, listener = self._rng, self._listener
        sound = soxr.resample(
            samples[: 5 * SAMPLE_RATE][::-1].copy(), SAMPLE_RATE * rng.uniform(0.6, 2.2), SAMPLE_RATE
        )
        hearing = listener.listen(listener.score(np.clip(sound, -1, 1)), words[: rng.integers(1, 10)])
        return Trial(Kind.BABBLE, utterance, True, hearing, {}, {})

    def _on_speech(
        self, utterance: Utterance, words: list[PromptWord], scored: Scored, degraded: bool, seen: bool
    ) -> Iterator[Trial]:
        rng, true = self._rng, self._listener.listen(scored, words)
        spans = _sure_spans(utterance, true)
        yield Trial(Kind.TRUE, utterance, degraded, true, {}, spans, seen)

        def trial(
            kind: Kind, prompt: Sequence[PromptWord], scored: Scored = scored, spans: Spans = spans
        ) -> Trial:
            """A word from another prompt has an index of -1."""
            said = {
                new: spans.get(w.index, []) for new, w in enumerate(prompt) if w.index < 0 or w.index in spans
            }
            numbered = [replace(word, index=index) for index, word in enumerate(prompt)]
            non_words = kind is Kind.ALTERED and rng.random() < _NON_WORD_SHARE
            hearing = (self._wordless if non_words else self._listener).listen(scored, numbered)
            return Trial(kind, utterance, degraded, hearing, {}, said, seen)

        for _ in range(_ALTERED_PROMPTS // 2 if degraded or seen else _ALTERED_PROMPTS):
            if changes := self._alterations(utterance, true):
                prompt = list(words)
                for index, change in changes.items():
                    prompt[index] = replace(
                        words[index], key="", guessed=False, pronunciations=(change.prompted,)
                    )
                altered = trial(Kind.ALTERED, prompt)
                yield replace(altered, alterations=self._audible(changes, altered.hearing))
        other = [replace(word, index=-1) for word in self._other_prompt(words)]
        if other:
            yield replace(
                trial(Kind.OTHER, other if rng.random() < 0.7 else other[-rng.integers(1, 5) :]), said={}
            )
        if len(words) < 3 or len(spans) < len(words):
            return
        place = int(rng.integers(len(words)))
        start, end = spans[place][0]
        if fresh := [
            word for word in other if word.key not in {w.key for w in words[max(place - 2, 0) : place + 2]}
        ]:
            yield trial(Kind.STRAY, [*words[:place], fresh[rng.integers(len(fresh))], *words[place:]])
        draw = rng.integers(4)
        if draw == 0:
            read = {index: span if index <= place else [] for index, span in spans.items()}
            yield trial(
                Kind.PART, words + other * rng.integers(3), _splice(scored, end + 5, len(scored.scores)), read
            )
        elif draw == 1:
            before, after = rng.integers(len(words) // 3 + 1, size=2)
            yield trial(Kind.PART, words[before : len(words) - after])
        else:
            cut, resume = (
                (start, end) if draw == 2 else (end, spans[max(place - int(rng.integers(3)), 0)][0][0])
            )
            moved = {
                index: [(a, b)] * (b <= cut) + [(a + cut - resume, b + cut - resume)] * (a >= resume)
                for index, [(a, b)] in spans.items()
            }
            yield trial(Kind.STRAY, words, _splice(scored, cut, resume), moved)

    def _other_prompt(self, words: Sequence[PromptWord]) -> list[PromptWord]:
        """Empty when the one that was drawn is too like this one."""
        other, keys = self._prompts[self._rng.integers(len(self._prompts))], {word.key for word in words}
        shared = sum(word.key in keys for word in other)
        return other if 2 * shared <= min(len(other), len(words)) and other[-1].key not in keys else []

    def _alterations(self, utterance: Utterance, hearing: Hearing) -> dict[int, Alteration]:
        read = hearing.last_attempts
        good = [i for i in read if not utterance.words or min(utterance.words[i].phone_scores) >= _GOOD_MARK]
        chosen: dict[int, Alteration] = {}
        for index in self._rng.permutation([i for i in good for _ in range(_turns(read[i]))]).tolist():
            if len(chosen) > len(read) // _WORDS_PER_ALTERATION:
                break
            if chosen.keys().isdisjoint((index - 1, index, index + 1)) and (
                change := self._alterer.alter(read[index].pronunciation)
            ):
                chosen[index] = change
        return chosen

    def _audible(self, alterations: dict[int, Alteration], hearing: Hearing) -> dict[int, Alteration]:
        """Without those that an accepted accent allows."""
        ids, variants = self._listener.pack.phones.ids, hearing.network.variants
        return {
            index: change
            for index, change in alterations.items()
            if not any(
                choice.accepted and choice.phone == (ids[change.said] if change.said else EMPTY)
                for choice in variants[index][0].slots[change.slot]
            )
        }


def _sure_spans(utterance: Utterance, hearing: Hearing) -> Spans:
    """Of the words that were heard once, unless their labels leave it open whether they were said."""
    counts = Counter(evidence.word for evidence in hearing.evidence)
    return {
        evidence.word: [(evidence.frames[0], evidence.frames[-1])]
        for evidence in hearing.evidence
        if counts[evidence.word] == 1
        and not (utterance.words and max(utterance.words[evidence.word].phone_scores) < WRONG_BELOW)
    }


def _splice(scored: Scored, cut: int, resume: int) -> Scored:
    scores, measures = (np.concatenate([rows[:cut], rows[resume:]]) for rows in scored[:2])
    return Scored(scores, measures, scored.sample_rate)


def _turns(evidence: Evidence) -> int:
    """Short, quick words are half of speech, and fluent readers blur them: an error there proves little."""
    return 1 if evidence.frames[-1] - evidence.frames[0] < _QUICK_FRAMES else 4
