"""Training a `Perceptron` as an ensemble over folds of speakers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from elocute.base.arrays import Floats
from elocute.scoring.perceptron import Perceptron

FOLDS = 4
_BATCH = 512
_LEAST_STEPS = 500


class Row(NamedTuple):
    inputs: Floats
    targets: Sequence[float]
    weight: float
    speaker: str


def fit_rows(
    rows: Sequence[Row], hidden: Sequence[int], seed: int, decay: float = 0.1, epochs: int = 12
) -> Perceptron:
    inputs, targets, weights, speakers = zip(*rows, strict=True)
    return fit_perceptron(
        inputs, targets, np.array(weights)[:, None], speakers, hidden, seed, epochs, decay, dropout=0
    )[0]


def fit_perceptron(
    inputs: ArrayLike, targets: ArrayLike, weights: ArrayLike, speakers: Sequence[str], hidden: Sequence[int],
    seed: int, epochs: int = 12, decay: float = 0.1, dropout: float = 0.1,
) -> tuple[Perceptron, Floats]:  # fmt: skip
    """The members as one network, and each row's logits from the member that did not see its speaker.

    `targets` is [rows][outputs], from 0 to 1, and `weights` broadcasts against it.
    """
    generator = torch.Generator().manual_seed(seed)
    raw, y = np.asarray(inputs, np.float32), torch.as_tensor(np.asarray(targets, np.float32))
    w = torch.as_tensor(np.asarray(weights, np.float32)).expand_as(y)
    # Indicators keep their scale, or a rare phone would count for as much as the evidence does.
    mean, spread = (
        raw.mean(axis=0),
        np.where(np.ptp(raw, axis=0) > 1, raw.std(axis=0), 0.5).astype(np.float32),
    )
    x = torch.as_tensor((raw - mean) / spread)
    order = {
        speaker: rank for rank, speaker in enumerate(sorted(set(speakers), key=lambda s: crc32(s.encode())))
    }
    folds = (
        torch.tensor([order[speaker] if len(order) >= FOLDS else row for row, speaker in enumerate(speakers)])
        % FOLDS
    )
    sizes = [x.shape[1], *hidden, y.shape[1]]
    matrices = [torch.randn(FOLDS, a, b, generator=generator) * 0.5 / a**0.5 for a, b in pairwise(sizes)]
    biases = [torch.zeros(FOLDS, 1, size) for size in sizes[1:]]
    biases[-1] += torch.logit((w * y).sum(0) / w.sum(0).clamp(min=1e-9), eps=1e-3)

    def forward(values: torch.Tensor, dropout: float) -> torch.Tensor:
        for layer, (matrix, bias) in enumerate(zip(matrices, biases, strict=True)):
            if layer:
                values = values.relu()
            if layer == 1 and dropout:
                values = (
                    values * (torch.rand(values.shape[1:], generator=generator) > dropout) / (1 - dropout)
                )
            values = values @ matrix + bias
        return values

    steps = max(epochs * len(x) // _BATCH, _LEAST_STEPS)
    groups = [{"params": matrices, "weight_decay": decay}, {"params": biases, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps, pct_start=0.1)
    for parameter in matrices + biases:
        parameter.requires_grad_()
    # Drawing rows by their weight spends the steps where the loss is.
    chances = w.amax(dim=1)
    for rows in torch.multinomial(chances, steps * _BATCH, True, generator=generator).view(steps, _BATCH):
        mask = (folds[rows] != torch.arange(FOLDS)[:, None])[..., None] * (w[rows] / chances[rows, None])
        logits = forward(x[rows], dropout)
        optimiser.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, y[rows].expand_as(logits), mask)
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        unseen = forward(x, 0)[folds, torch.arange(len(x))].numpy()
    limits = np.stack([raw.min(axis=0), raw.max(axis=0)])
    return _merge(
        [m.detach().numpy() for m in matrices], [b.detach().numpy() for b in biases], mean, spread, limits
    ), unseen


def _merge(
    matrices: list[Floats], biases: list[Floats], mean: Floats, spread: Floats, limits: Floats
) -> Perceptron:
    """One network whose logits are the mean of the members', and which takes raw inputs."""
    weights: list[Floats] = [np.hstack(list(matrices[0])), *(block_diag(*matrix) for matrix in matrices[1:])]
    offsets: list[Floats] = [bias.ravel() for bias in biases]
    weights[0] = weights[0] / spread[:, None]
    offsets[0] -= mean @ weights[0]
    average = np.tile(np.eye(biases[-1].shape[-1]) / FOLDS, (FOLDS, 1)).astype(np.float32)
    weights[-1], offsets[-1] = weights[-1] @ average, offsets[-1] @ average
    return Perceptron(limits, tuple(weights), tuple(offsets))
