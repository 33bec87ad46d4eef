"""The recordings that the harness plays."""

import random
from dataclasses import dataclass

import soxr

from elocute.audio.files import read_audio
from elocute.audio.frontend import SAMPLE_RATE
from elocute.base.errors import ManifestError
from elocute.base.files import StrPath
from elocute.client.client import to_bytes
from elocute.corpus.manifest import read_manifest
from elocute.corpus.utterance import Utterance

MESSAGE_SECONDS = 0.04


@dataclass(frozen=True, slots=True)
class Clip:
    text: str
    sample_rate: int
    audio: bytes  # s16le
    word_ends: tuple[float | None, ...] | None  # From another aligner.

    @property
    def seconds(self) -> float:
        return len(self.audio) / 2 / self.sample_rate

    def messages(self, seconds: float) -> list[tuple[float, bytes]]:
        """Its first `seconds`, each message with the time at which its last sample is spoken."""
        size, end = 2 * round(MESSAGE_SECONDS * self.sample_rate), 2 * round(seconds * self.sample_rate)
        spans = [(first, min(first + size, end)) for first in range(0, end, size)]
        return [(last / 2 / self.sample_rate, self.audio[first:last]) for first, last in spans]


def load_clips(manifest: StrPath, count: int, rate: int = SAMPLE_RATE) -> list[Clip]:
    """Up to `count`, the same ones in the same shuffled order on every run."""
    utterances = read_manifest(manifest)
    chosen = random.Random(0).sample(utterances, min(count, len(utterances)))
    clips = [clip for row in chosen if (clip := _clip(row, rate)).seconds >= MESSAGE_SECONDS]
    if not clips:
        raise ManifestError(f"{manifest} has no audio to play")
    return clips


def _clip(utterance: Utterance, rate: int) -> Clip:
    ends = utterance.fields.get("word_ends")
    if ends is not None and not (
        isinstance(ends, list) and all(isinstance(e, int | float | None) for e in ends)
    ):
        raise ManifestError(f"the `word_ends` of {utterance.id} must be a list of seconds, one for each word")
    samples = soxr.resample(*read_audio(utterance.audio), rate)
    return Clip(utterance.text, rate, to_bytes(samples, "s16le"), tuple(ends) if ends else None)
