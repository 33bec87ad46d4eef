"""`elocute adapt`: make a speaker's profile, or a pack for a new kind of speaker."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from elocute.base.errors import ElocuteError, ManifestError, OptionError
from elocute.base.printable import printable
from elocute.cli.options import add_model
from elocute.cli.progress import Progress
from elocute.corpus.manifest import read_manifest
from elocute.corpus.utterance import Utterance
from elocute.learning.listening import Listener
from elocute.session.pack import Pack
from elocute.training.adaptation.speaker import adapt_speaker, hear_latest
from elocute.training.adaptation.task import adapt_task


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", type=Path, help="about two minutes of one person's readings")
    parser.add_argument("--out", type=Path, required=True, metavar="PROFILE", help="the JSON file to write")
    add_model(parser)
    parser.add_argument("--speaker", metavar="NAME", help="use only this speaker's rows")
    parser.add_argument(
        "--task", action="store_true",
        help="adapt `--model classic` to all the speakers, and write a pack into the new folder --out",
    )  # fmt: skip


def run(args: Namespace) -> int:
    progress = Progress()
    utterances = read_manifest(args.manifest, progress.report)
    if args.out.exists() and args.out.samefile(args.manifest):
        raise OptionError("--out would overwrite the manifest")
    if args.speaker is not None or not args.task:
        utterances = _of_speaker(utterances, args.speaker)
    pack = Pack(args.model)

    def report(error: ElocuteError, row: Utterance) -> None:
        progress.report(error, args.manifest, row)

    if args.task:
        seconds = adapt_task(pack, utterances, args.out, report)
        print(f"{args.out}: a pack adapted on {seconds / 60:.1f} minutes of speech; pass it as --model")
        return progress.exit_status
    readings = hear_latest(Listener(pack), utterances, report)
    adapted = adapt_speaker(pack, readings)
    adapted.profile.save(args.out)
    labelled = sum(bool(reading.utterance.words) for reading in readings)
    print(
        f"{args.out}: a profile for {pack.identity}, from {len(readings)} recordings ({labelled} with labels)"
    )
    print(
        f"learned from {adapted.seconds:.0f} s of sounds; left out {adapted.left_out_seconds:.0f} s in doubt"
    )
    if adapted.habits:
        print(f"often wrong, so not learned from unlabelled recordings: {' '.join(adapted.habits)}")
    if adapted.unused:
        print(f"nothing usable in: {printable(', '.join(adapted.unused))}")
    return progress.exit_status


def _of_speaker(utterances: list[Utterance], speaker: str | None) -> list[Utterance]:
    named = sorted({utterance.speaker for utterance in utterances if utterance.fields.get("speaker")})
    some = printable(", ".join(name[:40] for name in named[:8])) + ", ..." * (len(named) > 8)
    if speaker is None and len(named) > 1:
        raise ManifestError(f"a profile is for one person; choose with --speaker among {some}")
    if speaker is not None and speaker not in named:
        raise ManifestError(f"no row has the speaker {speaker!r:.40}; the manifest names {some or 'none'}")
    return [utterance for utterance in utterances if speaker in (None, utterance.speaker)]
