"""Train on many machines, through Dask."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from ..base import CircuitError
from ..base.errors import listing, notices, option

_PATIENCE = 4  # seconds to wait for the scheduler, and then for a first worker
_BETWEEN_COUNTS = 1  # seconds, of the workers


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """Yield an executor for the workers of the Dask scheduler at `address`."""
    try:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise CircuitError(
            f"{option('scheduler')} needs Dask; run pip install distributed"
        ) from None
    with _connect(address) as client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise CircuitError(
                f"the scheduler at {address} has no workers; start one with: dask worker {address}"
            ) from None
        _check_installed(client)
        executor = client.get_executor(pure=False)
        executor._max_workers = max(1, sum(client.nthreads().values()))  # as Python's pools say it
        done = Event()
        Thread(target=_watch, args=(client, address, done), daemon=True).start()
        try:
            yield executor
        except KilledWorker:
            raise CircuitError(
                f"workers of {address} kept dying on the same runs; see their logs, and check "
                "that they have enough memory"
            ) from None
        except (CancelledError, ClosedClientError):
            raise CircuitError(f"lost the scheduler at {address}; start it and try again") from None
        finally:
            done.set()


def _watch(client: Any, address: str, done: Event) -> None:
    """Dask holds a job until a worker comes, which without a word would look like a hang."""
    waiting = False
    with suppress(Exception):  # the job itself reports a lost scheduler
        while not done.wait(_BETWEEN_COUNTS):
            if (not client.nthreads()) == waiting or done.is_set():
                continue
            if waiting := not waiting:
                notices.info(
                    f"Waiting for a worker: the scheduler at {address} has lost its last. Start "
                    f"one with `dask worker {address}`, or press Ctrl-C for the finished runs."
                )
            else:
                notices.info("A worker has joined, so training goes on.")


def _connect(address: str) -> Any:
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    class Connection(Client):
        def __del__(self) -> None:
            """Dask's own hangs at exit if the client never connected. `cluster` closes the rest."""

    example = "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
    try:
        if 0 < get_address_host_port(address)[1] < 2**16:  # with none, Dask starts a cluster
            return Connection(address, timeout=_PATIENCE, set_as_default=False)
    except OSError:
        raise CircuitError(f"no Dask scheduler answers at {address}; {example}") from None
    except (ValueError, TypeError, RuntimeError):
        pass
    raise CircuitError(f"{address!r} is no address that Dask can use; {example}")


def _check_installed(client: Any) -> None:
    """The scheduler needs thetagate as well as the workers, since it unpacks their tasks."""

    def installed() -> str | None:  # nested, so that it is sent whole and not as a name to import
        from importlib import metadata, util

        if util.find_spec("thetagate") is None:
            return None
        return next((found.version for found in metadata.distributions(name="thetagate")), "")

    versions = {f"worker {name}": version for name, version in client.run(installed).items()}
    versions["the scheduler"] = client.run_on_scheduler(installed)
    if missing := [name for name, version in versions.items() if version is None]:
        raise CircuitError(f"thetagate is missing on {listing(missing)}; install it there")
    ours = installed()
    if others := [f"{name} has {v}" for name, v in versions.items() if v and ours and v != ours]:
        raise CircuitError(f"this is thetagate {ours}, but {listing(others)}; install the same")
