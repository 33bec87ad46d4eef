"""The two networks that see each slot: one gives the experts' marks, and the other the verdict."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit

from elocute.base.arrays import Doubles, Floats
from elocute.base.phones import PhoneSet
from elocute.corpus.utterance import WRONG_BELOW, LabelledWord
from elocute.learning.thresholds import phone_thresholds
from elocute.scoring.evidence import Evidence
from elocute.scoring.mapping import Outlook, slot_rows
from elocute.scoring.perceptron import Perceptron
from elocute.training.mapping.fit import fit_perceptron
from elocute.training.mapping.trials import Kind, Trial

# Against a labelled phone's 1. Planted errors teach what a good reader's one error sounds like, but
# too much weight on them would make every accent an error.
WEIGHTS = {
    "unlabelled": 0.25,
    "planted": 0.08,
    "extra": 0.12,
    "beside": 0.015,
    "noise": 0.05,
    "gap": 0.25,
    "degraded": 0.4,
}
# In the network that decides the verdict, errors count this many times: those that the experts marked wrong,
# planted ones, and planted ones that a rule names, which the experts often let pass.
URGENCY = {"marked": 8.0, "planted": 2.0, "foreseen": 5.0, "extra": 5.0, "learner's vowel": 1.0}
# Or the mapping would give so much benefit of the doubt to a poor recording, or to a fluent reader, that it
# flagged little.
_DEGRADED_URGENCY, _FLUENT_URGENCY = 1.6, 1.8
_PLANTED_MARK = 0.2
# Experts' marks are few and noisy, and planted errors many and exact, so one network cannot suit both.
_MARKS_FIT: dict[str, Any] = {"hidden": (64, 16), "epochs": 10, "decay": 0.8, "dropout": 0.4}
_FAULT_FIT: dict[str, Any] = {"hidden": (96, 24), "epochs": 8, "decay": 0.5, "dropout": 0.2}
_PLANTED_IN_MARKS = 0.5

_LEAST_WRONG_PHONES = 50  # For calibrating.


class Word(NamedTuple):
    """A word of a trial, with the answer for each of its slots."""

    trial: Trial
    evidence: Evidence
    marks: Floats  # From 0 to 2. A gap has 2 when nothing was inserted.
    weights: Floats


def _marks(labelled: LabelledWord) -> Floats:
    marks = np.full(2 * len(labelled.phones) + 1, 2, np.float32)
    marks[1::2] = labelled.phone_scores
    experts = labelled.fields.get("expert_insertions") or []
    for insertions in experts:
        for gap in {min(gap, len(labelled.phones)) for gap, _ in insertions}:
            marks[2 * gap] -= 2 / len(experts)
    return marks


def answers(trials: Sequence[Trial]) -> Iterator[Word]:
    for trial in trials:
        labels = trial.utterance.words
        for index, evidence in trial.hearing.last_attempts.items():
            marks, weights = (
                np.full(len(evidence.rows), 2, np.float32),
                np.ones(len(evidence.rows), np.float32),
            )
            if trial.kind is Kind.TRUE:
                marks = _marks(labels[index]) if labels else marks
                weights *= 1 if labels else WEIGHTS["unlabelled"]
                weights[::2] *= WEIGHTS["gap"]
            elif index in trial.alterations:
                slot = trial.alterations[index].slot
                weights *= WEIGHTS["beside"]
                marks[slot], weights[slot] = _PLANTED_MARK, WEIGHTS["planted" if slot % 2 else "extra"]
            elif not trial.alterations.keys().isdisjoint((index - 1, index + 1)):
                # An error at the edge of the next word is not this word's.
                marks = _marks(labels[index]) if labels else marks
                weights *= WEIGHTS["beside"]
            elif trial.kind is Kind.NOISE:
                marks[1::2] = 0
                weights *= WEIGHTS["noise"]
            else:
                continue
            weights *= WEIGHTS["degraded"] if trial.degraded else 1
            yield Word(trial, evidence, marks, weights)


def _urgency(word: Word, phones: PhoneSet) -> Doubles:
    evidence, urgency = word.evidence, np.ones(len(word.marks))
    if planted := word.trial.alterations.get(evidence.word):
        choices = word.trial.hearing.network.variants[evidence.word][0].slots[planted.slot]
        foreseen = evidence.instead[planted.slot].argmax() in [choice.phone for choice in choices]
        urgency[planted.slot] = URGENCY["foreseen" if foreseen else "planted"]
        if planted.slot % 2 == 0:
            # Experts let learners' added vowels pass, so only a fluent reader's can be flagged freely.
            excused = word.trial.utterance.words and planted.said and phones[planted.said].is_vowel
            urgency[planted.slot] = URGENCY["learner's vowel" if excused else "extra"]
        urgency[planted.slot] *= _DEGRADED_URGENCY if word.trial.degraded else 1
        urgency[planted.slot] *= 1 if word.trial.utterance.words else _FLUENT_URGENCY
    elif word.trial.kind is Kind.TRUE:
        urgency[word.marks < WRONG_BELOW] = URGENCY["marked"]
    return urgency


def fit_nlpp_thresholds(words: Sequence[Word], phones: int) -> Floats:
    """From people's labels where there are any, and otherwise from the planted errors."""
    words = [word for word in words if word.trial.kind is Kind.TRUE and word.trial.utterance.words] or words
    nlpp = np.concatenate([word.evidence.nlpp for word in words])
    wrong = np.concatenate([word.marks[1::2] < WRONG_BELOW for word in words])
    ids, said = np.concatenate([word.evidence.phones for word in words]), ~np.isnan(nlpp)
    return -phone_thresholds(-nlpp[said], wrong[said], ids[said], phones)


def fit_slots(
    words: Sequence[Word], phones: PhoneSet, nlpp_thresholds: Floats, seed: int
) -> tuple[Perceptron, Perceptron, list[Outlook]]:
    """`Mapping`'s two, and each word's outlook from the parts of them that did not see its speaker."""

    def each(value: Callable[[Word], ArrayLike]) -> NDArray[Any]:
        return np.concatenate([np.broadcast_to(value(word), word.marks.shape) for word in words])

    # The acoustic model is surer of the speakers that it knows. A last input says who they are, so that
    # the networks can allow for it, and is then dropped: every speaker is new to them in service.
    rows = np.concatenate([slot_rows(word.evidence, nlpp_thresholds) for word in words])
    rows = np.column_stack([rows, each(lambda word: word.trial.seen)])
    marks, weights = each(lambda word: word.marks), each(lambda word: word.weights)
    speakers = each(lambda word: word.trial.utterance.speaker)

    # Experts often give half marks to S for TH, which is rare among their wrong phones but must be flagged.
    faulty, urgency = np.clip((1.7 - marks) / 0.9, 0, 1), each(lambda word: _urgency(word, phones))
    fault, faults = fit_perceptron(
        rows, faulty[:, None], (weights * urgency)[:, None], speakers.tolist(), seed=seed, **_FAULT_FIT
    )

    # A phone just above the line for wrong is much like one just below it, and there are few of either.
    targets = np.column_stack([np.clip((1.1 - marks) / 0.8, 0, 1), marks / 2])
    # The phones beside a planted error would unteach what experts show: that errors come together.
    weights *= np.where(
        each(lambda word: word.trial.kind is Kind.ALTERED), _PLANTED_IN_MARKS * (marks < WRONG_BELOW), 1
    )
    own = each(lambda word: np.arange(len(word.marks)) % 2 > 0)
    network, logits = fit_perceptron(
        rows[own], targets[own], weights[own, None], speakers[own].tolist(), seed=seed, **_MARKS_FIT
    )
    labelled = each(lambda word: word.trial.is_plain and bool(word.trial.utterance.words))[own]
    scale, offset = np.ones(2, np.float32), np.zeros(2, np.float32)
    if (wrong := marks[own][labelled] < WRONG_BELOW).sum() >= _LEAST_WRONG_PHONES:
        scale[0], offset[0] = _platt(logits[labelled, 0], wrong)
    network = replace(
        network,
        weights=(*network.weights[:-1], network.weights[-1] * scale),
        biases=(*network.biases[:-1], network.biases[-1] * scale + offset),
    )

    lengths = np.array([len(word.marks) for word in words])
    by_word = zip(
        np.split(expit(logits * scale + offset), np.cumsum(lengths // 2)[:-1]),
        np.split(expit(faults[:, 0]), np.cumsum(lengths)[:-1]),
        strict=True,
    )
    outlooks = [Outlook(a[:, 0].tolist(), a[:, 1].tolist(), b.tolist()) for a, b in by_word]
    return _without_last_input(network), _without_last_input(fault), outlooks


def _without_last_input(network: Perceptron) -> Perceptron:
    return replace(
        network, limits=network.limits[:, :-1].copy(), weights=(network.weights[0][:-1], *network.weights[1:])
    )


def _platt(logits: Floats, wrong: NDArray[np.bool_]) -> Doubles:
    """The scale and offset that make the logits those of the observed rate."""
    signs = np.where(wrong, -1, 1)
    fitted: Doubles = minimize(lambda p: np.logaddexp(0, signs * (p[0] * logits + p[1])).mean(), [1.0, 0.0]).x
    return fitted
