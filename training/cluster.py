"""Train on many machines, through Dask."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ..logic import CircuitError

_PATIENCE = 4  # seconds to wait for the scheduler, and then for a first worker


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """Yield an executor for the workers of the Dask scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise CircuitError('--scheduler needs Dask; run pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise CircuitError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from None
    with client:
        yield client.get_executor(pure=False)
