"""Fuzz a parser with atheris: `python tests/fuzz/parsers.py prompt|rules|profile [libFuzzer's flags]`.

Whatever the input, a session must reach a result that is valid JSON, or raise an `ElocuteError` of one line.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np
import soundfile

with atheris.instrument_imports(include=["elocute"]):
    from elocute import ElocuteError, Verifier

VERIFIER = Verifier.load("classic")
SPEECH = soundfile.read(Path(__file__).parents[1] / "fixtures/speech/think.flac", 4000, 5000, dtype="int16")[
    0
]
SIZE = VERIFIER.pack.model.transform_size


def start_with_prompt(text):
    return VERIFIER.start(text, letters=True)


def start_with_rules(text):
    return VERIFIER.start("think it", files=False, accents=text, rules=text)


def start_with_profile(text):
    """`TABLE` stands for a transform of the right shape, which is too long for the fuzzer to find."""
    head, _, rest = text.partition("TABLE")
    number, _, tail = rest.partition(";")
    table = json.dumps(np.eye(SIZE + 1, SIZE, dtype=int).tolist()).replace("1", number)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace") as file:
        print(head + table + tail if rest else text, file=file, flush=True)
        return VERIFIER.start("think", profile=file.name)


TARGETS = {
    "prompt": (
        start_with_prompt,
        [
            "Pay $4.50, 3rd, 12% at 8:00",
            "She’s well-read—Dr. Ng 😀",
            "[read](/R EH1 D/) [a](/ˈθɪŋk/) café XIV 1/2",
        ],
    ),
    "rules": (
        start_with_rules,
        ["format 1\nTH -> S, - / # _ vowel1 10%", "- -> AH / stop+voiceless _ #= in it ; note"],
    ),
    "profile": (
        start_with_profile,
        [
            f'{{"format": 1, "model": "{VERIFIER.pack.identity}", '
            f'"transform": TABLE0.9;, "odds": {[1.5] * len(VERIFIER.pack.phones)}}}'
        ],
    ),
}


def main():
    start, seeds = TARGETS[sys.argv.pop(1)]

    def run(data):
        try:
            session = start(data.decode(errors="surrogateescape"))
        except ElocuteError as error:
            assert "\n" not in str(error)
        else:
            json.dumps(
                [event.to_dict() for event in session.feed(SPEECH) + session.finish()], allow_nan=False
            )

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([*sys.argv, corpus], run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
