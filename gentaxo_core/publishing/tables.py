"""`proposals.tsv` and `runners-up.tsv`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from gentaxo_core.formats.tables import join_list, write_table
from gentaxo_core.publishing.proposals import Proposal

COLUMNS = [
    *("name", "parents", "children", "confidence", "origin", "iteration", "parent_names", "child_names"),
    *("definition", "documents", "evidence", "nearest_siblings", "other_parents", "resembles"),
]


def write_proposals(
    folder: Path, proposals: Sequence[Proposal], runners_up: Sequence[Proposal], final_ids: Mapping[str, str]
) -> None:
    """`final_ids` are the proposals' ids in the completed taxonomy."""
    rows = ([proposal.id, *_cells(proposal), final_ids[proposal.id], _relevance(proposal)] for proposal in proposals)
    write_table(folder / "proposals.tsv", ["id", *COLUMNS, "completed_id", "relevance"], rows)
    rows = ([*_cells(proposal), proposal.finding.reason, _relevance(proposal)] for proposal in runners_up)
    write_table(folder / "runners-up.tsv", [*COLUMNS, "reason", "relevance"], rows)


def _relevance(proposal: Proposal) -> str:
    return "" if proposal.finding.relevance is None else f"{proposal.finding.relevance:.4f}"


def _cells(proposal: Proposal) -> list[str]:
    finding, twin = proposal.finding, proposal.resembles
    return [
        finding.candidate.name,
        join_list(parent.id for parent in proposal.parents),
        join_list(child.id for child in proposal.children),
        f"{finding.confidence:.4f}",
        finding.candidate.origin,
        str(finding.iteration),
        join_list(parent.name for parent in proposal.parents),
        join_list(child.name for child in proposal.children),
        finding.candidate.definition,
        str(finding.documents),
        join_list(map(str, finding.quotations)),
        join_list(sibling.name for sibling in proposal.siblings),
        join_list(f"[{parent.id}] {parent.name} ({chance:.2f})" for parent, chance in proposal.other_parents),
        f"[{twin.id}] {twin.name}" if twin else "",
    ]
