"""The Dask cluster behind --scheduler."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client, or None without an address. A failure of the cluster itself becomes a ConnectionError."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask; install it with `pip install distributed`") from None
    if not address.strip():
        raise ValueError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with _without_logs(), client:
        try:
            yield client
        except Exception as error:
            if client.status != "running":
                failure = ConnectionError(f"lost the Dask scheduler at {address}")
            elif isinstance(error, KilledWorker | ImportError):
                failure = ConnectionError(f"the cluster could not play the matches: {error}")
            else:
                raise
            failure.__notes__ = getattr(error, "__notes__", [])
            raise failure from None


@contextlib.contextmanager
def _without_logs() -> Iterator[None]:
    """A client that loses its scheduler logs several tracebacks, which would bury our one message."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
