"""The one interface behind which every acoustic model stands."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from elocute.audio.frontend import FRAME_SECONDS, SHIFT, FeatureConfig
from elocute.base.arrays import Floats, Shorts


class AcousticModel(ABC):
    """Feature rows in, as many score rows out. Immutable, and shared by all streams and threads.

    A score row holds the states' log-likelihoods (up to a constant), then any other columns. A stream's
    rows never depend on how its features were divided or on the other streams in a call.
    """

    frame_seconds = FRAME_SECONDS
    block_frames: int  # A call takes a multiple of this many rows from each stream.
    delay_frames = 0  # The score row that feature row t yields describes frame t - delay_frames.
    tying: Shorts  # [left][phone][right][3] columns; silence has the lowest.
    width: int  # Of a score row.
    marks: slice | None = None  # Per phone: the logit of half the experts' mark, had it been expected here.
    embedding: slice | None = None  # The last columns, from which the state scores are a linear map.

    def __init__(self, features: FeatureConfig) -> None:
        self.features = features

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, features: FeatureConfig) -> Self:
        """Read the model's own files from a pack."""

    @property
    def transform_size(self) -> int:
        """How many values a speaker's transform acts on: the embedding's, or else the cepstra's."""
        columns = self.embedding or self.features.plp
        size: int = columns.stop - columns.start
        return size

    @abstractmethod
    def start(self, transform: Floats | None = None) -> Any:
        """A new stream's state. `transform` is a speaker's, [n + 1][n]: a matrix over a row of offsets."""

    @abstractmethod
    def score(self, streams: Sequence[Any], features: Sequence[Floats]) -> list[Floats]:
        """Advance each stream by its own rows (at least a block; the counts may differ). C-contiguous."""

    @property
    def head_frames(self) -> int:
        """How often a stream's first row is repeated, so that each block ends by a multiple of its length.

        Clients send round lengths, and a block that needed one sample more would wait for a whole message.
        """
        return -(-self.features.lag_samples // SHIFT) % self.block_frames

    def open(self, features: Floats) -> Floats:
        """A stream's first rows, after the head."""
        return np.concatenate([features[:1].repeat(self.head_frames, 0), features])

    def pad(self, features: Floats, last_row: Floats) -> Floats:
        """A stream's last rows, lengthened to whole blocks that bring out the scores of all of them."""
        extra = self.delay_frames + -(len(features) + self.delay_frames) % self.block_frames
        return np.concatenate([features, np.tile(last_row, (extra, 1))])

    def score_whole(self, features: Floats, transform: Floats | None = None) -> Floats:
        """The scores of a whole recording, row t describing frame t."""
        if not len(features):
            return np.empty((0, self.width), np.float32)
        [scores] = self.score([self.start(transform)], [self.pad(self.open(features), features[-1])])
        return scores[self.head_frames + self.delay_frames :][: len(features)]


def monophone_tying(phones: int) -> Shorts:
    """Column 3 * phone + k, whatever the context."""
    states = np.arange(3 * phones, dtype=np.int16).reshape(phones, 1, 3)
    return np.ascontiguousarray(np.broadcast_to(states, (phones, phones, phones, 3)))
