"""Other rooms, microphones and levels, applied to the waveform before the real front end hears it."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from elocute.base.arrays import Floats

_RATE = 16000
_COLOUR_HZ = np.array([0, 100, 250, 500, 1000, 2000, 3000, 4500, 6000, 7200, 8000])
_FULL_SCALE = 32768


def degrade(samples: Floats, noises: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """The same speech, at the same times, as some other recording chain would have delivered it."""
    level = _speech_level(samples)
    if rng.random() < 0.2:
        samples = _convolve(samples, _room(rng))
    if rng.random() < 0.4:
        samples = samples + noise(len(samples), noises, rng) * (level * _decibels(-rng.uniform(8, 35)))
    narrow = rng.random() < 0.11
    if narrow or rng.random() < 0.6:
        samples = _filter(samples, rng, narrow)
    if not narrow and rng.random() < 0.4:
        # A faint floor fills the spectral holes that a codec leaves, so that they cannot be relied on.
        samples = samples + _white(len(samples), rng) * (level * _decibels(-rng.uniform(35, 60)))
    return _record(samples, rng)


def noise(length: int, noises: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """A stretch of a recorded noise or a synthetic one, at a level of about 1."""
    if noises and rng.random() < 0.55:
        clip = noises[int(rng.integers(len(noises)))]
        # Played at another speed, or backwards, a few clips stand for many more sounds.
        pace = rng.choice([1, rng.uniform(0.6, 1.6), -rng.uniform(0.6, 1.6)])
        stretch = np.take(clip, (np.arange(length) * pace).astype(int) + rng.integers(len(clip)), mode="wrap")
        return np.asarray(stretch / max(float(stretch.std()), float(clip.std()), 1e-6))
    size = fft.next_fast_len(length, real=True)
    slope = np.maximum(_frequencies(size), 50) ** np.float32(-rng.uniform(-0.2, 1.1))
    coloured: Floats = fft.irfft(fft.rfft(_white(size, rng)) * slope, size)[:length]
    return np.asarray(coloured / coloured.std())


def mask_bands(mel: Floats, rng: np.random.Generator) -> None:
    """Flatten a few bands in place. Time is never masked: that would reward guessing from the word."""
    for _ in range(rng.integers(3)):
        width = int(rng.integers(2, 10))
        low = int(rng.integers(mel.shape[1] - width + 1))
        mel[:, low : low + width] = mel[:, low : low + width].mean()


def _room(rng: np.random.Generator) -> Floats:
    """An impulse response: the direct sound, a few early reflections and a decaying tail."""
    length = int(rng.uniform(0.15, 0.8) * _RATE)  # To 60 dB down.
    response = _white(length, rng)
    response[rng.integers(40, 800, 6)] *= 6
    response *= np.exp(np.linspace(0, -6.9, length, dtype=np.float32))
    response[: rng.integers(30, 200)] = 0
    response *= _decibels(-rng.uniform(-4, 12)) / np.linalg.norm(response)
    response[0] = 1
    response /= np.linalg.norm(response)
    return response


def _convolve(samples: Floats, response: Floats) -> Floats:
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    result: Floats = fft.irfft(fft.rfft(samples, size) * fft.rfft(response, size), size)[: len(samples)]
    return result


def _filter(samples: Floats, rng: np.random.Generator, narrow: bool) -> Floats:
    """A microphone's uneven response, and the band limits of what carried its signal."""
    size = fft.next_fast_len(len(samples) + 256, real=True)
    hertz = _frequencies(size)
    colour = rng.normal(0, 3, len(_COLOUR_HZ)) + rng.normal(0, 4) * np.linspace(-1, 1, len(_COLOUR_HZ))
    gain = np.interp(hertz, _COLOUR_HZ, 10 ** (colour / 20)).astype(np.float32)
    if rng.random() < 0.25:
        gain *= hertz**2 / (hertz**2 + float(rng.uniform(60, 350)) ** 2)
    if narrow or rng.random() < 0.15:
        edge = float(rng.uniform(3500, 4050) if narrow else rng.uniform(5000, 8000))
        gain *= np.clip((edge - hertz) / 300, 0, 1) ** 2
    result: Floats = fft.irfft(fft.rfft(samples, size) * gain, size)[: len(samples)]
    return result


def _record(samples: Floats, rng: np.random.Generator) -> Floats:
    """Set the level, now and then far too low or high enough to clip, and round to 16 bits."""
    draw = rng.random()
    if draw < 0.04:
        gain = _decibels(rng.uniform(2, 22)) / max(float(np.abs(samples).max()), 1e-3)
    else:
        gain = _decibels(rng.uniform(-40, -15) if draw < 0.18 else rng.uniform(-15, 6))
    samples = np.clip(samples * gain, -1, 1)
    if rng.random() < 0.85:
        samples = np.rint(samples * _FULL_SCALE) / _FULL_SCALE
    return np.asarray(samples, np.float32)


def _speech_level(samples: Floats) -> float:
    """The root mean square of the louder half, so that pauses do not lower it."""
    powers = np.square(samples[: len(samples) // 160 * 160]).reshape(-1, 160).mean(1)
    return float(np.sqrt(np.sort(powers)[len(powers) // 2 :].mean()))


def _white(length: int, rng: np.random.Generator) -> Floats:
    return np.asarray((rng.random(length, np.float32) - 0.5) * 12**0.5)


def _frequencies(size: int) -> Floats:
    return np.arange(size // 2 + 1, dtype=np.float32) * np.float32(_RATE / size)


def _decibels(gain: float) -> float:
    return float(10 ** (gain / 20))
