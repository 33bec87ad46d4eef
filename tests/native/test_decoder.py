import math
from dataclasses import replace

import numpy as np
import pytest

from elocute.acoustic.model import monophone_tying
from elocute.native.calls import Isa
from elocute.native.search import ARC, JUMP, Decoder, Graph, Search, Topology
from heap import allocated_bytes
from oracles import SILENCE_STATES, alignments, random_tying

PHONES, STATES, SCALE = 3, 10, 0.6
WILDCARD = PHONES
UNPRUNED = Search(
    math.inf, 10**9, min_wait=0, deadline=10**9, margin=math.inf, cut_cost=math.inf, stray_wait=0
)


def decode(topology, search, graph, scores, size=10**9):
    """The best score, and each commit with the number of frames after which it came."""
    decoder, frame, commits = Decoder(topology, search, graph), 0, []
    while True:
        consumed, commit = decoder.advance(scores[frame : frame + size])
        frame += consumed
        if commit:
            commits.append((frame, commit))
        elif frame == len(scores):
            score, rest = decoder.finish()
            return score, commits + [(frame, commit) for commit in rest]


def random_graph(rng):
    """Each arc is a word of its own, or lies between words."""
    nodes, arcs = rng.integers(1, 4), []
    for label in range(rng.integers(3, 7)):
        word = label if rng.random() < 0.7 else -1
        ends, phone = rng.integers(0, nodes, 2), rng.integers(0, WILDCARD + 1)
        costs, looks = rng.uniform(0, [2, 0.5]), rng.integers(0, PHONES, 2)
        arcs.append((*ends, phone, word, word >= 0, label, *costs, *looks))
    jumps = [(*rng.integers(0, nodes, 2), rng.uniform(0, 1)) for _ in range(rng.integers(0, 3))]
    final_costs = np.where(rng.random(nodes) < 0.7, rng.uniform(0, 2, nodes), np.inf).astype(np.float32)
    return Graph(np.array(arcs, ARC), np.array(jumps, JUMP), final_costs)


def routes(graph, node, length):
    """Every run of `length` arcs, each with the cost of the jump before it or None."""
    if not length:
        yield ()
        return
    for start, jump in [(node, None), *((j["to"], j["cost"]) for j in graph.jumps if j["from"] == node)]:
        for arc in graph.arcs:
            if arc["from"] == start and (jump is None or arc["word"] >= 0):
                yield from (((arc, jump), *rest) for rest in routes(graph, arc["to"], length - 1))


def paths(tying, graph, scores):
    """Every complete path: its score, and the label, start and end of each of its words."""
    scores = SCALE * np.column_stack([scores, scores[:, SILENCE_STATES:].max(axis=1)])
    for route in (route for length in range(len(scores) // 3) for route in routes(graph, 0, length + 1)):
        arcs = [arc for arc, _ in route]
        lefts, rights = [0, *(arc["as_left"] for arc in arcs)], [*(arc["as_right"] for arc in arcs), 0]
        joined = [*(jump is None for _, jump in route), True]
        columns = []
        for i, arc in enumerate(arcs):
            left, right = lefts[i] * joined[i], rights[i + 1] * joined[i + 1]
            columns += [STATES] * 3 if arc["phone"] == WILDCARD else list(tying[left, arc["phone"], right])
        cost = sum(arc["cost"] + (jump or 0) for arc, jump in route) + graph.final_costs[arcs[-1]["to"]]
        for bounds, score in alignments(scores, columns) if cost < np.inf else ():
            spans = list(zip(arcs, bounds[::3], bounds[3::3], strict=False))
            words = [(arc["label"], start, end) for arc, start, end in spans if arc["word"] >= 0]
            yield score - cost - sum(arc["frame_cost"] * (end - start) for arc, start, end in spans), words


@pytest.mark.parametrize("seed", range(60))
def test_unpruned_search_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    tying, graph = random_tying(rng, PHONES, STATES), random_graph(rng)
    scores = rng.normal(0, 2, (rng.integers(6, 11), STATES)).astype(np.float32)
    everything = list(paths(tying, graph, scores))
    best = max((score for score, _ in everything), default=-math.inf)
    winners = [words for score, words in everything if score > best - 1e-3]
    for isa in Isa:
        score, commits = decode(Topology(tying, SCALE, isa), UNPRUNED, graph, scores)
        assert score == pytest.approx(best, abs=1e-3)
        words = [(s.label, s.start, s.end) for _, commit in commits for s in commit.segments]
        assert not everything or words in winners


PLAIN = Topology(monophone_tying(PHONES), 1.0)


def say(*phones, clarity=8.0):
    """Two frames for each state."""
    states = np.repeat([3 * phone + k for phone in phones for k in range(3)], 2)
    return (clarity * np.eye(3 * PHONES, dtype=np.float32))[states]


def either_word():
    """Any run of pauses, word 0 (phone 1) and word 1 (phone 2)."""
    arcs = [(0, 0, phone, phone - 1, phone > 0, phone, 0.5, 0, phone, phone) for phone in range(PHONES)]
    return Graph(np.array(arcs, ARC), np.empty(0, JUMP), np.zeros(1, np.float32))


def test_a_clear_word_commits_after_the_least_wait_with_its_neighbours():
    _, commits = decode(PLAIN, Search(min_wait=8), either_word(), say(0, 1, 2, 0, 0, 0))
    assert [(frame, commit.word) for frame, commit in commits] == [(12 + 8, 0), (18 + 8, 1)]
    first = commits[0][1]
    assert first.segments == [(1, 1, 6, 8, 10, 12, 3, 4, 5)]
    assert (first.before.phone, first.after.phone) == (0, 2)


def test_a_word_out_of_turn_waits_longer():
    [(frame, commit)] = decode(PLAIN, Search(stray_wait=30), either_word(), say(2, *[0] * 9))[1]
    assert (frame, commit.word) == (6 + 30, 1)


@pytest.mark.parametrize(("hold", "weight"), [(0, 12), (3, 3 + sum(3 / n for n in range(4, 13)))])
def test_a_held_sound_counts_for_less_and_less(hold, weight):
    """The word is said, but for twelve frames in its middle another phone's state is ahead by 1."""
    scores = np.repeat(say(1)[::2], [1, 12, 1], axis=0)
    poor = scores.copy()
    poor[1:-1, 7] = 9
    graph = replace(either_word(), arcs=either_word().arcs[[1]])
    clean, held = (decode(PLAIN, replace(UNPRUNED, hold=hold), graph, s)[0] for s in (scores, poor))
    assert held - clean == pytest.approx(12 - weight, abs=1e-3)


def test_a_word_with_a_close_rival_commits_at_the_deadline():
    scores = say(1, *[0] * 20) + say(2, *[0] * 20, clarity=7.999)
    arcs = either_word().arcs[[1, 2, 0, 0]]
    arcs["from"], arcs["to"] = (0, 0, 1, 2), (1, 2, 1, 2)
    graph = Graph(arcs, np.empty(0, JUMP), np.zeros(3, np.float32))
    [(frame, commit)] = decode(PLAIN, Search(deadline=40), graph, scores)[1]
    assert (frame, commit.word) == (6 + 40, 0)


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_how_the_scores_are_divided_never_changes_the_commits(size):
    scores = np.random.default_rng(0).normal(0, 3, (3000, 3 * PHONES)).astype(np.float32)
    whole = decode(PLAIN, Search(), either_word(), scores)
    assert len(whole[1]) > 100
    assert decode(PLAIN, Search(), either_word(), scores, size) == whole


def test_a_long_reading_commits_every_word_in_order():
    phones = np.random.default_rng(0).integers(0, PHONES, 5000).tolist()
    _, commits = decode(PLAIN, Search(), either_word(), say(*phones))
    said = [(phone - 1, 6 * place) for place, phone in enumerate(phones) if phone]
    assert [(commit.word, commit.segments[0].start) for _, commit in commits] == said


def test_audio_that_ends_inside_a_word_commits_it_only_if_a_cut_is_allowed():
    graph = replace(either_word(), arcs=either_word().arcs[1:2])
    assert decode(PLAIN, Search(cut_cost=math.inf), graph, say(1)[:2]) == (-math.inf, [])
    score, [(_, commit)] = decode(PLAIN, Search(cut_cost=3), graph, say(1)[:2])
    assert (score, commit.segments[0].end) == (2 * 8 - 0.5 - 3, 2)


def test_quiet_is_counted_only_once_the_last_word_is_out():
    decoder = Decoder(PLAIN, Search(min_wait=10), either_word())
    decoder.advance(say(1, 0))
    assert (decoder.speech_frames, decoder.quiet_frames) == (6, 0)
    consumed, _ = decoder.advance(say(0, 0))
    assert decoder.quiet_frames == 6 + consumed == 10


@pytest.mark.parametrize("phones", [[0] * 50, [1, 2, 0, 2, 1] * 10], ids=["a pause", "words"])
def test_memory_stays_level_over_two_hours(phones):
    decoder, scores = Decoder(PLAIN, Search(), either_word()), say(*phones)

    def allocated_after(rounds):
        for _ in range(rounds):
            frame = 0
            while frame < len(scores):
                frame += decoder.advance(scores[frame:])[0]
        return allocated_bytes()

    early = allocated_after(100)
    assert allocated_after(2400) - early < 100_000
