"""The smallest sum of products: fewest terms, and then fewest literals."""

import numpy as np
from numpy.typing import NDArray

from .covers import Flat, as_cubes, irredundant, width_of

WIDEST = 16  # inputs: the table of all cubes has 3^16 entries
_MOST_ENTRIES = 2**22  # of the chart that says which prime has which row
_SHORT_AXES = 4  # NumPy is slow along the last, so there only the cubes still left are tried


def minimal(on: Flat, off: Flat, seconds: float) -> tuple[list[str], bool]:
    """Cover `on` and none of `off`. Also say whether that is proved minimal within `seconds`.

    Some minimal cover has only primes (Quine), so it remains to choose among those.
    """
    width, primes = width_of(on), _primes(~off)
    sizes = (primes != 2).sum(axis=1)
    if (2 ** (width - sizes)).sum() > _MOST_ENTRIES:
        return list(irredundant(on, off)), False
    owners, rows = _chart(primes)
    owners, rows = owners[on[rows]], rows[on[rows]]
    chosen = np.unique(owners[np.bincount(rows)[rows] == 1])  # each alone has some row
    left = ~np.isin(rows, rows[np.isin(owners, chosen)])
    proved = True
    if left.any():
        more, proved = _cheapest(owners[left], rows[left], sizes, seconds)
        if more is None:
            return list(irredundant(on, off)), False
        chosen = np.append(chosen, more)
    cubes = as_cubes(np.frombuffer(b"01-", np.uint8)[primes[chosen]])
    return (cubes if proved else min(cubes, list(irredundant(on, off)), key=len)), proved


def _primes(allowed: Flat) -> NDArray[np.intp]:
    """Return the largest cubes of allowed rows, in shape (cubes, inputs), with 2 for "either"."""
    width, fits = width_of(allowed), allowed
    for axis in reversed(range(width)):
        halves = fits.reshape(2**axis, 2, -1)
        fits = np.concatenate([halves, halves[:, :1] & halves[:, 1:]], axis=1).ravel()
    prime = fits.copy()
    for axis in range(width - (last := min(width, _SHORT_AXES))):
        prime.reshape(3**axis, 3, -1)[:, :2] &= ~fits.reshape(3**axis, 3, -1)[:, 2:]
    found = np.flatnonzero(prime)
    for stride in 3 ** np.arange(last):
        wider = found + (2 - found // stride % 3) * stride
        found = found[(wider == found) | ~fits[wider]]
    return found[:, None] // 3 ** np.arange(width)[::-1] % 3


def _chart(cubes: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each cube's number with each of its rows."""
    owners, rows = np.arange(len(cubes)), np.zeros(len(cubes), np.intp)
    for column in cubes.T:
        either = column[owners] == 2
        rows = np.append(2 * rows + column[owners] % 2, 2 * rows[either] + 1)
        owners = np.append(owners, owners[either])
    return owners, rows


def _cheapest(
    owners: NDArray[np.intp], rows: NDArray[np.intp], sizes: NDArray[np.intp], seconds: float
) -> tuple[NDArray[np.intp] | None, bool]:
    """Choose primes that have all these rows, by integer programming."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csc_array

    if seconds <= 0:
        return None, False
    primes, columns = np.unique(owners, return_inverse=True)
    lines = np.unique(rows, return_inverse=True)[1]
    chart = csc_array((np.ones(len(lines)), (lines.astype(np.int32), columns.astype(np.int32))))
    extra = sizes[primes] - sizes[primes].min()
    term = 1 + extra.max() * min(len(primes), lines.max() + 1)  # outweighs all the literals
    result = milp(
        term + extra,
        constraints=LinearConstraint(chart, lb=1),
        integrality=np.ones(len(primes)),
        bounds=Bounds(0, 1),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    return (None if result.x is None else primes[result.x > 0.5]), result.status == 0
