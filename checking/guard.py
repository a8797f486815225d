"""Keep one file of a class's from stalling the rest."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..base import limits

_TICK = 0.1  # seconds


class Overrun(BaseException):
    """The text says what a circuit took too much of. Like Ctrl-C, it passes `except Exception`."""


@contextmanager
def watched(seconds: float) -> Iterator[None]:
    """Raise Overrun in a block that takes too long, or too much memory. Yosys's counts too.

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
    import psutil

    deadline, us = time.monotonic() + seconds, psutil.Process()
    # A program that is already near the limit has a little room, so that small circuits pass.
    most = max(limits.BATCH_BYTES, us.memory_info().rss + limits.BATCH_BYTES // 8)

    def look(*_: object) -> None:
        helpers, taken = [], us.memory_info().rss
        for child in us.children(recursive=True):
            with suppress(psutil.Error):  # it may have just ended
                if "yosys" in " ".join(child.cmdline()):  # any other is the calling program's
                    helpers.append(child)
                    taken += child.memory_info().rss
        if (late := time.monotonic() > deadline) or taken > most:
            for helper in helpers:
                with suppress(psutil.Error):
                    helper.kill()
            memory = f"{limits.BATCH_BYTES / 2**30:g} GiB of memory"
            raise Overrun(f"It took over {f'{seconds:g} seconds' if late else memory}")
        if watching:  # the next alarm is set only now, however long this look took
            signal.setitimer(signal.ITIMER_REAL, _TICK)

    before, watching = signal.signal(signal.SIGALRM, look), True
    try:
        signal.setitimer(signal.ITIMER_REAL, _TICK)
        yield
    finally:
        watching = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
