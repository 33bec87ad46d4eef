from itertools import pairwise, product

import numpy as np
import pytest

from elocute.native.calls import Isa, check, lib, pointer, record_type
from elocute.native.search import Topology
from oracles import SILENCE_STATES, best_alignment, random_tying

STATES, SCALE = 12, 0.7
SLOT = record_type("elo_slot")


def rescore(function, topology, scores, slots, choices, *more):
    out = np.empty((len(slots), choices), np.float32)
    check(
        function(
            topology.handle, pointer(scores), *scores.shape, pointer(slots), len(slots), *more, pointer(out)
        )
    )
    return out


def draw(seed, phones, frames, count):
    rng = np.random.default_rng(seed)
    bounds = np.sort(rng.integers(0, frames + 1, count + 1))
    slots = [
        (*rng.integers(0, phones, 2), start, end, rng.integers(0, start + 1), rng.integers(end, frames + 1))
        for start, end in pairwise(bounds)
    ]
    # The last column is not a state's, and must be ignored however high it is.
    scores = np.hstack([rng.normal(0, 3, (frames, STATES)), np.full((frames, 1), 99)], dtype=np.float32)
    return rng, random_tying(rng, phones, STATES), scores, np.array(slots, SLOT)


@pytest.mark.parametrize("isa", Isa)
@pytest.mark.parametrize("phones", [2, 17, 63])
def test_segment_scores_are_each_phones_best_alignment_in_the_slots_context(phones, isa):
    for seed in range(3):
        _, tying, scores, slots = draw(seed, phones, frames=16, count=3)
        relative = SCALE * (scores - scores[:, :STATES].max(axis=1, keepdims=True))
        expected = [
            [best_alignment(relative[start:end], tying[left, phone, right]) for phone in range(phones)]
            for left, right, start, end, _, _ in slots.tolist()
        ]
        found = rescore(lib.elo_rescore_segments, Topology(tying, SCALE, isa), scores, slots, phones)
        assert found == pytest.approx(np.array(expected), abs=1e-3)


def readings(tying, scores, slots, frame):
    """Every choice of a phone or nothing for each slot from `frame` on: the choices, their score and end."""
    if not slots:
        yield (), 0.0, frame
        return
    (left, right, _, _, first, limit), phones = slots[0], len(tying)
    spans = product(range(phones), range(frame + 3, limit + 1)) if frame >= first else ()
    heads = [
        (phone, best_alignment(scores[frame:end], tying[left, phone, right]), end) for phone, end in spans
    ]
    for phone, score, end in [(phones, 0.0, frame), *heads]:
        for choices, rest, last in readings(tying, scores, slots[1:], end):
            yield (phone, *choices), score + rest, last


@pytest.mark.parametrize("seed", range(25))
def test_edit_scores_are_the_best_reading_through_each_choice(seed):
    rng, tying, scores, slots = draw(seed, phones=3, frames=11, count=3)
    costs = rng.uniform(0, 3, (3, 4)).astype(np.float32)
    costs[rng.integers(3), rng.integers(3)] = np.inf
    before, after = rng.integers(0, STATES, (2, 3)).tolist()
    scaled = SCALE * scores
    lead, tail = (scaled[:, [*range(SILENCE_STATES), *side]].max(axis=1) for side in (before, after))
    expected = np.full(costs.shape, -np.inf)
    for start in range(len(scores) + 1):
        for choices, score, end in readings(tying, scaled, slots.tolist(), start):
            chosen = range(len(slots)), choices
            total = lead[:start].sum() + score + tail[end:].sum() - costs[chosen].sum()
            expected[chosen] = np.maximum(expected[chosen], total)
    for isa in Isa:
        found = rescore(
            lib.elo_rescore_edits,
            Topology(tying, SCALE, isa),
            scores,
            slots,
            4,
            before,
            after,
            pointer(costs),
        )
        assert found == pytest.approx(expected - expected.max(), abs=1e-3)


@pytest.mark.parametrize(("field", "value"), [("left", 3), ("right", -1), ("limit", 12), ("first", -1)])
def test_a_slot_outside_the_phones_or_the_frames_is_refused(field, value):
    _, tying, scores, slots = draw(0, phones=3, frames=11, count=3)
    slots[field][1] = value
    with pytest.raises(ValueError):
        rescore(lib.elo_rescore_segments, Topology(tying, SCALE), scores, slots, 3)
