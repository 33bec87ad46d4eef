"""Recordings in any container, decoded by PyAV."""

from typing import BinaryIO

import av
import numpy as np

from elocute.audio.pcm import PcmStream, check_length, check_rate, to_floats
from elocute.base.arrays import Floats
from elocute.base.errors import AudioError
from elocute.base.files import StrPath

# Playlists and the like would make FFmpeg open other files or hosts.
_OPTIONS = {"format_whitelist": "wav,w64,aiff,au,caf,flac,mp3,ogg,matroska,mov,aac,amr,asf,nistsphere"}
_FRAME_SAMPLES = 1 << 15


def read_audio(path: StrPath) -> tuple[Floats, int]:
    """A file's samples, mono, and their rate."""
    try:
        with open(path, "rb") as file:
            channels, rate = _decode(file)
    except av.FFmpegError as cause:
        raise AudioError(
            f"{path} is not audio in a known format, or is damaged ({cause.strerror})"
        ) from cause
    except OSError as cause:
        raise AudioError(f"cannot read {path}: {cause.strerror}") from cause
    except AudioError as cause:
        raise AudioError(f"{path}: {cause}") from cause
    return _to_mono(channels), rate


def read_speech(path: StrPath) -> Floats:
    """A file's samples at the front end's rate."""
    samples, rate = read_audio(path)
    stream = PcmStream(rate)
    return np.concatenate([stream.feed(samples), stream.flush()])


def _decode(file: BinaryIO) -> tuple[Floats, int]:
    with av.open(file, "r", container_options=_OPTIONS) as container:
        if not container.streams.audio or container.streams.audio[0].cctx is None:
            raise AudioError("it has no sound track that can be decoded")
        stream = container.streams.audio[0]
        rate = check_rate(stream.cctx.sample_rate)
        converter = av.AudioResampler("flt", frame_size=_FRAME_SAMPLES)
        pieces, length, shapes = [], 0, set()
        for frame in container.decode(stream):
            shapes.add((frame.sample_rate, frame.layout.name, frame.format.name))
            if len(shapes) > 1:
                raise AudioError("its sample rate or channels change part of the way through; save it again")
            length += frame.samples
            check_length(length, rate)
            pieces += converter.resample(frame)
        if not length:
            return np.zeros((0, 1), np.float32), rate
        pieces += converter.resample(None)
        samples = np.concatenate([piece.to_ndarray().reshape(piece.samples, -1) for piece in pieces])
        return to_floats(samples), pieces[0].sample_rate


def _to_mono(channels: Floats) -> Floats:
    """The loudest channel. A mean would halve speech on one side, and cancel it if a side is inverted."""
    loudest = channels.var(axis=0).argmax() if channels.shape[1] > 1 else 0
    return np.ascontiguousarray(channels[:, loudest])
