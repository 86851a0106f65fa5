"""Run a command, and measure its time and the memory of all its processes."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

GENTAXO = str(Path(sys.executable).with_name("gentaxo"))


def measure(command: Sequence[object], home: Path) -> dict[str, float]:
    started, peak = time.monotonic(), 0
    process = psutil.Popen(list(map(str, command)), env=os.environ | {"GENTAXO_HOME": str(home)}, stdout=sys.stderr)
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.25):
                raise subprocess.CalledProcessError(status, process.args)
            return {"seconds": round(time.monotonic() - started, 1), "peak_mib": peak >> 20}
