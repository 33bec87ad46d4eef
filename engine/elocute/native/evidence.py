"""Gathering a committed word's evidence, and running the perceptrons that weigh it."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from elocute.base.arrays import Floats, Ints
from elocute.native.calls import BEST_ISA, Isa, check, create, ffi, lib, pointer
from elocute.native.confusion import PhoneLoop
from elocute.native.search import Commit, Topology

SLOT_BITS: int = lib.ELO_SLOT_BITS

# Columns of a slot's row, and of a vowel's cues; `elocute.h` explains them.
ERROR: int = lib.ELO_ERROR
FIT: int = lib.ELO_FIT
MARK: int = lib.ELO_MARK
RULED: int = lib.ELO_RULED
SHARED: int = lib.ELO_SHARED
ALTERNATIVES: int = lib.ELO_ALTERNATIVES
WHOLE_WORD = slice(lib.ELO_WHOLE_WORD, ALTERNATIVES)
LOG_FRAMES, LEVEL_DB, SEMITONES, RISE, VOICED = range(CUES := int(lib.ELO_CUES))


class WordTables:
    """`elo_word`: what is known of a pronunciation before any audio."""

    def __init__(
        self,
        phones: Ints,
        vowels: Ints,
        costs: Floats,
        passes: Floats,
        distances: Floats,
        alignment_costs: Floats,
        known: Floats,
    ) -> None:
        self.slots, self.choices = 2 * len(phones) + 1, costs.shape[1]
        shapes = {
            costs.shape,
            passes.shape,
            distances.shape,
            (2 * len(alignment_costs) + 1, alignment_costs.shape[1]),
        }
        if shapes != {(self.slots, self.choices)} or len(known) != self.slots or len(vowels) != len(phones):
            raise ValueError("a word's tables differ in shape")
        self.vowels, self.width = np.count_nonzero(vowels), ALTERNATIVES + self.choices + known.shape[1]
        self._arrays = [
            pointer(a) for a in (phones, vowels, costs, passes, distances, alignment_costs, known)
        ]
        self.struct = ffi.new(
            "elo_word *", [len(phones), known.shape[1], *self._arrays]
        )  # It points into them.


class Findings(NamedTuple):
    """`elo_evidence`."""

    said: list[int]
    bounds: list[int]
    lpp: Floats
    confusions: Floats
    rows: Floats
    vowels: Floats


class Examination:
    """One reading's. `elo_heard` explains `marks` and `embedding_width`."""

    def __init__(self, topology: Topology, loop: PhoneLoop, marks: int, embedding_width: int) -> None:
        self._topology, self._loop, self._marks = topology, loop, marks
        self._embedding_width = embedding_width
        self._past = ffi.new("float[]", SHARED + 1)

    def examine(
        self, word: WordTables, commit: Commit, first: int, scores: Floats, measures: Floats,
        circumstances: Sequence[float],
    ) -> Findings:  # fmt: skip
        if word.choices != self._topology.phones + 1 or measures.shape != (len(scores), lib.ELO_MEASURES):
            raise ValueError("the word, the scores and the measures do not suit each other")
        segments = ffi.new(
            "int32_t[]", [*commit.before, *chain.from_iterable(commit.segments), *commit.after]
        )
        heard = ffi.new(
            "elo_heard *",
            (
                ffi.cast("elo_segment *", segments),
                len(commit.segments) + 2,
                pointer(scores),
                pointer(measures),
                first,
                *scores.shape,
                self._marks,
                self._embedding_width,
                circumstances,
            ),
        )
        said, bounds = ffi.new("int32_t[]", word.slots), ffi.new("int32_t[]", word.slots + 1)
        width = word.width + self._embedding_width
        shapes = word.slots // 2, (word.slots, word.choices), (word.slots, width), (word.vowels, CUES)
        lpp, confusions, rows, vowels = tables = [np.empty(shape, np.float32) for shape in shapes]
        out = ffi.new("elo_evidence *", (said, bounds, *map(pointer, tables), self._past))
        check(lib.elo_examine(self._topology.handle, self._loop.handle, word.struct, heard, out))
        return Findings(list(said), list(bounds), lpp, confusions, rows, vowels)


class Layers:
    def __init__(
        self, limits: Floats, weights: Sequence[Floats], biases: Sequence[Floats], isa: Isa = BEST_ISA
    ) -> None:
        sizes = [limits.shape[1], *map(len, biases)]
        if len(limits) != 2 or [weight.shape for weight in weights] != list(pairwise(sizes)):
            raise ValueError("the layers do not fit together")
        parameters = np.concatenate([a.ravel() for pair in zip(biases, weights, strict=True) for a in pair])
        self._inputs, self._outputs = sizes[0], sizes[-1]
        self._handle = create("perceptron", len(weights), sizes, pointer(limits), pointer(parameters), isa)

    def run(self, inputs: Floats) -> Floats:
        """Takes one row or a table of them."""
        if inputs.shape[-1] != self._inputs:
            raise ValueError(f"the network takes {self._inputs} inputs, not {inputs.shape[-1]}")
        logits = np.empty((*inputs.shape[:-1], self._outputs), np.float32)
        lib.elo_perceptron_run(self._handle, pointer(inputs), inputs.size // self._inputs, pointer(logits))
        return logits
