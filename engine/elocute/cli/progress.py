"""A batch's progress bar, and its bad rows."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress as Bar

from elocute.base.errors import ElocuteError
from elocute.base.printable import printable
from elocute.corpus.utterance import Utterance

T = TypeVar("T")


class Progress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.errors: dict[str, None] = {}  # In order, without repeats.

    def track(self, items: Sequence[T]) -> Iterable[T]:
        """What is printed meanwhile appears above the bar, unless it is going to a file."""
        hidden, shared = not self._console.is_terminal, sys.stdout.isatty()
        with Bar(console=self._console, transient=True, disable=hidden, redirect_stdout=shared) as bar:
            yield from bar.track(items, description="")

    def report(self, error: ElocuteError, manifest: Path | None = None, row: Utterance | None = None) -> None:
        text = f"{manifest}, line {row.line}: {error}" if row else str(error)
        if text not in self.errors:
            self.errors[text] = None
            self._console.print(f"elocute: {printable(text)}")

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else 0
