"""The loop's state, brought in line with the verdicts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gentaxo_core.completion.records import Candidate, Finding, State
from gentaxo_core.curation.admission import Admission
from gentaxo_core.curation.verdicts import Standing
from gentaxo_core.hierarchy import Hierarchy, Links, Position


def revised(start: Hierarchy, state: State, standing: Standing) -> tuple[State, list[str]]:
    """Accepted concepts go in first, as sure ones. Undecided proposals follow, and close the gaps of the others.

    Also gives the conflicts between the verdicts and the taxonomy.
    """
    admission, before = Admission(start, standing), state.grown(start)
    growth, refused = admission.growth, list(state.refused)
    inserted = [
        Finding(Candidate(a.verdict.name, "accepted", a.verdict.definition), state.iteration, a.position, 1.0, 1.0)
        for a in admission.admitted
    ]
    moved = {node: node for node in range(len(start))}
    accepted = {finding.candidate.name: node for node, finding in enumerate(inserted, len(start))}
    earlier, undecided = dict(enumerate(state.inserted, len(start))), []
    for node in filter(earlier.__contains__, before.top_down):
        finding, verdict = earlier[node], standing.on(earlier[node].candidate.name, earlier[node].candidate.definition)
        if finding.candidate.origin == "accepted":
            moved |= {node: accepted[finding.candidate.name]} if finding.candidate.name in accepted else {}
        elif verdict and verdict.decision == "accept":
            moved |= {} if (place := admission.node_of(verdict)) is None else {node: place}
        elif not (objection := standing.objection(finding.candidate, finding.documents)):
            undecided.append(node)
        elif finding.candidate.origin == "given":
            refused.append(Finding(finding.candidate, finding.iteration, reason=objection))

    def nearest(nodes: Sequence[int], links: Links) -> Iterator[int]:
        for node in nodes:
            yield from [moved[node]] if node in moved else nearest(links[node], links)

    def renumbered(finding: Finding, position: Position) -> Finding:
        parents, children = nearest(position.parents, before.parents), nearest(position.children, before.children)
        others = [(moved[node], chance) for node, chance in finding.other_parents if node in moved]
        return replace(finding, position=Position((*parents,), (*children,)), other_parents=others)

    for node in undecided:
        finding = renumbered(earlier[node], Position(before.parents[node], (*before.children[node],)))
        moved[node] = len(growth.concepts)
        inserted.append(replace(finding, position=growth.insert(finding.candidate.concept(), finding.position)))
    waiting = [renumbered(finding, finding.position) for finding in state.waiting]
    refused = [renumbered(finding, finding.position) for finding in refused]
    return replace(state, inserted=inserted, waiting=waiting, refused=refused), admission.conflicts
