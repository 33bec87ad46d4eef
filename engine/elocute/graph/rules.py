"""Context rules, and the text format in which people write them: `T -> D / vowel _ vowel0  30%`."""

import re
from dataclasses import dataclass
from typing import Self

from elocute.base.errors import RuleError
from elocute.base.files import StrPath, read_text
from elocute.base.phones import SILENCE, PhoneSet
from elocute.text.keys import key_of

FORMAT = 1
MAX_RULES = 5000
MAX_CHARACTERS = 500_000
NOTHING = "-"
EDGE = "#"
_SAME = "="
_DEFAULT_PERCENT = 5.0
_SIGNS = str.maketrans({"→": "->", "∅": NOTHING, "Ø": NOTHING, "–": NOTHING, "—": NOTHING})

Sound = tuple[str, int | None]  # A phone and its stress.


@dataclass(frozen=True, slots=True)
class Neighbour:
    """One side of a place in a word: a phone, or the word's edge with the phones that may lie beyond it."""

    sounds: frozenset[Sound]
    at_edge: bool


@dataclass(frozen=True, slots=True)
class Context:
    inside: frozenset[Sound] = frozenset()
    beyond: frozenset[Sound] = frozenset()  # In the neighbouring word.
    any_edge: bool = False
    same_beyond: bool = False

    def matches(self, side: Neighbour, phone: str | None) -> bool:
        if not side.at_edge:
            return not self.inside.isdisjoint(side.sounds)
        same = self.same_beyond and any(symbol == phone for symbol, _ in side.sounds)
        return self.any_edge or same or not self.beyond.isdisjoint(side.sounds)


@dataclass(frozen=True, slots=True)
class Rule:
    sources: frozenset[Sound | None]  # None is the gap between two phones: an insertion.
    targets: tuple[str | None, ...]  # None is a deletion.
    left: Context | None  # None matches anything.
    right: Context | None
    words: frozenset[str]  # Empty for every word.
    probability: float


@dataclass(frozen=True, slots=True, eq=False)
class RuleSet:
    rules: tuple[Rule, ...]

    @classmethod
    def load(cls, path: StrPath, phones: PhoneSet) -> Self:
        return cls.parse(read_text(path, RuleError), phones, str(path))

    @classmethod
    def parse(cls, text: str, phones: PhoneSet, source: str = "the rules") -> Self:
        if len(text) > MAX_CHARACTERS:
            raise RuleError(f"{source}: a rule set may have up to {MAX_CHARACTERS} characters")
        parser, rules = _Parser(phones), []
        for number, line in enumerate(text.removeprefix("\ufeff").translate(_SIGNS).splitlines(), 1):
            line = " ".join(line.partition(";")[0].split())
            try:
                if line.lower().startswith("format "):
                    if line[7:] != str(FORMAT):
                        raise RuleError(f"this release reads rule format {FORMAT}, not {line[7:]:.20}")
                elif line:
                    rules.append(parser.rule(line))
            except RuleError as error:
                raise RuleError(f"{source}, line {number}: {error}") from None
            if len(rules) > MAX_RULES:
                raise RuleError(f"{source}: a rule set may have up to {MAX_RULES} rules")
        return cls(tuple(rules))


class _Parser:
    def __init__(self, phones: PhoneSet) -> None:
        speech = [phone for phone in phones.phones if phone.symbol != SILENCE]
        exact = {phone.symbol: frozenset([phone.symbol]) for phone in speech} | phones.classes
        self._names = {name.lower(): members for name, members in exact.items()} | exact
        self._names |= {p.ipa: exact[p.symbol] for p in speech if p.ipa not in self._names}
        self._names["any"] = frozenset(phone.symbol for phone in speech)
        del self._names["silence"]
        self._known: dict[str, frozenset[Sound]] = {}

    def rule(self, line: str) -> Rule:
        percent = _DEFAULT_PERCENT
        if weight := re.search(r"(?<= )(\d{1,3}(?:[.,]\d{1,9})?) ?%$", line):
            line, percent = line[: weight.start()], float(weight[1].replace(",", "."))
        if not 0 < percent <= 100:
            raise RuleError("a rule's weight must be above 0% and at most 100%")
        line, _, words = line.partition(" in ")
        change, slash, context = line.partition("/")
        source, arrow, target = (part.strip() for part in change.partition("->"))
        left, place, right = context.partition("_")
        if not (_items(source) and arrow and _items(target)) or (slash and not place):
            raise RuleError("expected a rule such as `TH -> S / # _ vowel  10%`")
        if source == NOTHING and NOTHING in _items(target):
            raise RuleError("a rule cannot turn nothing into nothing")
        sources: frozenset[Sound | None] = (
            frozenset([None]) if source == NOTHING else self._sounds(*_items(source))
        )
        targets: list[str | None] = []
        for item in _items(target):
            targets += [None] if item == NOTHING else sorted({symbol for symbol, _ in self._sounds(item)})
        keys = frozenset(map(key_of, words.replace(",", " ").split()))
        return Rule(sources, tuple(targets), self._context(left), self._context(right), keys, percent / 100)

    def _context(self, text: str) -> Context | None:
        if not (items := _items(text)):
            return None
        edges = {item.strip(EDGE) for item in items if EDGE in item}
        inside = self._sounds(*(item for item in items if EDGE not in item))
        return Context(inside, self._sounds(*edges - {"", _SAME}), "" in edges, _SAME in edges)

    def _sounds(self, *items: str) -> frozenset[Sound]:
        for item in items:
            if item not in self._known:
                name, stresses = (
                    (item[:-1], [int(item[-1])]) if item[-1] in "012" else (item, [None, 0, 1, 2])
                )
                symbols = frozenset.intersection(*map(self._members, name.split("+")))
                self._known[item] = frozenset((symbol, stress) for symbol in symbols for stress in stresses)
        return frozenset().union(*(self._known[item] for item in items))

    def _members(self, name: str) -> frozenset[str]:
        if members := self._names.get(name) or self._names.get(name.lower()):
            return members
        raise RuleError(f"{name!r:.40} is not a phone or a class of this model; `elocute phones` lists them")


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
