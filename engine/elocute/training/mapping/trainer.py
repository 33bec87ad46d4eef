"""Fitting every network of a pack's mapping, each on the outputs of those before it."""

import logging
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch

from elocute.base.arrays import Floats
from elocute.base.errors import ManifestError
from elocute.corpus.utterance import Utterance
from elocute.learning.listening import Listener
from elocute.native.evidence import CUES
from elocute.scoring.assessment import Assessment
from elocute.scoring.judge import Judge
from elocute.scoring.mapping import Mapping, Strictness, presence_row, slot_rows, word_row
from elocute.scoring.perceptron import Perceptron
from elocute.scoring.stress import stress_rows
from elocute.session.pack import Pack, write_settings
from elocute.training.mapping.fit import fit_perceptron
from elocute.training.mapping.slots import Word, answers, fit_nlpp_thresholds, fit_slots
from elocute.training.mapping.strictness import fit_strictness
from elocute.training.mapping.trials import Kind, Trial, TrialMaker

log = logging.getLogger(__name__)

_SENTENCE_MARKS = ("accuracy", "fluency", "prosodic", "total")
_UNLABELLED_PER_SPEAKER = 40
_SEEN_STEP = 12  # Of the unlabelled recordings that the model was trained on, one in so many is heard.
_ENOUGH_UTTERANCES = 400  # Unless there are few speakers.
_ASSUMED_WEIGHT = 0.03  # Of marks that nobody gave: enough to say what fluent reading scores, and no more.
_FLUENT_MARK = 0.97
_WORST_WORD = 0.3  # About what the experts give a word with one wrong phone.
_SEEN_WEIGHT = 0.3
_MATCH_WEIGHTS = {
    Kind.TRUE: 1.0,
    Kind.ALTERED: 0.15,
    Kind.PART: 0.7,
    Kind.STRAY: 0.3,
    Kind.OTHER: 1.0,
    Kind.NOISE: 3.0,
}


class _Row(NamedTuple):
    inputs: Floats
    targets: Sequence[float]
    weight: float
    speaker: str


def _fit(rows: Sequence[_Row], hidden: Sequence[int], seed: int, decay: float = 0.1) -> Perceptron:
    inputs, targets, weights, speakers = zip(*rows, strict=True)
    return fit_perceptron(
        inputs, targets, np.array(weights)[:, None], speakers, hidden, seed, decay=decay, dropout=0
    )[0]


def _word_rows(words: Sequence[Word], outputs: Sequence[Floats]) -> list[_Row]:
    rows = []
    for word, output in zip(words, outputs, strict=True):
        utterance = word.trial.utterance
        target, weight = (
            _WORST_WORD + (1 - _WORST_WORD) * word.marks.min() / 2,
            _ASSUMED_WEIGHT * (1 + 3 * (word.marks.min() < 1)),
        )
        if (
            word.trial.kind is Kind.TRUE
            and utterance.words
            and (given := utterance.words[word.evidence.word].fields.get("accuracy"))
        ):
            target, weight = fmean(given) / 10, 1.0
        rows.append(_Row(word_row(*output.T.tolist()), [target], weight, utterance.speaker))
    return rows


def _presence_rows(trials: Sequence[Trial], slot: Perceptron, nlpp_thresholds: Floats) -> list[_Row]:
    """A commit is real when most of it lies where its word was said."""
    rows = []
    for trial in trials:
        for evidence in trial.hearing.evidence:
            planted = evidence.word in trial.alterations
            if evidence.word not in trial.said or (trial.kind is Kind.ALTERED and not planted):
                continue
            start, end = evidence.frames[0], evidence.frames[-1]
            real = any(
                2 * (min(end, b) - max(start, a)) >= min(end - start, b - a)
                for a, b in trial.said[evidence.word]
            )
            row = presence_row(evidence, word_row(*slot(slot_rows(evidence, nlpp_thresholds)).T.tolist()))
            weight = 1.0 if planted or not real or trial.kind is Kind.TRUE else 0.3
            rows.append(_Row(row, [real], weight, trial.utterance.speaker))
    return rows


def _stress_rows(words: Sequence[Word], pack: Pack) -> list[_Row]:
    """Readers mostly stress what the lexicon does. Without stress marks, it learns an even chance."""
    rows = []
    for word in words:
        pronunciation = word.evidence.pronunciation
        main = [
            s == 1
            for p, s in zip(pronunciation.phones, pronunciation.stress, strict=True)
            if pack.phones[p].is_vowel
        ]
        if word.trial.kind is Kind.TRUE and len(main) > 1 and sum(main) == 1:
            cues = stress_rows(word.evidence.vowels)
            rows += [
                _Row(row, [is_main], 1.0, word.trial.utterance.speaker)
                for row, is_main in zip(cues, main, strict=True)
            ]
    return rows or [_Row(row, [0.5], 1.0, "") for row in stress_rows(np.ones((2, CUES), np.float32))]


def _reading_rows(
    trials: Sequence[Trial], pack: Pack, mapping: Mapping, limits: Strictness
) -> tuple[list[_Row], list[_Row]]:
    """For the sentence's scores, and for whether it matches the prompt."""
    judge, sentences, matches = Judge(pack.phones, mapping, limits), [], []
    for trial in trials:
        utterance, assessment = trial.utterance, Assessment(trial.hearing.network.words, judge, mapping)
        for evidence in trial.hearing.evidence:
            assessment.add(evidence)
        if not assessment.record.read:
            continue
        record, genuine = assessment.record, trial.kind not in (Kind.OTHER, Kind.NOISE)
        matches.append(
            _Row(
                record.match_row(trial.hearing.speech_frames),
                [genuine],
                _MATCH_WEIGHTS[trial.kind] * (_SEEN_WEIGHT if trial.seen else 1),
                utterance.speaker,
            )
        )
        if trial.kind is Kind.TRUE and all(utterance.fields.get(name) for name in _SENTENCE_MARKS):
            given = [fmean(utterance.fields[name]) / 10 for name in _SENTENCE_MARKS]
            sentences.append(
                _Row(
                    record.sentence_row(),
                    given,
                    0.4 if trial.degraded else _SEEN_WEIGHT if trial.seen else 1.0,
                    utterance.speaker,
                )
            )
        elif trial.kind in (Kind.TRUE, Kind.ALTERED) and not utterance.words:
            accuracy = _FLUENT_MARK - 0.6 * len(trial.alterations) / record.words
            assumed = [accuracy, _FLUENT_MARK, _FLUENT_MARK, accuracy]
            sentences.append(_Row(record.sentence_row(), assumed, _ASSUMED_WEIGHT, utterance.speaker))
        elif trial.kind is Kind.TRUE:
            accuracy = fmean(mark / 2 for word in utterance.words for mark in word.phone_scores)
            sentences.append(
                _Row(
                    record.sentence_row(),
                    [accuracy, _FLUENT_MARK, _FLUENT_MARK, accuracy],
                    _ASSUMED_WEIGHT,
                    utterance.speaker,
                )
            )
    return sentences, matches


def gather_trials(
    pack: Pack, utterances: Sequence[Utterance], unseen: Set[str], noises: Sequence[Floats], seed: int
) -> list[Trial]:
    """`unseen` are the speakers that the acoustic model was not trained on."""
    maker, trials, counts = (
        TrialMaker(Listener(pack), utterances, noises, seed),
        list[Trial](),
        Counter[str](),
    )
    allowance = max(_UNLABELLED_PER_SPEAKER, _ENOUGH_UTTERANCES // len(unseen))
    for number, utterance in enumerate(utterances):
        counts[utterance.speaker] += 1
        seen = utterance.speaker not in unseen
        if utterance.words or (number % _SEEN_STEP == 0 if seen else counts[utterance.speaker] <= allowance):
            trials += maker.trials(utterance, seen)
    return trials


def fit_mapping(pack: Pack, trials: Sequence[Trial], seed: int) -> None:
    """Write the mapping and the steps of strictness into the pack."""
    torch.set_num_threads(1)  # The sums, and so the result, would otherwise depend on the machine's cores.
    if not (words := list(answers(trials))):
        raise ManifestError("the model recognised no word of the speakers who are set aside")
    log.info("mapping: fitting on %d trials", len(trials))
    thresholds = fit_nlpp_thresholds(words, len(pack.phones))
    slot, outputs = fit_slots(words, thresholds, seed)
    presence = _fit(_presence_rows(trials, slot, thresholds), (16,), seed, decay=0.5)
    kept = [
        i for i, (word, output) in enumerate(zip(words, outputs, strict=True))
        if presence.logits(presence_row(word.evidence, word_row(*output.T.tolist())))[0] >= 0
    ]  # fmt: skip
    strictness = fit_strictness(
        trials, [words[i] for i in kept], [outputs[i] for i in kept], pack.settings["model"]
    )
    word = _fit(_word_rows(words, outputs), (8,), seed)
    stress = _fit(_stress_rows(words, pack), (8,), seed)
    # Judging words does not call the last two networks, so anything can stand in for them meanwhile.
    mapping = Mapping(thresholds, slot, word, presence, stress, word, word)
    sentences, matches = _reading_rows(trials, pack, mapping, strictness["normal"])
    sentence, match = _fit(sentences, (12,), seed, decay=1.0), _fit(matches, (16,), seed)
    replace(mapping, sentence=sentence, match=match).save(pack.folder)
    write_settings(pack.folder, strictness={name: limits._asdict() for name, limits in strictness.items()})
