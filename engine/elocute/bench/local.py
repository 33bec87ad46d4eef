"""A server of one's own: one worker, pinned to a core of its own where the system allows that."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil

from elocute.base.errors import ElocuteError
from elocute.session.pack import find_pack


class LocalServer(NamedTuple):
    url: str
    worker: psutil.Process
    pinned: bool


@contextmanager
def local_server(model: str, pin: bool = True) -> Iterator[LocalServer]:
    find_pack(model)  # A wrong name is one error, and not the server's and then ours.
    command = [
        sys.executable,
        "-m",
        "elocute",
        "serve",
        "--port",
        "0",
        "--no-auth",
        "--quiet",
        "--model",
        model,
    ]
    cores = os.sched_getaffinity(0) if pin and sys.platform == "linux" else set()
    pinned = len(cores) > 1
    if pinned:
        os.sched_setaffinity(0, {max(cores)})  # A child inherits it.
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if pinned:
                os.sched_setaffinity(0, cores - {max(cores)})
            assert process.stdout
            if not (line := process.stdout.readline()):
                raise ElocuteError("the server did not start")
            yield LocalServer(line.split()[-1], psutil.Process(process.pid).children()[0], pinned)
        finally:
            process.terminate()
            if pinned:
                os.sched_setaffinity(0, cores)
