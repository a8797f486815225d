"""Put things after the things that they need."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from ..logic import CircuitError

T = TypeVar("T", bound=Hashable)


def needed_first(items: Iterable[T], needs: Callable[[T], Iterable[T]], loop: str) -> Iterator[T]:
    """Yield items, each after all that it needs, and otherwise in the order given.

    A loop raises the message `loop`, with its members in place of `{}`. Unlike networkx's sorts,
    this keeps an author's order and discovers the graph as it goes, which files that use other
    files require.
    """
    done: set[T] = set()
    for item in items:
        if item in done:
            continue
        path = {item: iter(needs(item))}  # a stack: each entry waits for the next
        while path:
            current = next(reversed(path))
            for needed in path[current]:
                if needed in path:
                    members = list(path)[list(path).index(needed) :]
                    names = [str(member) for member in (needed, *reversed(members))]
                    shown = names if len(names) <= 40 else [*names[:20], "...", *names[-20:]]
                    raise CircuitError(loop.format(" -> ".join(shown)))
                if needed not in done:
                    path[needed] = iter(needs(needed))
                    break
            else:
                path.popitem()
                done.add(current)
                yield current
