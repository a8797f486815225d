"""Call a library in a process of its own, if a damaged file can make it hang or crash."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

from ...base import CircuitError, limits
from .unpacking import parsing

T = TypeVar("T")


def apart(parse: Callable[[bytes], T], content: bytes, message: str) -> T:
    """Return `parse(content)`, as under `parsing(message)`. A hang or a crash counts as damage."""
    settings = {name: value for name, value in vars(limits).items() if name.isupper()}
    with suppress(subprocess.TimeoutExpired):
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as apart; apart._answer()"],
            input=pickle.dumps((parse, content, message, settings)),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            timeout=limits.PARSING_SECONDS if sys.platform == "win32" else None,
        )
        if child.returncode == 0:
            if isinstance(result := pickle.loads(child.stdout), CircuitError):
                raise result
            return result
        if child.returncode == 1:  # Python's own status, for which the file is not to blame
            raise RuntimeError(child.stderr.decode(errors="replace"))
    raise CircuitError(message)


def _answer() -> None:
    parse, content, message, settings = pickle.load(sys.stdin.buffer)
    limits.__dict__.update(settings)
    if sys.platform != "win32":  # the processor's time does not depend on how busy the machine is
        import resource

        caps = {
            resource.RLIMIT_CPU: int(sum(os.times()[:2])) + 1 + limits.PARSING_SECONDS,
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + limits.PARSING_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, cap in caps.items():
            with suppress(ValueError, OSError):  # there is a lower one already, or none is allowed
                resource.setrlimit(kind, (cap, cap))
    try:
        with parsing(message):
            answer = pickle.dumps(parse(content), pickle.HIGHEST_PROTOCOL)
    except CircuitError as error:
        answer = pickle.dumps(error)
    sys.stdout.buffer.write(answer)
