"""Read files with clear errors, and write them whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..logic import CircuitError

FilePath = str | os.PathLike[str]


@contextmanager
def reading() -> Iterator[None]:
    """Turn a failure to read or decode a file into a mistake that its user can mend."""
    try:
        yield
    except OSError as error:
        raise CircuitError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CircuitError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None


def text_lines(path: Path, strip: bool = True) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of a netlist without their # comments, which may be in any encoding.

    With `strip`, blank lines and indentation go too.
    """
    for number, line in enumerate(
        path.read_text("utf-8-sig", "surrogateescape").rstrip().split("\n"), 1
    ):
        text = line.partition("#")[0]
        if (text := text.strip() if strip else text.rstrip()) or not strip:
            yield number, text


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Likewise for a failure to write."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CircuitError(f"{place}: cannot write it: {error.strerror}") from None


def check_destination(path: FilePath, *in_use: FilePath) -> None:
    """Refuse, before any long work, a path that cannot be written or that is one of `in_use`."""
    with writing(path):
        if Path(path).is_dir():
            raise CircuitError(f"{path} is a folder; name a file")
        if not (folder := Path(path).parent).is_dir():
            raise CircuitError(f"{path}: there is no folder {folder}; create it first")
    if os.path.realpath(path) in [os.path.realpath(other) for other in in_use]:
        raise CircuitError(f"{path}: this command also uses that file; choose another output")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only if the block finishes."""
    check_destination(path)
    with writing(path):
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device cannot be swapped
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".thetagate-{os.urandom(6).hex()}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    target.open("ab").close()  # fails for a read-only file, as it should
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
