"""The extended recognition network: a prompt's words with their errors, and the ways that readers stray."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from elocute.base.arrays import Records
from elocute.base.phones import Pronunciation
from elocute.base.words import PromptWord
from elocute.graph.choices import EMPTY, Composer, Slot, sounds_of
from elocute.graph.rules import Sound
from elocute.native.evidence import SLOT_BITS
from elocute.native.search import ARC, JUMP, Graph

_SILENCE = 0
_START, _END = -2, -1  # A word's own nodes are numbered from 0; these two are the prompt's.
_LONGEST_DELETION = 2  # In phones. A word with more missing is a false start, or something else.
_REACH = 24  # Words that one jump can pass: two lines of a page.


@dataclass(frozen=True, slots=True)
class Costs:
    """Negative natural logs. Those named `_frame` are paid for every frame."""

    substitution: float = 5.0  # These three are for errors that no rule foresees.
    deletion: float = 6.0
    insertion: float = 6.0
    wildcard_frame: float = 0.72
    pause: float = 0.5
    pause_bonus: float = 0.0  # Earned for every frame, so that a word does not run on into its echo.
    inner_pause: float = 3.0
    inner_pause_frame: float = 0.05
    off_prompt: float = 9.0
    off_prompt_frame: float = 0.6
    skip: float = 4.2
    repeat: float = 11.0
    further_word: float = 2.0  # Times the log of the distance, for skips and repeats.
    mid_sentence: float = 2.0  # More, for a jump of several words that does not land on a sentence's start.
    dearest_jump: float = 13.5  # Well inside the beam, or the far jumps could never be taken.
    stop: float = 6.0

    def __post_init__(self) -> None:
        if not all(0 <= cost < 1000 for cost in astuple(self)):
            raise ValueError("costs must lie between 0 and 1000")


class Variant(NamedTuple):
    pronunciation: Pronunciation
    slots: tuple[Slot, ...]


class Network(NamedTuple):
    words: Sequence[PromptWord]
    variants: list[list[Variant]]  # For each word.
    graph: Graph


class NetworkBuilder:
    """Node i lies before word i. Shared by all sessions with the same rules, whose words it remembers."""

    def __init__(self, composer: Composer, costs: Costs) -> None:
        self._composer, self._costs, self._wildcard = composer, costs, len(composer.phones)
        self._variant_arcs = lru_cache(2048)(self._make_variant_arcs)
        self._between = np.array(
            [
                (_START, _START, _SILENCE, -1, 0, 0, costs.pause, -costs.pause_bonus, _SILENCE, _SILENCE),
                (
                    _START,
                    _START,
                    self._wildcard,
                    -1,
                    0,
                    0,
                    costs.off_prompt,
                    costs.off_prompt_frame,
                    _SILENCE,
                    _SILENCE,
                ),
            ],
            ARC,
        ).tobytes()

    def build(self, words: Sequence[PromptWord]) -> Network:
        edges = [_edges(word.pronunciations) for word in words]
        befores = [frozenset[Sound](), *(last for _, last in edges)]
        afters = [*(first for first, _ in edges[1:]), frozenset[Sound]()]
        variants = [
            [Variant(p, self._composer.compose(p, word.key, before, after)) for p in word.pronunciations]
            for word, before, after in zip(words, befores, afters, strict=False)
        ]
        # Each piece is its arcs, then what turns their numbers into the prompt's: its word and its variant.
        pieces = [(self._between, 0, index, 0) for index in range(len(words) + 1)]
        for index, own in enumerate(variants):
            for number, variant in enumerate(own):
                pieces.append(
                    (*self._variant_arcs(variant.slots, variant.pronunciation.breaks), index, number)
                )
        chunks, nodes, indices, numbers = zip(*pieces, strict=True)
        firsts = list(accumulate(nodes, initial=len(words) + 1))
        arcs = np.frombuffer(bytearray().join(chunks), ARC)
        counts = [len(chunk) // ARC.itemsize for chunk in chunks]
        first, word, number = np.repeat(np.array([firsts[:-1], indices, numbers], np.int32), counts, axis=1)
        for end in arcs["from"], arcs["to"]:
            end += np.where(end < 0, word - _START, first)
        arcs["word"] += np.where(arcs["word"] < 0, 0, word)
        arcs["label"] += number << SLOT_BITS  # Above the slot's number.
        final_costs = np.full(firsts[-1], np.inf, np.float32)
        final_costs[: len(words)] = self._costs.stop
        final_costs[len(words)] = 0
        return Network(words, variants, Graph(arcs, self._jumps(words), final_costs))

    def _jumps(self, words: Sequence[PromptWord]) -> Records:
        costs, count = self._costs, len(words)
        reach = min(_REACH, count)
        targets = np.arange(count + 1)[:, None] + np.arange(-reach, reach + 1)
        possible = (targets >= 0) & (targets < count)
        possible[:, reach] = False
        sources, targets = possible.nonzero()[0], targets[possible]
        starts = np.array([word.starts_sentence for word in words])
        # However long a sentence is, its reader may start it over.
        openings = np.maximum.accumulate(np.arange(count) * starts)
        far = np.flatnonzero(np.arange(1, count + 1) - openings > reach)
        sources, targets = np.concatenate([sources, far + 1]), np.concatenate([targets, openings[far]])
        distances = np.abs(targets - sources)
        jumps = np.empty(len(sources), JUMP)
        jumps["from"], jumps["to"] = sources, targets
        jumps["cost"] = np.minimum(
            np.where(targets > sources, costs.skip, costs.repeat)
            + costs.further_word * np.log(distances)
            + costs.mid_sentence * ((distances > 2) & ~starts[targets]),
            costs.dearest_jump,
        )
        return jumps

    def _make_variant_arcs(self, slots: tuple[Slot, ...], breaks: tuple[int, ...]) -> tuple[bytes, int]:
        """One pronunciation's arcs, and how many nodes it has. Node i is the gap before its phone i.

        The decoder has no empty arcs, so each deletion is folded into the arc of a phone beside it. To its
        neighbours an error looks like what was expected, or every phone would be decoded in a dozen contexts.
        """
        costs, count = self._costs, len(slots) // 2
        expected = [_SILENCE, *(slot[0].phone for slot in slots[1::2]), _SILENCE]
        absences = [next((c for c in slot if c.phone == EMPTY), None) for slot in slots[1::2]]
        deleted = list(accumulate((c.cost if c else costs.deletion for c in absences), initial=0.0))
        arcs = []
        for gap in range(count + 1):
            source, target = gap or _START, gap if gap < count else _END
            inserted = [(c.phone, c.cost, 0.0) for c in slots[2 * gap][1:]]
            # A sound between two words goes to the first, which then commits with all of it in view.
            inserted.append((self._wildcard, costs.insertion + 0.5 * (gap == 0), costs.wildcard_frame))
            if gap in breaks:
                arcs.append((gap, gap, _SILENCE, 0, False, 2 * gap, costs.pause, 0.0, _SILENCE, _SILENCE))
            elif 0 < gap < count:
                inserted.append((_SILENCE, costs.inner_pause, costs.inner_pause_frame))
            for phone, cost, frame_cost in inserted:
                looks = expected[gap], expected[gap + 1]
                arcs.append((source, target, phone, 0, target == _END, 2 * gap, cost, frame_cost, *looks))
        for position in range(count):
            label, own = 2 * position + 1, expected[position + 1]
            for source, target, first, limit in _spans(position, count):
                extra = deleted[position] - deleted[first] + deleted[limit] - deleted[position + 1]
                fields = 0, target == _END, label
                absence = absences[first]
                hidden = first < position and not (absence and absence.accepted)
                for phone, cost, accepted in slots[label]:
                    if phone != EMPTY and (accepted or limit - first == 1):
                        looks = (
                            phone if accepted else own,
                            expected[first + 1] if hidden or not accepted else phone,
                        )
                        arcs.append((source, target, phone, *fields, cost + extra, 0.0, *looks))
                if limit - first == 1:
                    wild = costs.substitution, costs.wildcard_frame
                    arcs.append((source, target, self._wildcard, *fields, *wild, own, own))
        return np.array(arcs, ARC).tobytes(), count + 1


def _spans(position: int, count: int) -> Iterator[tuple[int, int, int, int]]:
    """The nodes that a phone's arcs can join, and the range of phones that each stands for."""
    ends = [(position + 1, position + 1)]
    if count - 1 - position <= _LONGEST_DELETION:
        ends.append((_END, count))
    for first in range(max(position - _LONGEST_DELETION, 0), position + 1):
        for source in [first] if first else [_START, 0] if position == 0 else [_START]:
            for target, limit in ends:
                if limit - first <= _LONGEST_DELETION + 1:
                    yield source, target, first, limit


@lru_cache(4096)
def _edges(pronunciations: tuple[Pronunciation, ...]) -> tuple[frozenset[Sound], frozenset[Sound]]:
    """The sounds with which a word may begin and end."""
    sounds = [sounds_of(pronunciation) for pronunciation in pronunciations]
    return frozenset(each[0] for each in sounds), frozenset(each[-1] for each in sounds)
