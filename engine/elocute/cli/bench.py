"""`elocute bench`: a server's latency at given loads, or its capacity."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import uvloop

from elocute.audio.frontend import SAMPLE_RATE
from elocute.audio.pcm import check_rate
from elocute.bench.capacity import find_capacity
from elocute.bench.clips import load_clips
from elocute.bench.local import local_server
from elocute.bench.plot import LatencyPlot
from elocute.bench.trial import RAMP_SECONDS, Harness
from elocute.cli.numbers import positive
from elocute.cli.options import add_model
from elocute.client import Client

_ROW = "{:>8}{:>8}{:>8}{:>8}{:>8}{:>8}{:>10}{:>9}  {}"


def configure(parser: ArgumentParser) -> None:
    add, count, amount = parser.add_argument, positive(int), positive(float)
    add("manifest", type=Path, help="recordings with their texts, and `word_ends` if there are any")
    server = parser.add_mutually_exclusive_group()
    server.add_argument("--url", help="the server; without it, one worker is started on a core of its own")
    add_model(server)  # type: ignore[arg-type]
    add("--token", default=os.environ.get("ELOCUTE_TOKEN"), help="for that server (or $ELOCUTE_TOKEN)")
    add("--encoding", choices=["msgpack", "json"], default="msgpack")
    add("--rate", type=int, default=SAMPLE_RATE, metavar="HZ", help="of the audio sent (%(default)s)")
    load = parser.add_mutually_exclusive_group()
    load.add_argument(
        "--streams", type=count, nargs="+", default=[10], metavar="N", help="loads to time (10)"
    )
    load.add_argument("--capacity", action="store_true", help="search for the most streams within the goal")
    add("--goal-ms", type=amount, default=400, metavar="MS", help="for the 95th percentile (%(default)s)")
    add("--max-streams", type=count, default=1000, metavar="N", help="where the search stops (%(default)s)")
    add("--seconds", type=amount, help="counted at each load (30, or 8 in a search)")
    add("--ramp", type=amount, default=RAMP_SECONDS, help="seconds over which readers begin (%(default)s)")
    add("--clips", type=count, default=400, metavar="N", help="recordings to take (%(default)s)")
    add("--plot", type=Path, metavar="FILE", help="draw latency against load")
    add("--json", action="store_true", help="print one object, and the table to standard error")


def run(args: Namespace) -> None:
    plot = LatencyPlot(args.plot) if args.plot else None
    clips = load_clips(args.manifest, args.clips, check_rate(args.rate))
    with ExitStack() as stack:
        local = None if args.url else stack.enter_context(local_server(args.model))
        url = local.url if local else args.url
        harness = Harness(partial(Client, url, token=args.token, encoding=args.encoding), clips, {})
        report = {"url": url, "pinned": local and local.pinned, "clips": len(clips), "goal_ms": args.goal_ms}
        report |= uvloop.run(_measure(harness, args))
    if args.json:
        print(json.dumps(report))
    if plot:
        plot.save(report["trials"], args.goal_ms)


async def _measure(harness: Harness, args: Namespace) -> dict[str, Any]:
    say = partial(print, file=sys.stderr if args.json else sys.stdout, flush=True)
    trials: list[dict[str, Any]] = []

    async def holds(streams: int) -> bool:
        trial = await harness.run(streams, args.seconds or (8 if args.capacity else 30), args.ramp)
        if not trials:
            say(
                _ROW.format(
                    "streams", "words", "p50 ms", "p90 ms", "p95 ms", "p99 ms", "start ms", "refused", ""
                )
            )
        trials.append(trial.to_dict() | {"holds": trial.holds(args.goal_ms)})
        say(_row(trials[-1]))
        return trial.holds(args.goal_ms)

    report: dict[str, Any] = {"trials": trials}
    if args.capacity:
        report["capacity"] = capacity = await find_capacity(holds, args.max_streams)
        above = min((t for t in trials if not t["holds"]), key=lambda t: t["streams"], default=None)
        report["capacity_is_lower_bound"] = bound = above is None or above["harness"]["limited"]
        say(f"Capacity: {'at least ' * bound}{capacity} streams, 95% of words within {args.goal_ms:g} ms.")
    else:
        for streams in args.streams:
            await holds(streams)
    own, words = (sum(trial[name] for trial in trials) for name in ("words_with_own_ends", "words"))
    report["word_ends"] = "elocute" if own == words else "mixed" if own else "manifest"
    if own:
        say(f"{own:,} of {words:,} words are timed from Elocute's own word ends, for want of `word_ends`.")
    return report


def _row(trial: dict[str, Any]) -> str:
    latency, start, harness = trial["latency_ms"], trial["start_ms"], trial["harness"]
    notes = [f"{count} {code}" for code, count in trial["errors"].items()]
    if harness["limited"]:
        late = harness["late_ms"]["p95"] if harness["late_ms"] else 0
        share = harness["cpu_share"]
        notes.append(f"the harness is the bottleneck ({late:.0f} ms late, {share:.0%} CPU)")
    times = [round(latency[name]) if latency else "-" for name in ("p50", "p90", "p95", "p99")]
    cells = trial["streams"], trial["words"], *times, start["p50"] if start else "-", trial["refused"]
    return _ROW.format(*cells, ", ".join(notes)).rstrip()
