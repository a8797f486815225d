"""Put things after the things that they need."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from ..logic import CircuitError

T = TypeVar("T", bound=Hashable)


def needed_first(
    items: Iterable[T],
    needs: Callable[[T], Iterable[T]],
    loop: str,
    place: Callable[[T], str] = lambda item: "",
) -> list[T]:
    """Return items, each after all that it needs, and otherwise in the order given.

    A loop raises the message `loop`, with its members for `{}`, after the `place` of one. Unlike
    networkx's sorts, this keeps an author's order and discovers the graph as it goes, which files
    that use other files require.
    """
    done: dict[T, None] = {}
    path: dict[T, None] = {}  # each waits for the next
    pending: list[tuple[T, bool]] = [(item, False) for item in reversed(list(items))]
    while pending:
        item, ready = pending.pop()
        if ready:
            done[item] = path.pop(item)
        elif item in path:
            members = list(path)
            names = [str(member) for member in (item, *reversed(members[members.index(item) :]))]
            shown = names if len(names) <= 40 else [*names[:20], "...", *names[-20:]]
            raise CircuitError(
                ": ".join(filter(None, [place(item), loop.format(" -> ".join(shown))]))
            )
        elif item not in done:
            if missing := [(other, False) for other in needs(item) if other not in done]:
                path[item] = None
                pending += (item, True), *reversed(missing)
            else:
                done[item] = None
    return list(done)
