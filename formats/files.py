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


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` only if the block finishes."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        if target.exists():
            target.open("ab").close()  # a read-only file is not to be replaced
        draft = target.with_name(f".thetagate-{os.urandom(6).hex()}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = (
            "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        )
        raise CircuitError(f"{path}: cannot write it: {cause}") from None
