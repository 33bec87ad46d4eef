"""Which letters of a word spell which of its phones."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Self

from elocute.base.errors import PackError
from elocute.base.files import read_text
from elocute.base.phones import PhoneSet
from elocute.text.keys import key_of, without_accents

Span = tuple[int, int]
Phones = tuple[str, ...]

# Each step costs something, so that "sh" as one grapheme beats "s" with a silent "h".
# Phones share a grapheme only if they cannot each have one.
_LISTED, _SILENT, _SHARED, _UNLISTED, _UNSPELLED = 2, 3, 5, 8, 10


class LetterAligner:
    """Finds the cheapest way to cut a word into graphemes."""

    def __init__(self, graphemes: Mapping[str, set[Phones]]) -> None:
        self._graphemes = graphemes
        self._longest = max(map(len, graphemes))
        self.align = lru_cache(2048)(self._align)

    @classmethod
    def load(cls, path: Path, phones: PhoneSet) -> Self:
        """Read lines of `PHONES = spelling spelling ...`. The file is optional: IPA also spells a phone."""
        graphemes: dict[str, set[Phones]] = {}
        for phone in phones.phones[1:]:
            for spelling in (without_accents(phone.ipa), phone.symbol.lower()):
                graphemes.setdefault(spelling, set()).add((phone.symbol,))
        lines = read_text(path, PackError).splitlines() if path.exists() else []
        for number, line in enumerate(lines, 1):
            left, _, right = line.partition(";")[0].partition("=")
            sounds = tuple(left.split())
            if bool(sounds) != bool(right.split()) or not all(sound in phones for sound in sounds):
                raise PackError(
                    f"{path}, line {number}: expected phones of this pack, `=`, and their spellings"
                )
            for spelling in right.split():
                graphemes.setdefault(without_accents(spelling), set()).add(sounds)
        return cls(graphemes)

    def _align(self, text: str, phones: Phones) -> tuple[Span, ...]:
        whole = ((0, len(text)),) * len(phones)
        letters, places = _letters_of(text)
        if not letters or any(character.isnumeric() for character in text):
            return whole
        # For each (letters used, phones used): the cost, the point before, and whether the step was listed.
        best: dict[Span, tuple[int, Span, bool]] = {(0, 0): (0, (0, 0), True)}
        for at in range(len(letters) + 1):
            for said in range(len(phones) + 1):
                so_far = best[at, said][0]
                for point, cost in self._steps(letters, phones, at, said):
                    if point not in best or so_far + cost < best[point][0]:
                        best[point] = (so_far + cost, (at, said), cost in (_LISTED, _SHARED))
        spans: list[Span] = []
        unexplained, (at, said) = 0, (len(letters), len(phones))
        while said:
            _, (from_letter, from_phone), is_listed = best[at, said]
            # A phone without a letter shares the one before it.
            first = from_letter if from_letter < at else max(at - 1, 0)
            spans += [(places[first][0], places[max(at - 1, 0)][1])] * (said - from_phone)
            unexplained += 0 if is_listed else said - from_phone
            at, said = from_letter, from_phone
        is_abbreviation = 2 * unexplained >= len(phones) > len(letters)
        return whole if is_abbreviation else tuple(reversed(spans))

    def _steps(self, letters: str, phones: Phones, at: int, said: int) -> Iterator[tuple[Span, int]]:
        for end in range(at + 1, min(at + self._longest, len(letters)) + 1):
            for sounds in self._graphemes.get(letters[at:end], ()):
                if phones[said : said + len(sounds)] == sounds:
                    yield (end, said + len(sounds)), _SHARED if len(sounds) > 1 else _LISTED
        if at < len(letters):
            yield (at + 1, said), _SILENT
            if said < len(phones):
                yield (at + 1, said + 1), _UNLISTED
        if said < len(phones):
            yield (at, said + 1), _UNSPELLED


def _letters_of(text: str) -> tuple[str, list[Span]]:
    """The plain letters of `text`, each with the place that it comes from, its accents included."""
    letters = ""
    places: list[Span] = []
    for at, character in enumerate(text):
        if unicodedata.category(character).startswith("M") and places:
            places[-1] = (places[-1][0], at + 1)
        elif character.isalpha():
            bare = without_accents(key_of(character)).strip("'")
            letters += bare
            places += [(at, at + 1)] * len(bare)
    return letters, places
