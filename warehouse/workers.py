"""Where the work on shards runs. By default, in a process on each core."""

from __future__ import annotations

import gc
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from gentaxo_core.errors import GenTaxoError

Item = TypeVar("Item")
Answer = TypeVar("Answer")
FEWEST_BYTES_SPREAD = 4 * 2**20
"""Less than this is done sooner than a process starts. A lone large item goes to one too, to leave ours free."""
MOST_BYTES_IN_THREADS = 256 * 2**20
IDLE_SECONDS = 10


class Load(NamedTuple):
    size: int
    """The bytes that the work reads."""
    is_native: bool = False
    """Whether Arrow and NumPy do nearly all of it. Then threads serve, until it is worth starting processes."""


class Workers(Protocol):
    def map(self, function: Callable[[Item], Answer], items: Sequence[Item], load: Load) -> Iterator[Answer]:
        """The answers in the order of the items."""


@dataclass(frozen=True)
class Cores:
    processes: int | None = None
    hidden: tuple[str, ...] = ()
    """Modules that the work doesn't need, but that Arrow and spaCy would spend seconds importing."""

    def map(self, function: Callable[[Item], Answer], items: Sequence[Item], load: Load) -> Iterator[Answer]:
        if load.size < FEWEST_BYTES_SPREAD * (1 if len(items) > 1 else 4) or self.processes == 1:
            yield from map(function, items)
            return
        import loky  # Unlike the standard pool, it doesn't run the user's script again in each process.

        count = min(self.processes or loky.cpu_count(), len(items))
        if load.is_native and load.size < MOST_BYTES_IN_THREADS:
            with ThreadPoolExecutor(count) as threads:
                yield from in_order((threads.submit(function, item) for item in items), count)
            return
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted)")  # An idle or grown one is replaced.
        pool = loky.get_reusable_executor(count, timeout=IDLE_SECONDS, initializer=_prepare, initargs=(self.hidden,))
        try:
            yield from in_order((pool.submit(function, item) for item in items), 2 * count)
        except BrokenExecutor as error:
            problem = "a worker process was killed, perhaps for lack of memory; try a lower workers.processes"
            raise GenTaxoError(problem) from error
        except Exception, KeyboardInterrupt:
            pool.shutdown(kill_workers=True)
            raise


def in_order(futures: Iterable[Any], ahead: int) -> Iterator[Any]:
    """Their results. Only so many are started ahead, so that answers don't pile up in memory."""
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class _Hiding:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.modules:
            raise ModuleNotFoundError(name=name)


def hide(modules: tuple[str, ...]) -> None:
    """From now on, this process takes them not to be installed."""
    sys.meta_path.insert(0, _Hiding(modules))


def _prepare(hidden: tuple[str, ...]) -> None:
    gc.set_threshold(200_000)  # Records are many, and hold no cycles.
    hide(hidden)
