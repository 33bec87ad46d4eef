"""The exported graph and its run-time class, against the network that they were made from."""

from itertools import pairwise

import numpy as np
import pytest

from elocute.acoustic.neural import GRAPH_FILE, NeuralModel
from elocute.audio.frontend import FeatureConfig

pytest.importorskip("torch")

import onnx
import torch

from elocute.training.neural.examples import Batch
from elocute.training.neural.export import export
from elocute.training.neural.loop import predict
from elocute.training.neural.network import Encoder, Shape
from elocute.training.neural.restoration import restore

CONFIG = FeatureConfig(differences=False, log_mel=True)
PHONES = 5
COUNTS = np.arange(3 * PHONES, dtype=np.float32) * 10


def features(seed, blocks):
    return np.random.default_rng(seed).normal(0, 0.5, (8 * blocks, CONFIG.width)).astype(np.float32)


def batch(*examples):
    return Batch.join(
        [Batch(rows[:, : CONFIG.mel.stop], np.arange(len(rows)), np.zeros(len(rows))) for rows in examples]
    )


@pytest.fixture(scope="module")
def encoder():
    torch.manual_seed(0)
    encoder = Encoder(Shape(CONFIG.mel.stop, PHONES, 64, 2, 2, 96, 32, 16)).requires_grad_(False)
    # The usual initial weights are so small that attention and the past would hardly matter.
    for parameter in encoder.parameters():
        spread = {1: 0.2, 2: 1.2 * parameter.shape[-1] ** -0.5, 3: 1.5}[parameter.ndim]
        parameter.add_(torch.randn_like(parameter) * spread)
    return encoder


@pytest.fixture(scope="module")
def folder(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    export(encoder, batch(*(features(seed, 60) for seed in range(10, 20))), COUNTS, folder)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return NeuralModel.load(folder, CONFIG)


def whole(model, rows, transform=None):
    return model.score([model.start(transform)], [rows])[0]


def test_the_stream_follows_the_network(encoder, model):
    rows = features(0, 40)
    states, marks = (logits[model.delay_frames :] for logits in predict(encoder, batch(rows)))
    scores = whole(model, rows)[model.delay_frames :]
    posteriors = scores[:, : 3 * PHONES] + model.log_priors
    for found, expected in ((scores[:, model.marks], marks), (posteriors[:, 3:], states[:, 3:])):
        difference = np.diff(found - expected.numpy())  # Logits are free to shift together.
        assert np.abs(difference).mean() < 0.06 * np.diff(expected.numpy()).std(0).mean()
    assert np.exp(posteriors).sum(1) == pytest.approx(1, abs=1e-4)


def test_a_restored_network_computes_what_was_exported(encoder, model, folder):
    restored = Encoder(encoder.shape).requires_grad_(False)
    restore(restored, model, folder)
    rows = batch(features(0, 40))
    for found, expected in zip(predict(restored, rows), predict(encoder, rows), strict=True):
        found, expected = (logits[model.delay_frames :, 3:] for logits in (found, expected))
        assert (found - expected).abs().mean() < 0.06 * expected.std(0).mean()


def test_the_states_of_silence_score_alike(model):
    scores = whole(model, features(0, 4))
    assert np.array_equal(scores[:, :2], scores[:, 1:3])


def test_examples_in_a_training_batch_do_not_see_each_other(encoder):
    first, second = features(1, 11), features(2, 13)
    together, alone = predict(encoder, batch(first, second))[0], predict(encoder, batch(second))[0]
    torch.testing.assert_close(together[len(first) :], alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize("adapted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_chunks_and_company_never_change_a_bit(model, seed, adapted):
    rng = np.random.default_rng(seed)
    transform = rng.normal(0, 0.3, (17, 16)).astype(np.float32) if adapted else None
    rows, stream, pieces = features(seed, 120), model.start(transform), []
    for start, end in pairwise([0, 1, 2, *sorted(rng.choice(range(3, 120), 12, replace=False)), 120]):
        others = [features(99, blocks) * 20 for blocks in rng.integers(1, 9, rng.choice([0, 3, 60]))]
        streams = [*(model.start() for _ in others), stream]
        pieces.append(model.score(streams, [*others, rows[8 * start : 8 * end]])[-1])
    assert np.array_equal(np.concatenate(pieces), whole(model, rows, transform))


def test_a_profile_transforms_the_embedding_for_the_states_only(model):
    rows = features(3, 6)
    transform = np.random.default_rng(0).normal(0, 0.3, (17, 16)).astype(np.float32)
    plain, adapted = whole(model, rows), whole(model, rows, transform)
    moved = plain[:, model.embedding] @ transform[:-1] + transform[-1]
    logits = torch.from_numpy(moved @ model.output_layer[:-1] + model.output_layer[-1])
    assert adapted[:, : 3 * PHONES] == pytest.approx(
        logits.log_softmax(1).numpy() - model.log_priors, abs=1e-4
    )
    assert np.array_equal(adapted[:, 3 * PHONES :], plain[:, 3 * PHONES :])
    assert whole(model, rows, np.eye(17, 16, dtype=np.float32)) == pytest.approx(plain, abs=1e-4)


def test_no_pair_of_products_can_saturate_sixteen_bits(folder):
    arrays = map(onnx.numpy_helper.to_array, onnx.load(folder / GRAPH_FILE).graph.initializer)
    assert (
        2 * 255 * max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8) < 2**15
    )
