import json
import os
import shlex
import signal

import pytest
from click.testing import CliRunner
from hypothesis import settings

from thetagate.cli import main

# A shell starts background jobs deaf to Ctrl-C, and so would the processes that tests start be.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(params=["numpy", "numba"])
def backend(request):
    return request.param


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write bytes, text or JSON to files in it."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="c.json"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def cli(write):
    """Run a command line. Return its output or, if it is meant to fail, its message."""

    def cli(command, status=0):
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        if status != 2:  # a check's finding is no failure
            return result.stdout
        assert not result.stdout
        return result.stderr

    return cli


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With THETAGATE_NO_SKIPS set, a test that lacks a tool or the corpus fails."""
    report = yield
    if report.skipped and os.environ.get("THETAGATE_NO_SKIPS"):
        report.outcome = "failed"
    return report
