"""The two plots of a backtest."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gentaxo_core.backtest import reliability
from gentaxo_core.ragged import Flags, Floats


def write_plots(folder: Path, confidences: Floats, right: Flags) -> None:
    """`confidences` are highest first."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes, read = figure.subplots(), np.arange(1, len(right) + 1)
    axes.plot(read, np.cumsum(right) / read, label="measured")
    axes.plot(read, np.cumsum(confidences) / read, "--", label="promised by confidence")
    axes.set(xlabel="Proposals read, from the top", ylabel="Precision", ylim=(0, 1.02))
    axes.legend()
    figure.savefig(folder / "precision.png")

    figure = Figure(figsize=(4.5, 4.5), layout="constrained")
    axes, (promised, kept, counts) = figure.subplots(), reliability(confidences, right)
    axes.plot([0, 1], [0, 1], "--", color="grey")
    axes.plot(promised, kept, "o-")
    for point, count in zip(zip(promised, kept, strict=True), counts, strict=True):
        axes.annotate(f"{count:,.0f}", point, xytext=(4, -12), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Confidence", ylabel="Share right", title="Reliability, with the proposals in each tenth")
    figure.savefig(folder / "reliability.png")
