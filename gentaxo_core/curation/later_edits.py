"""What a curator has renamed or removed by hand after applying it. Such edits overrule the verdicts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.curation.verdicts import Relative, Standing, Verdict
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import variant_key


def later_edits(hierarchy: Hierarchy, lexicon: Lexicon, standing: Standing) -> dict[str, int | None]:
    """For the id of each such verdict, the concept that it has become, if that can be told.

    A name may also be absent because the file is an older one. So it counts as edited only if the file has most of
    what was first applied together with it.
    """
    batches = defaultdict(list)
    for verdict in standing:
        if verdict.applications:
            batches[verdict.applications[0].batch].append(verdict)
    applied = {
        variant_key(verdict.proposed): {application.concept_id for application in verdict.applications}
        for verdict in standing
    }
    accepted = {variant_key(verdict.name) for verdict in standing.having("accept")}

    def ids_of(relatives: Iterable[Relative]) -> set[str]:
        return {key for r in relatives for key in (r.id, *applied.get(variant_key(r.name), ()), *ids_of(r.beyond))}

    def renamed(verdict: Verdict) -> int | None:
        """Its id may have gone to another concept, so the place must agree too."""
        for application in verdict.applications:
            node = hierarchy.numbers.get(application.concept_id)
            if node is None or variant_key(hierarchy.names[node]) in accepted:
                continue
            if ids_of(verdict.parents) & {hierarchy.concepts[parent].id for parent in hierarchy.parents[node]}:
                return node
        return None

    edits: dict[str, int | None] = {}
    for batch in batches.values():
        absent = {v.id: renamed(v) for v in batch if variant_key(v.name) not in lexicon.variants}
        if 2 * list(absent.values()).count(None) < len(batch):
            edits |= absent
    return edits
