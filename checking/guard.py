"""Keep one file of a class's from stalling the rest, or from showing what other files hold."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..circuits import BUNDLED
from ..formats.files import files_used
from ..logic import CircuitError, limits

_TICK = 0.1  # seconds


class Overrun(BaseException):
    """The text says what a circuit took too much of. Like Ctrl-C, it passes `except Exception`."""


@contextmanager
def watched(seconds: float) -> Iterator[None]:
    """Raise Overrun in a block that takes too long, or too much memory.

    An alarm reaches even a regular expression or a wait for Yosys. It needs the main thread of a
    Unix system, and that the program has set no alarm of its own.
    """
    if (
        sys.platform == "win32"
        or threading.current_thread() is not threading.main_thread()
        or signal.getitimer(signal.ITIMER_REAL)[0]
    ):
        yield
        return
    from resource import RUSAGE_SELF, getrusage

    def peak() -> int:
        return getrusage(RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    deadline, most = time.monotonic() + seconds, max(peak(), limits.BATCH_BYTES)

    def look(*_: object) -> None:
        if (late := time.monotonic() > deadline) or peak() > most:
            signal.setitimer(signal.ITIMER_REAL, 0)
            memory = f"{limits.BATCH_BYTES / 2**30:g} GiB of memory"
            raise Overrun(f"It took over {f'{seconds:g} seconds' if late else memory}")

    before = signal.signal(signal.SIGALRM, look)
    try:
        signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@contextmanager
def discreet(name: str) -> Iterator[None]:
    """A message may quote any file that was read, and a student may get to see the marks."""
    with files_used() as used:
        try:
            yield
        except CircuitError:
            folder, file = os.path.split(name)  # the file itself may be a link to another
            own = {str(Path(os.path.realpath(folder), file))}
            own.update(map(os.path.realpath, BUNDLED.values()))
            if own.issuperset(map(os.path.realpath, used)):
                raise
            raise CircuitError(
                "There is a mistake in it, or in a file that it uses; check it alone to see which."
            ) from None
