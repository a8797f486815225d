"""How thetagate tells its user about a mistake, or about something worth knowing."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

notices = logging.getLogger("thetagate")

spelling = ContextVar[Callable[[str, str], str]](
    "spelling", default=lambda keyword, value: f"`{keyword}={value}`" if value else f"`{keyword}`"
)

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class CircuitError(ValueError):
    """A mistake in what the user gave. Any other exception is a fault in thetagate."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, such as a file name, in front of any mistake found in the block."""
    try:
        yield
    except CircuitError as error:
        raise CircuitError(f"{place}: {error}" if place else error) from None


def notices_about(place: str) -> AbstractContextManager[None]:
    """Likewise for notices."""
    return notices_reworded(lambda notice: f"{printable(place)}: {notice}")


@contextmanager
def notices_reworded(reword: Callable[[str], str | None]) -> Iterator[None]:
    """Change each notice that this thread gives in the block, or drop it if `reword` gives None."""
    thread = threading.get_ident()

    def kept(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            record.msg, record.args = reword(record.getMessage()), ()
        return record.msg is not None

    notices.addFilter(kept)
    try:
        yield
    finally:
        notices.removeFilter(kept)


def option(keyword: str, value: object = "") -> str:
    """Name an option in a message. The command line has its own `spelling` of each."""
    return spelling.get()(keyword, str(value))


def suggest(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """Return the end of a message: the known name nearest to `name`, else some known names."""
    from difflib import get_close_matches

    known = list(known)  # of a great many, or of long ones, compare only the first part
    by_lower_case = {candidate[:80].lower(): candidate for candidate in reversed(known[:20_000])}
    if nearest := get_close_matches(name[:80].lower(), by_lower_case, n=1, cutoff=0.5):
        return f"did you mean {by_lower_case[nearest[0]]!r}?"
    return otherwise or (f"choose from {listing(known)}" if known else "there are none")


def listing(names: Iterable[str], most: int = 12, between: str = ", ") -> str:
    """Join names with commas, cutting a long list short."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(names[:most]) + rest


def printable(text: str) -> str:
    """Blank out line breaks, and anything else that a terminal would act on."""
    return CONTROL_CHARACTER.sub(" ", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("tch") else "s")
