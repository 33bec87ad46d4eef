"""`elocute evaluate`: measure the verdicts against manifests."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from elocute.base.errors import OptionError
from elocute.base.printable import printable
from elocute.cli.options import add_model, add_session_options, session_options
from elocute.cli.progress import Progress
from elocute.evaluation.conditions import read_noises
from elocute.evaluation.marker import Marker
from elocute.evaluation.run import Plan, evaluate
from elocute.evaluation.spoken_errors import cached_voice, count_spoken_errors
from elocute.evaluation.tally import Tally

_GROUPS = {"all": None, "children": "children", "adults": "adults"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "manifests", nargs="*", type=Path, metavar="MANIFEST", help="labelled rows, plain rows or pairs"
    )
    add_model(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--limit", type=int, metavar="N", help="a fixed sample of N recordings from each manifest"
    )
    parser.add_argument("--held-out", action="store_true", help="only the speakers that training sets aside")
    cases = parser.add_argument_group("further cases")
    cases.add_argument(
        "--make-pairs", type=int, default=0, metavar="N", help="alter up to N words of each prompt"
    )
    cases.add_argument(
        "--readers", action="store_true", help="wrong sentences, skips, repeats, and nobody there"
    )
    cases.add_argument("--conditions", action="store_true", help="noise, room echo, 8 kHz and a low level")
    cases.add_argument("--noise", type=Path, metavar="MANIFEST", help="clips for those two, in place of hiss")
    cases.add_argument("--passage", action="store_true", help="five minutes of the recordings as one prompt")
    cases.add_argument(
        "--spoken-errors", type=Path, metavar="DIR", help="synthetic errors, whose audio DIR caches"
    )
    add_session_options(parser)


def run(args: Namespace) -> int:
    if not args.manifests and not args.spoken_errors:
        raise OptionError("give a manifest, or --spoken-errors")
    if (args.limit is not None and args.limit < 1) or args.make_pairs < 0:
        raise OptionError("--limit must be at least 1, and --make-pairs at least 0")
    progress = Progress()
    marker = Marker(args.model, session_options(args))
    noises = read_noises(args.noise) if args.noise else ()
    plan = Plan(
        args.limit, args.held_out, args.make_pairs, args.readers, args.conditions, args.passage, noises
    )
    parts = evaluate(args.manifests, marker, plan, progress.report, progress.track)
    sets = [_describe(str(part.manifest), part.rows_done, part.tally) for part in parts]
    if args.spoken_errors:
        tally = count_spoken_errors(marker, cached_voice(args.spoken_errors), args.limit, progress.track)
        sets.append(_describe("spoken errors", tally.figures()["pairs_caught"].observations, tally))
    if args.json:
        print(json.dumps({"model": marker.pack.identity, "sets": sets, "errors": list(progress.errors)}))
    else:
        console = Console(markup=False, highlight=False, emoji=False)
        for each in sets:
            console.print(
                f"{printable(each['name'])}: {each['rows']} rows, {marker.pack.identity}", soft_wrap=True
            )
            console.print(_table(each), end="\n\n")
    return progress.exit_status


def _describe(name: str, rows: int, tally: Tally) -> dict[str, Any]:
    groups = {title: tally.figures(group) for title, group in _GROUPS.items()}
    return {"name": name, "rows": rows} | {
        title: {key: figure._asdict() for key, figure in figures.items()}
        for title, figures in groups.items()
        if figures or title == "all"
    }


def _table(described: dict[str, Any]) -> Table:
    titles = [title for title in _GROUPS if title in described]
    table = Table("Figure", "Count", "Value", "95% interval", *map(str.title, titles[1:]), box=None)
    table.columns[0].no_wrap, table.columns[1].justify = True, "right"
    for name, figure in described["all"].items():
        interval = "" if figure["low"] is None else f"{figure['low']:.3f} to {figure['high']:.3f}"
        values = [described[title].get(name, {}).get("value") for title in titles]
        overall, *groups = ("-" if value is None else f"{value:.3f}" for value in values)
        table.add_row(name, str(figure["observations"]), overall, interval, *groups)
    return table
