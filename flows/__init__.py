"""Flows, the Python interface and the `gentaxo` command line."""

import gc
import os
import sys

# These libraries read their switches when they are imported, so the switches are set before any of them is.
os.environ.update(
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
)
# Idle OpenBLAS threads would otherwise spin, and take the cores from torch and LightGBM.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")


def tune_own_process() -> None:
    """For a process that runs nothing but GenTaxo."""
    gc.set_threshold(200_000)  # Importing torch and transformers makes millions of objects that stay.
    # Nothing here compiles kernels. Triton takes time to import, and at exit reports frozen objects as leaks.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
