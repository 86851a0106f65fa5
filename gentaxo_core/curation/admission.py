"""Put the accepted concepts into a hierarchy, which may have changed since they were accepted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.curation.later_edits import later_edits
from gentaxo_core.curation.verdicts import Relative, Standing, Subject, Verdict
from gentaxo_core.hierarchy import Growth, Hierarchy, Position, reachable
from gentaxo_core.names import name_key, variant_key
from gentaxo_core.taxonomy import Changes, Concept


@dataclass(frozen=True)
class Admitted:
    verdict: Verdict
    position: Position


class Admission:
    """New concepts are numbered after those of `start`, in the order of `admitted`."""

    def __init__(self, start: Hierarchy, standing: Standing) -> None:
        self.start, self.growth, self._standing = start, Growth(start), standing
        self.admitted: list[Admitted] = []
        self.synonyms: list[tuple[int, Verdict]] = []
        self.present: list[Verdict] = []
        """Those that the taxonomy already follows."""
        self.conflicts: list[str] = []
        self._nodes: dict[Subject, int | None] = {}
        self._lexicon, self._namesakes = Lexicon(start), dict[str, list[int]]()
        for node, name in enumerate(start.names):
            self._namesakes.setdefault(variant_key(name), []).append(node)
        self._free_ids = start.free_ids("accepted")
        self._edited = later_edits(start, self._lexicon, standing)
        for verdict in standing.having("accept"):
            self.node_of(verdict)
        for verdict in standing.having("synonym"):
            self._add_synonym(verdict)

    def node_of(self, verdict: Verdict) -> int | None:
        """The concept that an accepted proposal has become. A proposal's parents are admitted before it."""
        if verdict.subject not in self._nodes:
            self._nodes[verdict.subject] = None  # Two that were each put under the other can't both wait.
            self._nodes[verdict.subject] = self._admit(verdict)
        return self._nodes[verdict.subject]

    def changes(self) -> Changes:
        concepts = self.growth.concepts
        sources = {concepts[node].id: a.verdict.sources for node, a in enumerate(self.admitted, len(self.start))}
        for node, verdict in self.synonyms:
            if node >= len(self.start):
                concepts[node] = replace(concepts[node], synonyms=(*{*concepts[node].synonyms, verdict.name},))
        synonyms = tuple((concepts[node].id, v.name) for node, v in self.synonyms if node < len(self.start))
        return replace(self.growth.hierarchy().changes_from(self.start), synonyms=synonyms, sources=sources)

    def _admit(self, verdict: Verdict) -> int | None:
        if verdict.id in self._edited:
            return self._leave_edited(verdict)
        lost: list[str] = []
        parents = self._lowest(self._find(verdict.parents, lost, upward=True), verdict.parents)
        twins = self._namesakes.get(key := variant_key(verdict.name), [])
        if settled := [twin for twin in twins if not reachable([twin], self.growth.parents).isdisjoint(parents)]:
            self.present.append(verdict)
            return settled[0]
        twin = twins[0] if twins else self._lexicon.variants.get(key)
        if twin is not None and not (self._lexicon.repeats_names or verdict.sense):
            self.conflicts.append(f"{verdict.name}: not added, since the name is now there, as {self._named(twin)}")
            return twin
        if lost or not parents:
            fate = "added under its other parents" if parents else "not added"
            problem = f"its parent {', '.join(lost)} is gone" if lost else "none of its parents stays"
            self.conflicts.append(f"{verdict.name}: {fate}, since {problem}")
            if not parents:
                return None
        lost.clear()
        above = reachable(parents, self.growth.parents) | set(parents)
        children = list(dict.fromkeys(self._find(verdict.children, lost, upward=False)))
        self.conflicts += [f"{verdict.name}: added without its child {name}, which is gone" for name in lost]
        for child in above.intersection(children):
            self.conflicts.append(f"{verdict.name}: added without its child {self._named(child)}, which lies above it")
        position = Position(tuple(parents), tuple(child for child in children if child not in above))
        self._namesakes.setdefault(key, []).append(node := len(self.growth.concepts))
        self.growth.attach(Concept(next(self._free_ids), verdict.name, definition=verdict.definition), position)
        self.admitted.append(Admitted(verdict, position))
        return node

    def _add_synonym(self, verdict: Verdict) -> None:
        assert verdict.synonym_of
        node, holder = self._one(verdict.synonym_of, upward=True), self._lexicon.exact.get(name_key(verdict.name))
        if verdict.id in self._edited:
            self._leave_edited(verdict)
        elif node is None:
            self.conflicts.append(f"{verdict.name}: not made a synonym, since {verdict.synonym_of.name} is not there")
        elif holder == node:
            self.present.append(verdict)
        elif holder is not None:
            self.conflicts.append(f"{verdict.name}: not made a synonym, since it now names {self._named(holder)}")
        else:
            self.synonyms.append((node, verdict))

    def _leave_edited(self, verdict: Verdict) -> int | None:
        fate = "removed or renamed" if (node := self._edited[verdict.id]) is None else f"renamed {self._named(node)}"
        self.conflicts.append(f"{verdict.name}: not added again, since it was applied and then {fate}")
        return node

    def _find(self, relatives: Iterable[Relative], lost: list[str], upward: bool) -> Iterator[int]:
        """A proposal that does not stay gives way to its own relatives."""
        for relative in relatives:
            if (node := self._one(relative, upward)) is not None:
                yield node
            elif relative.id:
                lost.append(f"{relative.name} ({relative.id})")
            else:
                yield from self._find(relative.beyond, lost, upward)

    def _one(self, relative: Relative, upward: bool) -> int | None:
        """By id, unless another concept now has the name. Some formats' ids change when a branch moves."""
        namesakes, node = self._namesakes.get(variant_key(relative.name), []), self.start.numbers.get(relative.id)
        if relative.id:
            return namesakes[0] if len(namesakes) == 1 else node
        verdict = self._standing.on(relative.name)
        if verdict and verdict.decision == "accept":
            return self.node_of(verdict) if upward else self._nodes.get(verdict.subject)
        if verdict and verdict.synonym_of and verdict.synonym_of.id and upward:
            return self._one(verdict.synonym_of, upward)
        return namesakes[0] if len(namesakes) == 1 else None

    def _lowest(self, nodes: Iterable[int], chosen: tuple[Relative, ...]) -> list[int]:
        """Without the stand-ins that another parent implies."""
        nodes, wanted = list(dict.fromkeys(nodes)), {relative.id for relative in chosen}
        implied = reachable(nodes, self.growth.parents)
        return [node for node in nodes if node not in implied or self.growth.concepts[node].id in wanted]

    def _named(self, node: int) -> str:
        return f"{self.growth.concepts[node].name} ({self.growth.concepts[node].id})"
