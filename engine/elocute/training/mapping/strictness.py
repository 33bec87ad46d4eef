"""The thresholds of each step of strictness, from the false alarms that it may raise."""

from collections.abc import Sequence

import numpy as np

from elocute.base.arrays import Floats
from elocute.base.errors import ManifestError
from elocute.corpus.utterance import RIGHT_FROM
from elocute.scoring.mapping import Outlook, Strictness
from elocute.training.mapping.slots import Word
from elocute.training.mapping.trials import Trial

# Shares of the correctly read words, by kind of model. With fewer, the Gaussians would pass most errors.
_FALSE_ALARMS = {
    "neural": {"lenient": 0.025, "normal": 0.046, "strict": 0.1},
    "classic": {"lenient": 0.046, "normal": 0.1, "strict": 0.18},
}
_FOR_INSERTIONS = 0.28  # Of what is left after the words that were lost.
_UNSURE_SHARE = 0.015
_UNSURE_BAND = 0.7  # Of the phone's threshold: no lower probability is unsure.
_THRESHOLDS = (0.1, 0.98)


def fit_strictness(
    trials: Sequence[Trial], words: Sequence[Word], outlooks: Sequence[Outlook], kind: str
) -> dict[str, Strictness]:
    """The shares hold both for labelled readers and for the others. `words` are those that were not taken
    for omitted, with their `outlooks`."""
    peaks: dict[bool, list[tuple[float, float]]] = {}
    passed: list[float] = []
    for word, (_, _, faults) in zip(words, outlooks, strict=True):
        if word.trial.is_plain and (lowest := word.marks[1::2].min()) >= RIGHT_FROM:
            passed += faults[1::2]
            if lowest == 2:
                peaks.setdefault(bool(word.trial.utterance.words), []).append(
                    (max(faults[1::2]), max(faults[::2]))
                )
    if not peaks:
        raise ManifestError("the mapping needs some correctly read words from the speakers who are set aside")
    steps = {}
    for name, share in _FALSE_ALARMS[kind].items():
        limits = np.max(
            [
                _limits(np.array(own), share - 1 + len(own) / _correct_words(trials, labelled), share)
                for labelled, own in peaks.items()
            ],
            axis=0,
        )
        phone, insertion = np.clip(limits, *_THRESHOLDS).tolist()
        doubtful = float(np.quantile([p for p in passed if p < phone] or [phone], 1 - _UNSURE_SHARE))
        steps[name] = Strictness(
            round(phone, 4), round(insertion, 4), round(max(doubtful, _UNSURE_BAND * phone), 4)
        )
    return steps


def _limits(peaks: Floats, left: float, share: float) -> tuple[float, float]:
    """A model that loses many words must still flag something, so half of the share is always left."""
    left = max(left, share / 2)
    insertion = float(np.quantile(peaks[:, 1], 1 - _FOR_INSERTIONS * left))
    return float(np.quantile(np.where(peaks[:, 1] > insertion, 1, peaks[:, 0]), 1 - left)), insertion


def _correct_words(trials: Sequence[Trial], labelled: bool) -> int:
    return sum(
        sum(min(word.phone_scores) == 2 for word in trial.utterance.words)
        if labelled
        else len(trial.hearing.network.words)
        for trial in trials
        if trial.is_plain and bool(trial.utterance.words) == labelled
    )
