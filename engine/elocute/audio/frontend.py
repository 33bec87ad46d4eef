"""Incremental features, the same in training and in service."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from elocute.base.arrays import Floats
from elocute.native.features import CEPSTRA, MEL_BANDS, SHIFT, WINDOW, Analysis, FeatureStream, Measure

__all__ = ["FRAME_SECONDS", "SAMPLE_RATE", "SHIFT", "WINDOW", "FeatureConfig", "FrontEnd", "Measure"]

SAMPLE_RATE = 16000
FRAME_SECONDS = SHIFT / SAMPLE_RATE
_DIFFERENCE_FRAMES = 4


@dataclass(frozen=True)
class FeatureConfig:
    """`elo_feature_config` explains the fields. Frame t is of samples SHIFT * t up to SHIFT * t + WINDOW."""

    bands: int = 23
    low_hz: float = 60.0
    high_hz: float = 7600.0
    preemphasis: float = 0.0
    compression: float = 0.33
    lifter: float = 22.0
    remove_dc: bool = True
    differences: bool = True
    log_mel: bool = False
    prior_frames: float = 50.0
    memory_frames: float = 500.0
    prior: tuple[float, ...] = (0.0,) * CEPSTRA

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**{**settings, "prior": tuple(settings["prior"])})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.to_dict())

    @property
    def width(self) -> int:
        return self.analysis.width

    @property
    def lag_samples(self) -> int:
        """n rows take n * SHIFT samples, and these."""
        return WINDOW - SHIFT + SHIFT * _DIFFERENCE_FRAMES * self.differences

    @property
    def plp(self) -> slice:
        return slice(0, CEPSTRA * (3 if self.differences else 1))

    @property
    def mel(self) -> slice:
        return slice(self.plp.stop, self.plp.stop + (MEL_BANDS if self.log_mel else 0))


class FrontEnd:
    """One stream's features. Rows end with the columns that `Measure` names."""

    def __init__(self, config: FeatureConfig) -> None:
        self._stream = FeatureStream(config.analysis)

    def feed(self, samples: Floats) -> Floats:
        """The rows that these 16 kHz samples complete."""
        return self._stream.process(samples, last=False)

    def process(self, samples: Floats) -> Floats:
        """All remaining rows: the stream ends with these samples."""
        return self._stream.process(np.ascontiguousarray(samples, np.float32), last=True)
