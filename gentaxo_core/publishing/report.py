"""`report.html`: one page that needs no other file and no network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from gentaxo_core.publishing.proposals import Proposal

MOST_SHOWN = 2000


def write_report(path: Path, proposals: Sequence[Proposal], summary: Mapping[str, str], notes: Sequence[str]) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("report.html").render(
        proposals=proposals[:MOST_SHOWN],
        total=len(proposals),
        origins=Counter(proposal.finding.candidate.origin for proposal in proposals),
        expected=sum(proposal.finding.confidence for proposal in proposals),
        summary=summary,
        notes=notes,
    )
    path.write_text(page, encoding="utf-8")
