"""The small networks that map evidence to marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from elocute.base.arrays import Floats
from elocute.native.evidence import Layers


@dataclass(frozen=True)
class Perceptron:
    """Rectified layers under sigmoid outputs. Inputs are held to the range that training saw."""

    limits: Floats  # [2][inputs]
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], name: str) -> Self:
        layers = range(sum(key.startswith(f"{name}.weight") for key in arrays))
        weights = tuple(arrays[f"{name}.weight{i}"] for i in layers)
        return cls(arrays[f"{name}.limits"], weights, tuple(arrays[f"{name}.bias{i}"] for i in layers))

    @classmethod
    def blank(cls, inputs: int, outputs: int) -> Self:
        """One that gives even chances."""
        limits, weight, bias = (
            np.zeros(shape, np.float32) for shape in ((2, inputs), (inputs, outputs), outputs)
        )
        return cls(limits, (weight,), (bias,))

    def to_arrays(self, name: str) -> dict[str, Floats]:
        weights = {f"{name}.weight{i}": weight for i, weight in enumerate(self.weights)}
        return {f"{name}.limits": self.limits, **weights} | {
            f"{name}.bias{i}": b for i, b in enumerate(self.biases)
        }

    @cached_property
    def _layers(self) -> Layers:
        return Layers(self.limits, self.weights, self.biases)

    def logits(self, inputs: Floats) -> Floats:
        return self._layers.run(inputs)

    def __call__(self, inputs: Floats) -> Floats:
        """The sigmoid, by way of tanh, which cannot overflow."""
        outputs: Floats = 0.5 + 0.5 * np.tanh(0.5 * self.logits(inputs))
        return outputs
