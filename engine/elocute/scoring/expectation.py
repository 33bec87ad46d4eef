"""What the second stage knows of a pronunciation before it has heard it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from elocute.base.arrays import Floats
from elocute.base.phones import PhoneSet
from elocute.graph.choices import EMPTY, sounds_of
from elocute.graph.network import Variant
from elocute.native.evidence import WordTables
from elocute.scoring.word_counts import WordCounts

_UNFORESEEN_COST = 6.5  # Of each phone that no rule brings into a slot.
_DELETION_COST = 5.0
_INSERTION_COST = 3.5  # And more where words of the language seldom have that phone, by this weight.
_PHONOTACTIC_WEIGHT = 0.6
_PAUSE_COST = 2.0
_WORD_COST, _FREQUENCY_WEIGHT, _LEAST_WORD_COST = 3.5, 0.4, 1.5  # Of a change that makes another word.


class Expectation(NamedTuple):
    phones: list[int]
    passes: Floats  # [slots][phones + 1], the last column standing for nothing.
    tables: WordTables


class Expectations:
    def __init__(self, phones: PhoneSet, bigram: Floats, word_counts: WordCounts) -> None:
        self._phones, self._surprise, self._word_counts = phones, -np.log(bigram), word_counts
        classes = np.array(
            [[p.symbol in members for members in phones.classes.values()] for p in phones.phones]
        )
        # Rows and columns are the phones and then nothing, which is as far from any phone as can be.
        distances = np.array(
            [[phones.distance(a, b) for b in phones.symbols] for a in phones.symbols], np.float32
        )
        self.distances: Floats = np.pad(distances, (0, 1), constant_values=1)
        self._identities = np.hstack(
            [np.eye(len(phones) + 1), np.pad(classes, ((0, 1), (0, 0)))], dtype=np.float32
        )
        self.of = lru_cache(1024)(self._make)

    def _make(self, variant: Variant) -> Expectation:
        expected = [slot[0].phone for slot in variant.slots]
        phones = expected[1::2]
        costs = np.full((len(expected), len(self._phones) + 1), _UNFORESEEN_COST, np.float32)
        passes = np.zeros(costs.shape, np.float32)
        costs[1::2, EMPTY] = _DELETION_COST
        lefts, rights = [0, *phones], [*phones, 0]
        detours = self._surprise[lefts] + self._surprise.T[rights] - self._surprise[lefts, rights][:, None]
        costs[::2, :EMPTY] = _INSERTION_COST + _PHONOTACTIC_WEIGHT * np.maximum(detours, 0)
        counts = self._word_counts.neighbours(phones, len(self._phones))
        as_word = np.maximum(_WORD_COST - _FREQUENCY_WEIGHT * np.log(counts + 1e-30), _LEAST_WORD_COST)
        np.minimum(costs, as_word, out=costs)
        costs[:, 0], costs[2:-1:2, 0], passes[2:-1:2, 0] = np.inf, _PAUSE_COST, 1
        for row, slot in enumerate(variant.slots):
            if row % 2:  # A phone beside itself is the same phone, held for longer.
                costs[row - 1, expected[row]] = costs[row + 1, expected[row]] = np.inf
            for phone, cost, accepted in slot:
                costs[row, phone] = cost if accepted else min(cost, as_word.item(row, phone))
                passes[row, phone] = accepted
        distances = self.distances.take(expected, axis=0)
        # To align a confusion network: any phone is nearer than a deletion, but far from one that passes.
        alignment_costs = (0.5 + 0.5 * distances[1::2]) * (1 - passes[1::2])
        vowels = [self._phones.phones[number].is_vowel for number in phones]
        known = np.hstack(
            [self._identities.take(expected, axis=0), _places(variant, vowels)], dtype=np.float32
        )
        ids, flags = np.array([phones, vowels], np.int32)
        return Expectation(
            phones, passes, WordTables(ids, flags, costs, passes, distances, alignment_costs, known)
        )


def _places(variant: Variant, vowels: list[bool]) -> list[tuple[float, ...]]:
    """For each slot: whether it is at an edge, beside a vowel or stressed, and the word's length."""
    sounds, sides, count = sounds_of(variant.pronunciation), [False, *vowels, False], len(variant.slots)
    stresses = [sounds[slot // 2][1] if slot % 2 else None for slot in range(count)]
    return [
        (
            slot < 2,
            slot > count - 3,
            sides[slot // 2],
            sides[(slot + 3) // 2],
            stress == 0,
            bool(stress),
            math.log(len(sounds)),
        )
        for slot, stress in enumerate(stresses)
    ]
