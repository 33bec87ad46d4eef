"""Labels must stay on their sounds through every edit. Here each phone is a tone of its own pitch."""

import numpy as np
import pytest

from elocute.audio.frontend import FeatureConfig
from elocute.base.phones import PhoneSet
from elocute.session.pack import SHIPPED

pytest.importorskip("torch")

import soxr
import torch

from elocute.training.neural.augmentation import degrade
from elocute.training.neural.confusions import substitution_odds
from elocute.training.neural.examples import NO_STATE, Batch
from elocute.training.neural.losses import frame_weights, mark_loss
from elocute.training.neural.speech import LABEL, Speech
from elocute.training.neural.splicing import splice

PHONES = PhoneSet.load(SHIPPED / "classic" / "phones.txt")
CONFIG = FeatureConfig(differences=False, log_mel=True)


def tones(phones, frames=10, mark=np.nan):
    labels = np.zeros(len(phones) * frames, LABEL)
    labels["state"], labels["mark"] = 3 * np.repeat(phones, frames), mark
    labels["first"][::frames] = True
    hertz = 100 * np.repeat(phones, frames * 160)
    return Speech(
        (0.3 * np.sin(2 * np.pi * hertz * np.arange(len(hertz)) / 16000)).astype(np.float32), labels
    )


def test_labels_follow_spliced_audio():
    rng = np.random.default_rng(0)
    speech = tones(rng.integers(1, 40, 200))
    spliced = splice(speech, tones(np.arange(1, 40), 7), substitution_odds(PHONES), rng)
    heard = np.abs(np.fft.rfft(spliced.samples.reshape(-1, 160))).argmax(1)
    assert np.array_equal(heard, spliced.labels["state"] // 3)
    starts, ends, _ = spliced.segments()
    assert 10 < np.sum(ends - starts == 7) < 40


def test_a_doubtful_phone_is_never_spliced_in():
    speech, donor = tones(np.tile([1, 2], 100)), tones(np.arange(1, 40), mark=1.0)
    spliced = splice(speech, donor, substitution_odds(PHONES), np.random.default_rng(0))
    assert np.isnan(spliced.labels["mark"]).all()


@pytest.mark.parametrize("speed", [0.8, 1.0, 1.25])
def test_labels_trail_their_frames_by_the_delay_at_any_speed(speed):
    speech = tones([5, 30, 5, 30, 5, 30], 40)
    samples = soxr.resample(speech.samples, 16000 * speed, 16000)
    example = Batch.hear(Speech(samples, speech.labels), CONFIG, speed)
    high = example.features[:, CONFIG.mel].argmax(1) > 30
    changes = np.flatnonzero(np.diff(high)) + 1
    assert np.abs(np.flatnonzero(example.labels["first"])[1:] - 4 - changes).max() <= 1
    assert len(example.labels) % 8 == 0
    assert (example.labels["state"][:4] == NO_STATE).all()


@pytest.mark.parametrize("level", [0.0, 1e-4, 1.0])
def test_degraded_audio_is_still_audio(level):
    samples = tones([3, 9, 20]).samples * level
    for seed in range(100):
        degraded = degrade(samples, [np.zeros(900, np.float32), samples], np.random.default_rng(seed))
        assert (degraded.shape, degraded.dtype) == (samples.shape, np.float32)
        assert np.abs(degraded).max() <= 1


def test_a_phone_marked_wrong_teaches_only_its_mark():
    labels = tones([7], mark=0.2).labels
    logits = torch.zeros(len(labels), len(PHONES), requires_grad=True)
    mark_loss(logits, labels, PHONES, experts=True).backward()
    assert not frame_weights(labels).any()
    assert torch.equal(logits.grad.sum(0).sign(), torch.eye(len(PHONES))[7])


def test_a_phone_said_right_raises_its_mark_and_lowers_the_others():
    labels = tones([7], mark=2.0).labels
    logits = torch.zeros(len(labels), len(PHONES), requires_grad=True)
    mark_loss(logits, labels, PHONES, experts=True).backward()
    assert torch.equal(logits.grad.sum(0).sign(), 1 - 2 * torch.eye(len(PHONES))[7])


def test_without_the_experts_a_phone_marked_wrong_teaches_nothing():
    labels = tones([7], mark=0.2).labels
    logits = torch.zeros(len(labels), len(PHONES), requires_grad=True)
    mark_loss(logits, labels, PHONES, experts=False).backward()
    assert not logits.grad.any()
