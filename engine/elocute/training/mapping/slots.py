"""The slot network, which gives each phone its probability of error and its mark."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from elocute.base.arrays import Doubles, Floats
from elocute.base.phones import PhoneSet
from elocute.corpus.utterance import WRONG_BELOW, LabelledWord
from elocute.learning.thresholds import phone_thresholds
from elocute.scoring.evidence import Evidence
from elocute.scoring.mapping import slot_rows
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
    "seen": 0.6,
}
# In the output that decides the verdict, errors count this many times: those that the experts marked wrong,
# planted ones, and planted ones that a rule names, which the experts often let pass.
URGENCY = {"marked": 8.0, "planted": 2.0, "foreseen": 5.0, "extra": 5.0, "learner's vowel": 1.0}
_DEGRADED_URGENCY = 2.0  # Or the mapping would doubt so much in a poor recording that it flagged little.
_PLANTED_MARK = 0.2
FIT: dict[str, Any] = {"hidden": (96, 24), "epochs": 8, "decay": 0.5, "dropout": 0.2}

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
            weights *= WEIGHTS["degraded"] if trial.degraded else WEIGHTS["seen"] if trial.seen else 1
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
) -> tuple[Perceptron, list[Floats]]:
    """The network, and each word's outputs from the part of it that did not see the word's speaker."""
    rows = np.concatenate([slot_rows(word.evidence, nlpp_thresholds) for word in words])
    marks, weights = (
        np.concatenate([word.marks for word in words]),
        np.concatenate([word.weights for word in words]),
    )
    is_phone = np.concatenate([np.arange(len(word.marks)) % 2 > 0 for word in words])
    speakers = [word.trial.utterance.speaker for word in words for _ in word.marks]
    # A phone just above the line for wrong is much like one just below it, and there are few of either.
    wrong = np.clip((1.1 - marks) / 0.8, 0, 1)
    # Experts often give half marks to S for TH, which is rare among their wrong phones but must be flagged.
    targets = np.stack([wrong, marks / 2, np.clip((1.7 - marks) / 0.9, 0, 1)], axis=1)
    urgency = np.concatenate([_urgency(word, phones) for word in words])
    shares = np.stack([weights, weights, weights * urgency], axis=1)
    # The acoustic model is surer of the speakers that it knows. A last input says who they are, so that
    # the network can allow for it, and is then dropped: every speaker is new to it in service.
    seen = np.concatenate([[word.trial.seen] * len(word.marks) for word in words])
    network, logits = fit_perceptron(np.c_[rows, seen], targets, shares, speakers, seed=seed, **FIT)
    labelled = np.concatenate(
        [[word.trial.is_plain and bool(word.trial.utterance.words)] * len(word.marks) for word in words]
    )
    scale, offset = np.ones(3, np.float32), np.zeros(3, np.float32)
    if (marks[labelled & is_phone] < WRONG_BELOW).sum() >= _LEAST_WRONG_PHONES:
        scale[0], offset[0] = _platt(logits[labelled & is_phone, 0], marks[labelled & is_phone] < WRONG_BELOW)
    network = replace(
        network,
        limits=network.limits[:, :-1].copy(),
        weights=(network.weights[0][:-1], *network.weights[1:-1], network.weights[-1] * scale),
        biases=(*network.biases[:-1], network.biases[-1] * scale + offset),
    )
    ends = np.cumsum([len(word.marks) for word in words])
    return network, np.split(expit(logits * scale + offset), ends[:-1])


def _platt(logits: Floats, wrong: np.typing.NDArray[np.bool_]) -> Doubles:
    """The scale and offset that make the logits those of the observed rate."""
    signs = np.where(wrong, -1, 1)
    fitted: Doubles = minimize(lambda p: np.logaddexp(0, signs * (p[0] * logits + p[1])).mean(), [1.0, 0.0]).x
    return fitted
