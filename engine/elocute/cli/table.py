"""Verdicts for a terminal. Colour never carries a meaning alone."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich.table import Table
from rich.text import Text

from elocute.base.printable import printable

Fields = Mapping[str, Any]

_COLOURS = {"correct": "green", "unsure": "yellow", "omitted": "magenta"}


def word_cells(word: Fields) -> tuple[Text, Text, Text, Text, Text]:
    """The word, its verdict, its score, its sounds and what went wrong."""
    colour, notes = _COLOURS.get(word["verdict"], "bold red"), []
    sounds = Text(" ").join(Text(p["ipa"], _COLOURS.get(p["verdict"], "bold red")) for p in word["phones"])
    for phone in word["phones"] if word["verdict"] != "omitted" else ():
        if phone["verdict"] == "substituted":
            notes.append(f"{phone['ipa']} → {phone['heard_ipa']}")
        elif phone["verdict"] != "correct":
            notes.append(f"{phone['ipa']} {phone['verdict']}")
    notes += [f"extra {insertion['heard_ipa']}" for insertion in word["inserted"]]
    if word["stress"] and word["stress"]["verdict"] == "misplaced":
        notes.append(
            f"stress on syllable {word['stress']['heard'] + 1}, not {word['stress']['expected'] + 1}"
        )
    return (
        Text(printable(word["text"])),
        Text(word["verdict"], colour),
        Text(str(word["score"])),
        sounds,
        Text(", ".join(notes)),
    )


def word_table(words: Iterable[Fields]) -> Table:
    table = Table("Word", "Verdict", "Score", "Sounds", "Heard", box=None)
    table.columns[2].justify = "right"
    for word in words:
        table.add_row(*word_cells(word))
    return table


def summary(result: Fields) -> Text:
    lines = [
        f"{result['status']}: " + ", ".join(f"{name} {score}" for name, score in result["scores"].items())
    ]
    return Text("\n".join(lines + [f"warning: {warning['message']}" for warning in result["warnings"]]))
