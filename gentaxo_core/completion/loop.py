"""GenTaxo++: generate names, pool them with the other candidates, place, insert, and repeat."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gentaxo_core.completion.candidates import pool
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.records import Assessment, Candidate, Finding, State
from gentaxo_core.hierarchy import Growth, Hierarchy, Position, reachable
from gentaxo_core.names import name_key, variant_key
from gentaxo_core.ragged import Floats
from gentaxo_core.settings.completion import LoopSettings

LOWEST_CUT_OFF = 0.05
RUNNER_UP_PARENTS = 3
EARLY_CONFIDENCE = 0.4
"""Before the last iteration a less confident candidate waits, since its parent may be among the other candidates."""
CARRIED_SHARE = 0.5
"""A name is tried again if its chance of belonging is at least this share of the cut-off."""


@dataclass(frozen=True)
class Steps:
    generate: Callable[[Hierarchy, Sequence[int]], list[Candidate]]
    """New names for the positions under those parents."""
    assess: Callable[[Hierarchy, Sequence[Candidate]], list[Assessment]]
    judge: Callable[[Sequence[Assessment]], Floats]
    """The chance that each name belongs."""
    screen: Callable[[Hierarchy, list[Finding]], list[Finding]] = lambda _, findings: findings
    """Gives a `reason` to each finding that must not go in, however confident."""
    everywhere: bool = False
    """Generate under every concept, even after the first iteration."""


def offer(state: State, given: Sequence[Candidate], lexicon: Lexicon) -> State:
    """Given concepts that the taxonomy has, or once had, are refused at once. One that is proposed already stays so."""
    fresh, refused, seen = [], [], set()
    proposed = {name_key(f.candidate.name) for f in state.inserted if f.candidate.origin != "accepted"}
    given = [candidate for candidate in given if name_key(candidate.name) not in proposed]
    names = {name_key(candidate.name) for candidate in given}
    waiting, earlier = (
        [f for f in group if name_key(f.candidate.name) not in names] for group in (state.waiting, state.refused)
    )
    for candidate in given:
        key = name_key(candidate.name)
        twin = lexicon.exact.get(key)
        identity = (key, candidate.definition if lexicon.repeats_names else "")
        if identity in seen:
            refused.append(Finding(candidate, 0, reason="given more than once"))
        elif twin is not None and not lexicon.repeats_names:
            refused.append(Finding(candidate, 0, resembles=twin, reason="already in the taxonomy"))
        elif twin is None and variant_key(candidate.name) in lexicon.retired:
            refused.append(Finding(candidate, 0, reason="the name of an obsolete term"))
        else:
            fresh.append(candidate)
        seen.add(identity)
    missing = state.expected_missing + len(fresh)
    return replace(
        state, expected_missing=missing, fresh=pool(fresh, state.fresh), waiting=waiting, refused=earlier + refused
    )


def best_cut_off(confidences: Floats, missing: float) -> float:
    """The least confidence that is worth inserting. F1 is highest where the cut-off is half of F1 itself."""
    right = np.cumsum(np.sort(confidences)[::-1])
    return max(LOWEST_CUT_OFF, float(np.max(right / (np.arange(1, len(right) + 1) + missing), initial=0)))


def iterate(start: Hierarchy, lexicon: Lexicon, state: State, steps: Steps, settings: LoopSettings) -> State:
    """One iteration. After the first, names are generated only where the one before changed something."""
    hierarchy, number = state.grown(start), state.iteration + 1
    added = [node for node, finding in enumerate(state.inserted, len(start)) if finding.iteration == state.iteration]
    changed = sorted({*added, *(parent for node in added for parent in hierarchy.parents[node])})
    taken = {variant_key(finding.candidate.name) for finding in state.inserted}
    generated = steps.generate(hierarchy, changed if state.iteration and not steps.everywhere else hierarchy.members)
    generated = [candidate for candidate in generated if variant_key(candidate.name) not in taken]
    accepted = {variant_key(f.candidate.name) for f in state.inserted if f.candidate.origin == "accepted"}
    pooled = pool(state.fresh, [finding.candidate for finding in state.waiting], generated)
    assessments = steps.assess(
        hierarchy, [c for c in pooled if c.origin == "given" or variant_key(c.name) not in accepted]
    )

    stands = [1.0] * len(start) + [finding.belongs for finding in state.inserted]
    findings = [
        Finding(
            assessment.candidate,
            number,
            assessment.position,
            belongs * assessment.parents[0][1] * stands[assessment.position.parents[0]],
            belongs,
            assessment.parents[1 : 1 + RUNNER_UP_PARENTS],
            assessment.documents,
            assessment.quotations,
            lexicon.variants.get(variant_key(assessment.candidate.name)),
            relevance=assessment.relevance,
        )
        for assessment, belongs in zip(assessments, steps.judge(assessments).tolist(), strict=True)
    ]
    before = {(finding.candidate.name, finding.candidate.definition): finding for finding in state.waiting}
    findings = [_settled(f, before.get((f.candidate.name, f.candidate.definition)), len(start)) for f in findings]
    findings = sorted(steps.screen(hierarchy, findings), key=lambda finding: -finding.confidence)
    refused = state.refused + [f for f in findings if f.reason and f.candidate.origin == "given"]
    findings = [finding for finding in findings if not finding.reason]
    cut_off = settings.min_confidence if settings.min_confidence is not None else state.cut_off
    if cut_off is None:
        cut_off = best_cut_off(np.array([finding.confidence for finding in findings]), state.expected_missing)
    for bar in [max(cut_off, EARLY_CONFIDENCE), cut_off] if number < settings.max_iter else [cut_off]:
        inserted, left = _insert(hierarchy, state.inserted, findings, bar, settings.max_proposals)
        if inserted:
            break
    waiting = [finding for finding in left if finding.belongs >= CARRIED_SHARE * cut_off]
    return State(state.expected_missing, [], number, cut_off, [*state.inserted, *inserted], waiting, refused)


def _settled(finding: Finding, before: Finding | None, existing: int) -> Finding:
    """Proposals are doubtful evidence, so a name leaves its earlier parent only to go under one of them."""
    parent = finding.position.parents[0]
    if before is None or parent >= existing or parent == before.position.parents[0]:
        return finding
    return replace(before, iteration=finding.iteration, reason="")


def _insert(
    hierarchy: Hierarchy, earlier: list[Finding], findings: list[Finding], bar: float, most: int | None
) -> tuple[list[Finding], list[Finding]]:
    """The findings that go in, at the positions that they really get, and the others with their reasons."""
    growth, left = Growth(hierarchy), []
    inserted: list[Finding] = []
    proposed = sum(finding.candidate.origin != "accepted" for finding in earlier)
    confidences = dict(enumerate((finding.confidence for finding in earlier), len(hierarchy) - len(earlier)))
    namesakes: dict[str, list[int]] = {}
    for node in hierarchy.members:
        namesakes.setdefault(name_key(hierarchy.names[node]), []).append(node)
    for finding in findings:
        twins = namesakes.setdefault(name_key(finding.candidate.name), [])
        if finding.confidence < bar:
            left.append(replace(finding, reason="confidence below the cut-off"))
        elif most is not None and proposed + len(inserted) >= most:
            left.append(replace(finding, reason="past the most proposals asked for"))
        elif any(_same_branch(growth, twin, finding.position) for twin in twins):
            left.append(replace(finding, reason="already in that part of the taxonomy"))
        else:
            # A doubtful concept is not put over a proposal that is likelier than itself.
            children = tuple(c for c in finding.position.children if confidences.get(c, 0) <= finding.confidence)
            twins.append(len(growth.concepts))
            position = growth.insert(finding.candidate.concept(), Position(finding.position.parents, children))
            inserted.append(replace(finding, position=position))
    return inserted, left


def _same_branch(growth: Growth, twin: int, position: Position) -> bool:
    """Whether a concept of the same name is at or above the position's parents, or anywhere under one of them."""
    above = reachable(position.parents, growth.parents) | set(position.parents)
    return twin in above or not reachable([twin], growth.parents).isdisjoint(position.parents)
