"""`elocute demo`: start a server, and read it the bundled sample at the pace of speech."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib.resources import as_file, files
from time import monotonic

from rich.console import Console
from rich.text import Text

from elocute.audio.files import read_audio
from elocute.base.arrays import Floats
from elocute.bench.local import local_server
from elocute.cli.options import add_model
from elocute.cli.table import summary, word_cells
from elocute.client import Client

_MESSAGE_SECONDS = 0.04
_WIDTHS = (12, 15, 5, 18, 0)


def configure(parser: ArgumentParser) -> None:
    add_model(parser)


def run(args: Namespace) -> None:
    with local_server(args.model, pin=False) as server, suppress(EOFError):
        print(f"Elocute is serving at {server.url}")
        asyncio.run(_read_sample(server.url))
        if sys.stdin.isatty() and sys.stdout.isatty():
            input(f"\nThe tutor is at {server.url} for you to try. Press Enter to stop. ")


async def _read_sample(url: str) -> None:
    folder, console = files("elocute") / "client_demo" / "samples", Console(highlight=False)
    text = (folder / "sample.txt").read_text(encoding="utf-8").strip()
    with as_file(folder / "sample.flac") as path:
        samples, rate = read_audio(path)
    console.print(
        Text(f"Streaming {len(samples) / rate:.1f} s of a synthetic voice that makes one error: {text}\n")
    )
    async with Client(url) as client:
        began = monotonic()
        async for event in client.stream(text, _paced(samples, rate, began), rate):
            if event["type"] == "word":
                cells = word_cells(event)
                for cell, width in zip(cells, _WIDTHS, strict=True):
                    cell.pad_right(max(width - cell.cell_len, 1))
                console.print(Text(f"{monotonic() - began:5.2f} s  "), *cells, sep="")
            elif event["type"] == "result":
                console.print("", summary(event), sep="\n")


async def _paced(samples: Floats, rate: int, began: float) -> AsyncIterator[Floats]:
    size = round(_MESSAGE_SECONDS * rate)
    for start in range(0, len(samples), size):
        await asyncio.sleep(began + (start + size) / rate - monotonic())
        yield samples[start : start + size]
