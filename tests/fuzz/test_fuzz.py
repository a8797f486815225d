"""Damage good input at random. What comes of it is a circuit that works, or a CircuitError.

THETAGATE_FUZZ=5000 tries about that many cases for each reader, and THETAGATE_SEED chooses others.
"""

import os
import random
from pathlib import Path

import pytest
from damage import damaged
from harness import Harness
from seeds import READERS

from thetagate.formats.registry import FILE_FORMATS

pytestmark = pytest.mark.slow

CASES, SEED = int(os.environ.get("THETAGATE_FUZZ", 120)), os.environ.get("THETAGATE_SEED", "")


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    yield (harness := Harness(tmp_path_factory.mktemp("harness")))
    harness.stop()


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input(harness, write, reader):
    use, made, share = READERS[reader]

    def outcome(case, files, options, allowed):
        """The files of a case that fails stay in the test's folder."""
        for old in Path().iterdir():
            old.unlink()
        main, *_ = (write(content, name) for name, content in files.items())
        found, said = harness.run(Path.cwd(), use, main, options)
        shown = f"{case}, in {Path.cwd()}, with {options}:\n{str(files)[:3000]}\n{said}"
        assert found in allowed, shown
        if found == "refused":  # it names the place, and then the cause
            assert main == "text" or said.startswith(tuple(files)), shown
            assert len(said.split()) > 3, shown
        return found

    seeds, found = made(), set()
    for number, seed in enumerate(seeds):
        outcome(f"Undamaged input {number}", *seed, ["read"])
    for number in range(round(CASES * share)):
        rng = random.Random(f"{reader}{SEED}{number}")
        files, options = rng.choice(seeds)
        name = rng.choice([next(iter(files)), *files])
        files = files | {name: damaged(rng, name, files[name])}
        found.add(outcome(f"Case {number} of seed {SEED!r}", files, options, ["read", "refused"]))
    assert "refused" in found


def test_every_reader_has_seeds(write):
    suffixes = {Path(n).suffix for _, made, _ in READERS.values() for s in made() for n in s.files}
    fuzzed = {FILE_FORMATS[suffix][1:3] for suffix in suffixes & FILE_FORMATS.keys()}
    assert fuzzed == {known[1:3] for known in FILE_FORMATS.values() if known.reader}


@pytest.mark.parametrize(
    ("code", "caps", "said"),
    [
        ("1 / 0", {}, "ZeroDivisionError"),
        ("import warnings; warnings.warn('beware')", {}, "UserWarning: beware"),
        ("import os; os.write(2, b'from a library')", {}, "from a library"),
        ("import os; os._exit(1)", {}, "crashed"),
        ("sum(range(2**62))", {"seconds": 0.1}, "over 0.1 seconds"),  # no signal reaches this
        ("held = b'x' * 2**27; sum(range(2**62))", {"memory": 2**27}, "over 134,217,728 bytes"),
    ],
)
def test_the_harness_sees_each_kind_of_fault(tmp_path, code, caps, said):
    found = Harness(tmp_path, **caps).run(tmp_path, exec, code)
    assert found[0] == "fault"
    assert said in found[1]
