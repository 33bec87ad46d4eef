"""Fitting every network of a pack's mapping, each on the outputs of those before it."""

import logging
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from statistics import fmean

import numpy as np
import torch

from elocute.base.arrays import Floats
from elocute.base.errors import ManifestError
from elocute.corpus.utterance import Utterance
from elocute.learning.listening import Listener
from elocute.native.evidence import CUES
from elocute.scoring.assessment import GAP_INPUTS
from elocute.scoring.mapping import Mapping, Outlook, presence_row
from elocute.scoring.perceptron import Perceptron
from elocute.scoring.stress import stress_rows
from elocute.session.pack import Pack, write_settings
from elocute.training.mapping.fit import Row, fit_rows
from elocute.training.mapping.readings import ASSUMED_WEIGHT, fit_readings
from elocute.training.mapping.slots import Word, answers, fit_nlpp_thresholds, fit_slots
from elocute.training.mapping.strictness import fit_strictness
from elocute.training.mapping.trials import Kind, Trial, TrialMaker

log = logging.getLogger(__name__)

_UNLABELLED_PER_SPEAKER = 40
_SEEN_STEP = 12  # Of the unlabelled recordings that the model was trained on, one in so many is heard.
_ENOUGH_UTTERANCES = 400  # Unless there are few speakers.
_CLEAR_FAULT = 0.3
_WORST_WORD = 0.3  # About what the experts give a word with one wrong phone.


def _word_rows(words: Sequence[Word], outlooks: Sequence[Outlook]) -> list[Row]:
    rows = []
    for word, outlook in zip(words, outlooks, strict=True):
        utterance = word.trial.utterance
        target, weight = (
            _WORST_WORD + (1 - _WORST_WORD) * word.marks.min() / 2,
            ASSUMED_WEIGHT * (1 + 3 * (word.marks.min() < 1)),
        )
        if (
            word.trial.kind is Kind.TRUE
            and utterance.words
            and (given := utterance.words[word.evidence.word].fields.get("accuracy"))
        ):
            target, weight = fmean(given) / 10, 1.0
        rows.append(Row(outlook.word_row(), [target], weight, utterance.speaker))
    return rows


def _presence_rows(trials: Sequence[Trial], mapping: Mapping) -> list[Row]:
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
            outlook = mapping.weigh(evidence)
            if not real and len(evidence.phones) > 2 and max(outlook.faults[1::2]) < _CLEAR_FAULT:
                continue  # The same word, from the talk around the reading.
            row = presence_row(evidence, outlook.word_row())
            weight = 1.0 if planted or not real or trial.kind is Kind.TRUE else 0.3
            rows.append(Row(row, [real], weight, trial.utterance.speaker))
    return rows


def _stress_rows(words: Sequence[Word], pack: Pack) -> list[Row]:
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
                Row(row, [is_main], 1.0, word.trial.utterance.speaker)
                for row, is_main in zip(cues, main, strict=True)
            ]
    return rows or [Row(row, [0.5], 1.0, "") for row in stress_rows(np.ones((2, CUES), np.float32))]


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
    marks, fault, outlooks = fit_slots(words, pack.phones, thresholds, seed)
    # Each blank gives way in turn.
    draft = Mapping(thresholds, marks, fault, *[Perceptron.blank(GAP_INPUTS, 2)] * 6)
    presence = fit_rows(_presence_rows(trials, draft), (32,), seed)
    kept = [
        i for i, (word, outlook) in enumerate(zip(words, outlooks, strict=True))
        if presence.logits(presence_row(word.evidence, outlook.word_row()))[0] >= 0
    ]  # fmt: skip
    strictness = fit_strictness(
        trials, [words[i] for i in kept], [outlooks[i] for i in kept], pack.settings["model"]
    )
    word, stress = (
        fit_rows(rows, (8,), seed) for rows in (_word_rows(words, outlooks), _stress_rows(words, pack))
    )
    draft = replace(draft, word=word, presence=presence, stress=stress)
    fit_readings(trials, pack, draft, strictness["normal"], seed).save(pack.folder)
    write_settings(pack.folder, strictness={name: limits._asdict() for name, limits in strictness.items()})
