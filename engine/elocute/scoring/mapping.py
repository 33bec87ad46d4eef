"""The learned mapping from evidence to the marks that experts would give (after Yin, section 3.3)."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from elocute.base.arrays import Floats
from elocute.native.evidence import WHOLE_WORD
from elocute.scoring.evidence import Evidence
from elocute.scoring.perceptron import Perceptron

FILE = "mapping.npz"
_NETWORKS = ("marks", "fault", "word", "presence", "stress", "omission", "sentence", "match")


class Strictness(NamedTuple):
    """The chance of a fault from which a phone or an insertion is flagged, and a phone is unsure."""

    phone: float
    insertion: float
    unsure: float


class Outlook(NamedTuple):
    """What the first two networks make of a word."""

    p_wrong: list[float]  # For each phone, the probability that experts call it wrong.
    shares: list[float]  # For each phone, the share of full marks that they would give.
    faults: list[float]  # For each slot, the probability that it is clearly not right: the verdict's basis.

    def word_row(self) -> Floats:
        errors, own, faults = self.p_wrong, sorted(self.shares), self.faults
        count = len(own)
        of_marks = sum(own) / count, own[0], own[min(1, count - 1)], own[-1], count - sum(own)
        return np.array(
            [*of_marks, sum(errors) / count, max(errors), max(faults[1::2]), max(faults[::2]), 1 / count],
            np.float32,
        )


@dataclass(frozen=True, slots=True)
class Mapping:
    nlpp_thresholds: Floats  # For each phone.
    marks: Perceptron  # A phone's `p_wrong` and share.
    fault: Perceptron
    word: Perceptron  # The word's accuracy.
    presence: Perceptron  # Whether the word was said at all, or the decoder made it of other sounds.
    stress: Perceptron  # Whether a vowel has its word's main stress.
    omission: Perceptron  # As `marks`, for the phones of a word that went unheard but may have been said.
    sentence: Perceptron  # Accuracy, fluency, prosody and total.
    match: Perceptron  # Whether the speech is a reading of this prompt.

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / FILE) as file:
            arrays = dict(file)
        return cls(arrays["nlpp_thresholds"], *(Perceptron.from_arrays(arrays, name) for name in _NETWORKS))

    def save(self, folder: Path) -> None:
        arrays = {
            key: array for name in _NETWORKS for key, array in getattr(self, name).to_arrays(name).items()
        }
        np.savez(folder / FILE, nlpp_thresholds=self.nlpp_thresholds, **arrays)

    def weigh(self, evidence: Evidence) -> Outlook:
        rows = slot_rows(evidence, self.nlpp_thresholds)
        p_wrong, shares = self.marks(rows[1::2].copy()).T.tolist()
        return Outlook(p_wrong, shares, self.fault(rows).ravel().tolist())


def two_stage(evidence: Evidence, nlpp_thresholds: Floats) -> list[bool]:
    """Yuan's verdicts: a phone is wrong if the decoder took an error, or NLPP is at most its threshold."""
    phones = zip(evidence.passed[1::2], evidence.nlpp, evidence.phones, strict=True)
    return [not passed or nlpp <= nlpp_thresholds.item(phone) for passed, nlpp, phone in phones]


def slot_rows(evidence: Evidence, nlpp_thresholds: Floats) -> Floats:
    verdicts = np.zeros((len(evidence.rows), 1), np.float32)
    verdicts[1::2, 0] = two_stage(evidence, nlpp_thresholds)
    return np.concatenate([evidence.rows, verdicts], axis=1)


def with_odds(probability: float, factor: float) -> float:
    return factor * probability / (1 + (factor - 1) * probability)


def presence_row(evidence: Evidence, word: Floats) -> Floats:
    """`word` is the word network's row."""
    return np.concatenate([word, evidence.rows[0, WHOLE_WORD]])
