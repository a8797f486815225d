"""Read files with clear errors, and write them whole or not at all."""

import io
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import BinaryIO

from . import CircuitError, limits

FilePath = str | os.PathLike[str]

_used: ContextVar[list[Path]] = ContextVar("used")
_allowed: ContextVar[Callable[[Path], bool]] = ContextVar("allowed", default=lambda path: True)
_refusal: ContextVar[str] = ContextVar("refusal")


@contextmanager
def reading() -> Iterator[None]:
    """Turn a failure to read or decode a file into a mistake that its user can mend."""
    try:
        yield
    except OSError as error:
        raise CircuitError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise not_text(error.object.count(b"\n", 0, error.start) + 1) from None


def not_text(line: int) -> CircuitError:
    return CircuitError(f"line {line} is not UTF-8 text; save the file as UTF-8")


def read_bytes(path: Path) -> bytes:
    """Read a file or a pipe."""
    note_use(path)
    if (path.is_char_device() or path.is_block_device()) and path != Path("/dev/stdin"):
        raise CircuitError("it is a device; name a file")
    limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes", "use a smaller file")
    return path.read_bytes()


def read_text(path: Path, errors: str = "strict") -> str:
    if b"\0" in (content := read_bytes(path))[:4]:  # as in UTF-16
        raise not_text(1)
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors).read()


def note_use(path: Path) -> None:
    """Call this before a file that a circuit names is opened, or even looked for."""
    _used.get([]).append(path)
    if not readable(path):
        raise CircuitError(_refusal.get())


def readable(path: Path) -> bool:
    """The answer does not depend on whether the file is there."""
    return _allowed.get()(path)


@contextmanager
def confined(
    allowed: Callable[[Path], bool], refusal: str = "it uses a file that it may not read"
) -> Iterator[None]:
    """Let the block read only the files that `allowed` accepts. Any other gets the `refusal`."""
    tokens = _allowed.set(allowed), _refusal.set(refusal)
    try:
        yield
    finally:
        _allowed.reset(tokens[0])
        _refusal.reset(tokens[1])


@contextmanager
def files_used() -> Iterator[list[Path]]:
    """Collect the files that the block reads or tries to read, even if it fails."""
    token = _used.set(paths := [])
    try:
        yield paths
    finally:
        _used.reset(token)
        _used.get([]).extend(paths)  # a block around this one has read them too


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


def unused(path: Path, taken: Iterable[FilePath | None] = (), suffix: str = "") -> Path:
    """Return `path` or, if it exists or is `taken`, the same with a number before the `suffix`."""
    others, stem = {os.path.realpath(p) for p in taken if p}, path.name.removesuffix(suffix)
    names = (path.with_name(stem + f"-{n}" * (n > 1) + suffix) for n in count(1))
    return next(p for p in names if not os.path.lexists(p) and os.path.realpath(p) not in others)
