"""Run each case in a child process, which can be stopped even inside a C library."""

import faulthandler
import multiprocessing
import os
import time
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

import psutil

from thetagate.base import CircuitError, limits


class Harness:
    """The caps are there to end a hang, and say nothing of speed."""

    def __init__(self, folder, seconds=120, memory=2**31):
        self.log, self.seconds, self.memory, self.child = folder / "log", seconds, memory, None

    def run(self, folder, use, *arguments):
        """Call `use` in the folder. Return "read", "refused" or "fault", and what was said."""
        if self.child is None:
            context = multiprocessing.get_context("spawn")
            self.pipe, far_end = context.Pipe()
            self.child = context.Process(target=_serve, args=(far_end, self.log))
            self.log.write_bytes(b"")
            self.child.start()
            far_end.close()
        self.pipe.send((folder, use, arguments, self.seconds))
        outcome, said = self._answer()
        if printed := self.log.read_text(errors="replace"):
            outcome, said = "fault", f"{said}\n{printed}"
        if outcome == "fault":
            self.stop()
        return outcome, said

    def _answer(self):
        deadline = time.monotonic() + self.seconds + 1  # the child first says where it is
        while not self.pipe.poll(0.05):
            if time.monotonic() > deadline:
                return "fault", f"It took over {self.seconds} seconds."
            with suppress(psutil.Error):
                if sum(process.memory_info().rss for process in self._family()) > self.memory:
                    return "fault", f"It took over {self.memory:,} bytes."
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            return "fault", "It crashed."

    def _family(self):
        child = psutil.Process(self.child.pid)
        return [*child.children(recursive=True), child]

    def stop(self):
        if self.child is not None:
            with suppress(psutil.Error):
                for process in self._family():
                    process.kill()
            self.child.kill()
            self.child.join()
            self.pipe.close()
            self.child = None


def _serve(pipe, log):
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    faulthandler.enable()
    warnings.simplefilter("error")
    limits.NEURONS = limits.WIRES = limits.PORTS = 20_000  # damage may enlarge a circuit
    limits.PARSING_SECONDS, limits.PARSING_BYTES = 5, 2**29
    with suppress(EOFError):
        while True:
            folder, use, arguments, seconds = pipe.recv()
            os.chdir(folder)
            faulthandler.dump_traceback_later(seconds)
            try:
                use(*arguments)
                answer = "read", ""
            except CircuitError as error:
                answer = "refused", str(error)
            except BaseException:
                answer = "fault", traceback.format_exc()
            faulthandler.cancel_dump_traceback_later()
            pipe.send(answer)
