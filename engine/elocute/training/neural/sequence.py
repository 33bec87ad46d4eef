"""Sequence training: the phones that were said, against all others (lattice-free MMI, Povey et al., 2016).

The frame loss spends much of its effort on where the aligner put each boundary. This one lets boundaries
move, and asks what rescoring asks: whether a phone more, fewer or different would fit as well.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from elocute.base.arrays import Doubles, Floats, Records
from elocute.training.neural.geometry import STATES_PER_PHONE
from elocute.training.neural.losses import Segments, frame_weights
from elocute.training.neural.speech import SILENT_STATE

_SCALE = 0.38  # Of the scores, as in the search.
_CHUNK_FRAMES = 150  # Chunks go through the recursions side by side.
_SLACK_FRAMES = 3
_OUTSIDE = 1e-8  # Not zero, so that phones too short for their three states still leave a path.


@dataclass(frozen=True, slots=True)
class Priors:
    """Of the data, as training weighs it."""

    state_counts: Floats
    bigram: Doubles

    @classmethod
    def count(cls, labels: Records, phones: int) -> Self:
        counts = np.bincount(labels["state"].clip(0), frame_weights(labels), STATES_PER_PHONE * phones)
        said, pairs = Segments.of(labels).phones, np.ones((phones, phones))
        np.add.at(pairs, (said[:-1], said[1:]), 1)
        return cls(counts.astype(np.float32), pairs / pairs.sum(1, keepdims=True))


def sequence_loss(logits: Tensor, labels: Records, priors: Priors) -> Tensor:
    """Only its gradient has a meaning: each state's share of all paths, less its share of the right ones."""
    segments = Segments.of(labels)
    chunks = -(-len(segments.frames) // _CHUNK_FRAMES)
    places = np.arange(len(segments.frames) // chunks * chunks).reshape(chunks, -1).T  # [time, chunk]
    frames, owners = segments.frames[places], segments.owners[places]
    columns = np.arange(logits.shape[1])
    columns[:STATES_PER_PHONE] = SILENT_STATE
    chosen = logits[torch.from_numpy(frames)][..., torch.from_numpy(columns)]
    scores = chosen.detach().numpy() - np.log(priors.state_counts[columns] + 1)
    odds = np.exp(_SCALE * (scores - scores.max(-1, keepdims=True))).reshape(
        *frames.shape, -1, STATES_PER_PHONE
    )

    # [chunk, place]: the segments of each chunk in turn. Beyond its last they are out of reach.
    own = owners[0][:, None] + np.arange((owners[-1] - owners[0]).max() + 1)
    phones, ends = segments.phones.take(own, mode="clip"), segments.lengths.cumsum().take(own, mode="clip")
    starts, times = ends - segments.lengths.take(own, mode="clip"), places[..., None]
    near = (times >= starts - _SLACK_FRAMES) & (times < ends + _SLACK_FRAMES) & (own <= owners[-1][:, None])
    size = own.shape[1]
    links = np.eye(size, k=1) + np.eye(size, k=2) * np.roll(phones == 0, -1, 1)[..., None]  # Or past a pause.
    right = occupancy(
        odds[:, np.arange(chunks)[:, None], phones] * np.where(near, 1, _OUTSIDE)[..., None], links
    )
    right = np.eye(odds.shape[2])[phones].swapaxes(1, 2) @ right
    excess = (occupancy(odds, priors.bigram) - right).reshape(scores.shape) * frame_weights(labels)[
        frames, None
    ]
    return (chosen * torch.from_numpy(excess).float()).sum()


def occupancy(odds: Doubles, links: Doubles) -> Doubles:
    """Each state's posterior, from its `odds` [time, chunk, phone, state]. A path may begin and end anywhere.

    `links` [..., phone, phone] weighs the step from one phone's last state to another's first.
    """
    shares = (
        _reach(odds, links) * odds * np.flip(_reach(np.flip(odds, (0, 3)), links.swapaxes(-1, -2)), (0, 3))
    )
    return np.asarray(shares / shares.sum((2, 3), keepdims=True))


def _reach(odds: Doubles, links: Doubles) -> Doubles:
    """The forward recursion, without each frame's own odds."""
    reach = np.ones(odds.shape)
    for time in range(len(odds) - 1):
        weights = reach[time] * odds[time]
        weights /= weights.sum((1, 2), keepdims=True)
        reach[time + 1, ..., 1:] = weights[..., 1:] + weights[..., :-1]
        reach[time + 1, ..., 0] = weights[..., 0] + (weights[:, None, :, -1] @ links)[:, 0]
    return reach
