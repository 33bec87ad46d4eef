"""From one person's readings to a profile."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from elocute.acoustic.classic import ClassicModel
from elocute.base.arrays import Floats
from elocute.base.errors import ManifestError
from elocute.corpus.utterance import Utterance
from elocute.learning.listening import Listener
from elocute.session.pack import Pack
from elocute.session.profile import Profile
from elocute.training.adaptation.embedding import fit_embedding
from elocute.training.adaptation.gaussians import Statistics, transformed
from elocute.training.adaptation.odds import fit_odds
from elocute.training.adaptation.supervision import (
    Frames,
    Kind,
    Reading,
    Reference,
    ask_model,
    ask_people,
    find_habits,
)
from elocute.training.rows import Report, usable

LEAST_SECONDS = 5.0
_MOST_SECONDS = 600.0  # More would not improve so small a transform.
_PASSES = 2
PRIOR_FRAMES = 500.0
# How much a frame of each `Kind` counts towards each regression class. The first class's transform also
# moves the silence model, which a little silence holds in place.
CLASS_WEIGHTS = np.array([[1, 0, 0.2, 0], [0, 1, 0, 0]], np.float32)
_SLACK_FRAMES = 5


class Adapted(NamedTuple):
    profile: Profile
    seconds: float  # Of the phones that it learned from.
    left_out_seconds: float  # Of those that were wrong, or may have been.
    habits: list[str]  # The phones of which no unlabelled example was trusted.
    unused: list[str]  # The ids of the recordings that gave nothing.


def hear_latest(listener: Listener, utterances: Sequence[Utterance], report: Report) -> list[Reading]:
    """A manifest grows at its end, and a child's voice changes, so the last rows are the ones to keep."""
    readings, frames = [], 0
    for reading in usable(reversed(utterances), partial(Reading.hear, listener), report):
        readings.append(reading)
        if (frames := frames + len(reading.scores)) * listener.pack.model.frame_seconds >= _MOST_SECONDS:
            break
    return readings[::-1]


def supervise(pack: Pack, readings: Sequence[Reading]) -> tuple[list[Reference], list[int]]:
    """People's labels serve the readings that have them, and the model's own verdicts the others.

    Also returns the habits, which only the others are kept from teaching.
    """
    labels = [(ask_people if reading.marks else ask_model)(pack, reading) for reading in readings]
    habits = [] if all(reading.marks for reading in readings) else sorted(find_habits(readings, labels))
    pairs = zip(readings, labels, strict=True)
    return [
        Reference.of(pack, reading, own, () if reading.marks else habits) for reading, own in pairs
    ], habits


def adapt_speaker(pack: Pack, readings: Sequence[Reading]) -> Adapted:
    references, habits = supervise(pack, readings)
    alignments = [reference.align(pack, reference.reading.scores) for reference in references]
    right, wrong = (
        sum(int((frames.kinds == kind).sum()) for frames in alignments) * pack.model.frame_seconds
        for kind in (Kind.RIGHT, Kind.WRONG)
    )
    if right < LEAST_SECONDS:
        raise ManifestError(
            f"the recordings hold {right:.1f} seconds of correctly read speech, and a profile needs "
            f"{LEAST_SECONDS:g}; about two minutes of reading works best"
        )
    unused = [r.utterance.id for r, a in zip(readings, alignments, strict=True) if Kind.RIGHT not in a.kinds]
    profile = fit_profile(pack, references, alignments)
    return Adapted(profile, right, wrong, [pack.phones.symbols[phone] for phone in habits], unused)


def fit_profile(pack: Pack, references: Sequence[Reference], alignments: Sequence[Frames]) -> Profile:
    """`alignments` are those under the model as it is."""
    odds = fit_odds(pack, (reference.reading for reference in references if not reference.outside.all()))
    return Profile(pack.identity, _fit_transform(pack, references, alignments), odds)


def _fit_transform(pack: Pack, references: Sequence[Reference], alignments: Sequence[Frames]) -> Floats:
    model = pack.model
    if isinstance(model, ClassicModel):
        return _fit_mllr(pack, model, references, alignments)
    states, kinds = map(np.concatenate, zip(*alignments, strict=True))
    embeddings = np.concatenate([reference.reading.scores[:, model.embedding] for reference in references])
    # Silence is most of some recordings, and a tenth of it is enough to hold it in place.
    used = (kinds <= Kind.WRONG) | (np.arange(len(kinds)) % 10 == 0)
    weights = (kinds[used] == Kind.RIGHT).astype(np.float32)
    return fit_embedding(embeddings[used], model.output_layer, states[used], weights)  # type: ignore[attr-defined]


def _fit_mllr(
    pack: Pack, model: ClassicModel, references: Sequence[Reference], alignments: Sequence[Frames]
) -> Floats:
    """Each class has a transform, and both serve the next alignment. Only the right phones' is kept."""
    features = np.concatenate([reference.reading.features for reference in references])
    transforms: list[Floats] = []
    for number in range(1, _PASSES + 1):
        means = [transformed(model.means, transform) for transform in transforms] or [model.means] * 2
        states, kinds = map(np.concatenate, zip(*alignments, strict=True))
        transforms = []
        for kind in [Kind.RIGHT] if number == _PASSES else [Kind.RIGHT, Kind.WRONG]:
            statistics = Statistics(model)
            statistics.add(features, states, CLASS_WEIGHTS[kind, kinds], means[kind])
            transforms.append(statistics.mllr(PRIOR_FRAMES))
        if number < _PASSES:
            alignments = _realign(pack, model, references, alignments, transforms)
    return transforms[Kind.RIGHT]


def _realign(
    pack: Pack, model: ClassicModel, references: Sequence[Reference], alignments: Sequence[Frames],
    transforms: Sequence[Floats],
) -> list[Frames]:  # fmt: skip
    """A wrong phone's states take the second class's scores, in and near the frames where they lay."""
    right, wrong = map(model.start, transforms)
    realigned = []
    for reference, (states, kinds) in zip(references, alignments, strict=True):
        features = reference.reading.features
        scores, faulty = right.score(features), np.flatnonzero(kinds == Kind.WRONG)
        near = np.clip(faulty[:, None] + np.arange(-_SLACK_FRAMES, _SLACK_FRAMES + 1), 0, len(kinds) - 1)
        rows = np.unique(near)
        columns = states[faulty, None]
        scores[near, columns] = wrong.score(features[rows])[np.searchsorted(rows, near), columns]
        realigned.append(reference.align(pack, scores))
    return realigned
