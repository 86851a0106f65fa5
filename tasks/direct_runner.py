"""Run a stage here and now, telling the user about it."""

from __future__ import annotations

from dataclasses import dataclass

from gentaxo_core.progress import console
from tasks.stage import Call
from warehouse.store import Result, Store


@dataclass(frozen=True)
class DirectRunner:
    store: Store

    def __call__(self, call: Call) -> Result:
        result = self.store.find(call.kind, call.key)
        if result is None:
            result = call.run(self.store)
            console.print(f"{call.title}: {result.seconds:.1f} s")
        return result
