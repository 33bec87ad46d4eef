"""The streaming neural model: state posteriors over priors, from a causal transformer in eight bits."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from elocute.acoustic.model import AcousticModel, monophone_tying
from elocute.acoustic.runtime import open_session
from elocute.audio.frontend import FeatureConfig
from elocute.base.arrays import Floats

GRAPH_FILE = "encoder.onnx"
ARRAYS_FILE = "encoder.npz"

_RUN_BLOCKS = 64  # Enough to keep the multipliers busy; more only spills the cache and grows the arena.


@dataclass(slots=True)
class NeuralStream:
    memory: NDArray[np.uint8]
    output_layer: Floats | None  # The speaker's own, if there is a profile.


class NeuralModel(AcousticModel):
    """A score row holds the states, then `marks`, then `embedding`. A profile changes only the states."""

    marks: slice
    embedding: slice

    def __init__(
        self,
        features: FeatureConfig,
        graph: Path,
        blank_memory: NDArray[np.uint8],
        output_layer: Floats,
        log_priors: Floats,
        timing: NDArray[np.int64],
    ) -> None:
        """`output_layer` is [embedding + 1][states], a matrix over a row of offsets, and gives logits."""
        super().__init__(features)
        self.output_layer, self.log_priors = output_layer, log_priors
        self.block_frames, self.delay_frames = timing.tolist()
        states = len(log_priors)
        self.tying = monophone_tying(states // 3)
        self.marks = slice(states, states + states // 3)
        self.width = self.marks.stop + len(output_layer) - 1
        self.embedding = slice(self.marks.stop, self.width)
        self._columns = features.mel.stop
        self._blank_memory = blank_memory
        self._session = open_session(str(graph))

    @classmethod
    def load(cls, folder: Path, features: FeatureConfig) -> Self:
        with np.load(folder / ARRAYS_FILE) as arrays:
            return cls(features, folder / GRAPH_FILE, **arrays)

    def start(self, transform: Floats | None = None) -> NeuralStream:
        if transform is None:
            return NeuralStream(self._blank_memory.copy(), None)
        layer = (transform @ self.output_layer[:-1]).astype(np.float32)
        layer[-1] += self.output_layer[-1]
        return NeuralStream(self._blank_memory.copy(), layer)

    def score(self, streams: Sequence[NeuralStream], features: Sequence[Floats]) -> list[Floats]:
        scores = [np.empty((len(rows), self.width), np.float32) for rows in features]
        # Streams of like length share a run, and each leaves it when its rows are done. Every stream in a run
        # has its memory copied, so a long one goes in one run with few others, and not in many with all.
        order = sorted(range(len(streams)), key=lambda i: -len(features[i]))
        while order:
            size = max(_RUN_BLOCKS * self.block_frames // len(features[order[0]]), 1)
            group, order, done = order[:size][::-1], order[size:], 0
            while group := [i for i in group if len(features[i]) > done]:
                end = min(len(features[group[0]]), done + _RUN_BLOCKS // len(group) * self.block_frames)
                feed = {
                    "features": np.array([features[i][done:end, : self._columns] for i in group]),
                    "memory": np.array([streams[i].memory for i in group]),
                }
                rows, memories = self._session.run(["rows", "next_memory"], feed)
                for i, own, memory in zip(
                    group, rows.reshape(len(group), -1, self.width), memories, strict=True
                ):
                    scores[i][done:end] = own
                    streams[i].memory[:] = memory
                done = end
        for stream, own in zip(streams, scores, strict=True):
            if stream.output_layer is not None:
                self._adapt(own, stream.output_layer)
        return scores

    def _adapt(self, scores: Floats, layer: Floats) -> None:
        # A product per block rounds the same however many blocks there are.
        blocks = scores.reshape(-1, self.block_frames, self.width)
        logits = blocks[..., self.embedding] @ layer[:-1] + layer[-1]
        logits -= logits.max(-1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(-1, keepdims=True))
        blocks[..., : len(self.log_priors)] = logits - self.log_priors
