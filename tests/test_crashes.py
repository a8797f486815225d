"""Ctrl-C in the SAT solver, and kernels whose cache or compiler is in trouble."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import column, process

pytestmark = pytest.mark.slow

PACKAGE = {
    "constants.py": "STEP = 1\nGAIN = 2\n",
    "unused.py": "NOTHING = 0\n",
    "whole.py": """
from thetagate.base.jit import kernel
from made import constants, unused
from made.constants import STEP

@kernel
def compute(x):
    return constants.GAIN * (max(x, 0) + STEP)
""",
}
CALL = """
from made.whole import compute
print(compute({0}), bool(compute.stats.cache_misses))
"""


@pytest.fixture
def start(write, tmp_path):
    """Run a kernel in a process of its own. That prints its result, and whether it compiled."""
    for name, text in PACKAGE.items():
        write(text, f"made/{name}")

    def start(value=3, **variables):
        variables |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", CALL.format(value)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables)

    return start


def printed(running):
    output = running.communicate()[0].decode().strip()
    assert running.returncode == 0
    return output


def test_a_kernel_is_compiled_again_only_when_what_it_is_made_from_changes(start):
    def after(name, old, new):
        path = Path("made", name)
        path.write_text(path.read_text().replace(old, new))
        return printed(start())

    assert printed(start()) == "8 True"
    assert after("unused.py", "0", "1") == "8 False"
    assert after("whole.py", "+ STEP", "- STEP") == "4 True"
    assert after("constants.py", "STEP = 1", "STEP = 2") == "2 True"
    assert after("constants.py", "GAIN = 2", "GAIN = 5") == "5 True"
    assert len(list(Path("cache").rglob("*.nbc"))) == 1


def test_a_damaged_kernel_is_never_run(start):
    printed(start())
    (path,) = Path("cache").rglob("*.nbc")
    good = path.read_bytes()
    noise = random.Random(0).randbytes(1000)
    for damaged in good[:300] + noise + good[1300:], good[: len(good) // 2], bytes(len(good)):
        path.write_bytes(damaged)
        assert printed(start()) == "8 True"
    assert printed(start()) == "8 False"


def test_processes_that_compile_at_once_keep_their_kernels_apart(start):
    for compiled in True, False:
        together = [start(3), start(0.5)]
        assert list(map(printed, together)) == [f"8 {compiled}", f"3.0 {compiled}"]


def test_kernels_run_with_the_jit_disabled(start, tmp_path):
    assert printed(start(NUMBA_DISABLE_JIT="1")) == "8 True"
    env = os.environ | {"NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    others_stay_plain = "import numba; assert not hasattr(numba.njit(lambda: 0), 'py_func')"
    with process(
        "retrain", "xnor", "--save", "c.json", env=env, after=others_stay_plain
    ) as running:
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == 0
    assert column("c.json") == "1001"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_still_works_after_it_has_stopped_the_solver():
    script = """
import threading, time
from thetagate.checking import check, sat

threading.Thread(target=time.sleep, args=[99], daemon=True).start()  # as a notebook has
run = sat._Sweep.run
sat._Sweep.run = lambda self, _: print(flush=True) or run(self, 10**9)
try:
    check("multiplier:24", "multiplier:24", map={"a": "b", "b": "a"})
except KeyboardInterrupt:
    try:
        print(flush=True)
        time.sleep(20)
    except KeyboardInterrupt:
        print("twice")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as running:
        for _ in range(2):
            running.stdout.readline()
            time.sleep(1)
            running.send_signal(signal.SIGINT)
        assert printed(running) == "twice"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "command",
    [
        "convert xor -o old.blif",
        "plot xor -o old.svg",
        "plot xor -o old.html",
        "show xor -o old.txt",
    ],
)
def test_ctrl_c_at_the_last_moment_and_again_at_exit(write, command):
    name = write("precious", command.split()[-1])
    before = """
import atexit, pathlib, signal
replace = pathlib.Path.replace
def interrupted(draft, target):
    if target.stem == "old":
        atexit.register(signal.raise_signal, signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
    return replace(draft, target)
pathlib.Path.replace = interrupted
"""
    assert process(*command.split(), before=before).communicate() == ("", "\nInterrupted.\n")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "precious")]
