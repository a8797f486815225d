"""Where a command's results and progress go."""

import json
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import click

from ..base import CircuitError
from ..base.files import replacing, writing
from ..base.text.render import encoded
from ..formats.registry import FILE_FORMATS

REPORTS = ("text", "json")

_BATCH_BYTES = 2**21
_SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html", ".json": "json"}


def chosen_format(format: str | None, output: str | None, choices: Collection[str]) -> str:
    suffix = Path(output or "").suffix.lower()
    if format or _SUFFIXES.get(suffix) in choices:
        return format or _SUFFIXES[suffix]
    if suffix != ".txt" and suffix in (*_SUFFIXES, *FILE_FORMATS, ".png", ".svg", ".pdf", ".xlsx"):
        raise CircuitError(
            f"{output}: this command writes {', '.join(choices)}; choose one with --format, "
            "or use plot for pictures and convert for circuit files"
        )
    return "text"


def report(
    text: Callable[[], str], data: Callable[[], Any], format: str | None, output: str | None
) -> None:
    as_json = chosen_format(format, output, REPORTS) == "json"
    write([json.dumps(data(), ensure_ascii=False) if as_json else text(), "\n"], output)


def in_words(text: Callable[[bool], str], verbose: bool) -> str:
    """`text` gives a result with or without its details. Say so if any are held back."""
    shown = text(verbose)
    if verbose or shown == text(True):
        return shown
    return shown + "\n" * (1 + ("\n\n" in shown)) + "Add --verbose for the details."


def write(pieces: Iterable[str | bytes], output: str | None) -> None:
    if output not in (None, "-"):
        with replacing(output) as stream:
            _write_behind(stream, map(encoded, pieces))
    else:
        with writing("standard output"), _standard_output() as stream:
            stream.writelines(map(encoded, pieces))


def _standard_output() -> AbstractContextManager[BinaryIO]:
    """Python's own stream loses part of a write under -u, and repeats a failed one at exit."""
    if sys.stdout is sys.__stdout__:
        return open(sys.stdout.fileno(), "wb", closefd=False)
    return nullcontext(sys.stdout.buffer)


def _write_behind(stream: BinaryIO, pieces: Iterable[bytes]) -> None:
    """Make each batch of a long text while another thread writes the last."""
    with ThreadPoolExecutor(1) as pool:
        batch, size, last = [], 0, pool.submit(int)
        for piece in pieces:
            batch.append(piece)
            if (size := size + len(piece)) > _BATCH_BYTES:
                last.result()
                batch, size, last = [], 0, pool.submit(stream.writelines, batch)
        last.result()
    stream.writelines(batch)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, once the work has gone on for a second."""
    with ExitStack() as stack:
        bar = click.progressbar(length=1000, label=label, file=sys.stderr)
        due: list[float] = []

        def update(share: float) -> None:
            due[:] = due or [time.monotonic() + 1]
            if sys.stderr.isatty() and time.monotonic() > due[0]:
                if not bar.entered:
                    stack.enter_context(bar)
                bar.update(round(1000 * share) - bar.pos)

        yield update
