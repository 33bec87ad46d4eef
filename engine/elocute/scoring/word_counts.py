"""The words that a slip of one phone would turn a word into.

Misreadings are mostly other words, and "sink" for "think" is the error that matters most, so rescoring
listens harder for these than for the changes that make no word.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from elocute.base.arrays import Floats

FILE = "word-counts.npz"

_BASE, _PRIME = 67, 2**55 - 55  # A key has a word's phones as its digits, the first lowest.


@dataclass(frozen=True, slots=True)
class WordCounts:
    keys: NDArray[np.int64]  # In order, and ending with one that no word has.
    counts: Floats

    @classmethod
    def count(cls, words: Iterable[Sequence[int]]) -> Self:
        """From running text, as the numbers of its phones."""
        keys, counts = zip(
            *sorted(Counter(_tails(word)[0] for word in words).items()), (_PRIME, 0), strict=True
        )
        return cls(np.array(keys), np.array(counts, np.float32))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / FILE) as arrays:
            return cls(**arrays)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / FILE, keys=self.keys, counts=self.counts)

    def __contains__(self, word: Sequence[int]) -> bool:
        key = _tails(word)[0]
        return bool(self.keys[self.keys.searchsorted(key)] == key)

    def neighbours(self, word: Sequence[int], phones: int) -> Floats:
        """[slots][phones + 1]: the count of the word that each phone, or nothing, makes in each slot."""
        tails, head, place, rows = _tails(word), 0, 1, []
        for position, phone in enumerate([*word, 0]):
            for tail in tails[position : position + 2]:
                rows.append(((head + place * _BASE * tail) % _PRIME, place, (head + place * tail) % _PRIME))
            head, place = head + place * phone, place * _BASE % _PRIME
        around, places, without = np.array(rows).T
        keys = (around[:, None] + places[:, None] * np.arange(phones + 1)) % _PRIME
        keys[:, -1] = without
        found = self.keys.searchsorted(keys)
        counts: Floats = self.counts[found] * (self.keys[found] == keys)
        return counts


def _tails(word: Sequence[int]) -> list[int]:
    """The keys of the word from each of its phones on, and of nothing."""
    return [*accumulate(reversed(word), lambda key, phone: (key * _BASE + phone) % _PRIME, initial=0)][::-1]
