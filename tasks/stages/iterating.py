"""One iteration of the GenTaxo++ loop, within what the curator has decided and asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from gentaxo_core.completion.nonsense import Nonsense
from gentaxo_core.completion.records import Assessment, Candidate, State
from gentaxo_core.completion.screening import LEAST_SCORED, Screen
from gentaxo_core.completion.survey import Survey
from gentaxo_core.curation.revision import revised
from gentaxo_core.curation.verdicts import Standing, Verdict
from gentaxo_core.hierarchy import Hierarchy, reachable
from gentaxo_core.relevance.core import find_domain
from gentaxo_core.settings.completion import LoopSettings
from tasks.stage import Workspace, stage
from tasks.stages.completing import OUTLOOK, STATE, Generating, load_lexicon, load_phrases, load_state
from tasks.stages.placing import Placing, load_descriptions
from tasks.stages.reading import load_given, load_hierarchy
from tasks.stages.relevance import load_relevance, with_relevance
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.vectors import Vectors

VERDICTS = TypeAdapter(list[Verdict])


@dataclass(frozen=True)
class Judging:
    """What tells whether a name belongs."""

    rehearsed: Result
    estimated: Result
    ranked: Result | None
    relevance: Result | None


@dataclass(frozen=True)
class Focus:
    """The part of the taxonomy that proposals are wanted for."""

    domain: str | None = None
    relevance: Result | None = None
    least_relevance: float = 0.0

    def screen(self, start: Hierarchy, standing: Standing, nonsense: Nonsense, vectors: Vectors) -> Screen:
        domain = find_domain(start, self.domain) if self.domain else None
        return Screen(standing, nonsense, domain, load_relevance(self.relevance, vectors), self.least_relevance)


@stage(version=1)
def read_verdicts(work: Workspace, verdicts: list[Verdict]) -> Outcome:
    (work.folder / "verdicts.json").write_bytes(VERDICTS.dump_json(verdicts))
    counts = Counter(verdict.decision for verdict in verdicts)
    return Outcome(figures={f"verdicts_{decision}": count for decision, count in counts.items()})


@stage(version=4)
def iteration(
    work: Workspace,
    placing: Placing,
    generating: Generating,
    judging: Judging,
    focus: Focus,
    survey: Result,
    previous: Result | None,
    given: Result | None,
    verdicts: Result | None,
    begins: bool,
    everywhere: bool,
    settings: LoopSettings,
) -> Outcome:
    """The iteration that `begins` a run takes in its `given` concepts, and revises the state by the verdicts."""
    from gentaxo_core.completion import loop
    from gentaxo_core.completion.judge import Judge

    start, known = load_hierarchy(placing.held_out.taxonomy), load_descriptions(placing.described)
    lexicon, assessor = load_lexicon(placing.held_out, start), placing.assessor(work.store, previous or survey)
    assessor = replace(assessor, phrases=load_phrases(judging.ranked), places=generating.settings.extraction)
    outlook = OUTLOOK.validate_json((judging.estimated.folder / "outlook.json").read_bytes())
    judge, vectors = partial(Judge.load(judging.rehearsed.folder), outlook=outlook), assessor.describer.vectors
    standing = Standing(VERDICTS.validate_json((verdicts.folder / "verdicts.json").read_bytes()) if verdicts else [])
    nonsense = Nonsense(start, assessor.phrases.restating_keys(lexicon) if assessor.phrases else ())
    screen, relevance = focus.screen(start, standing, nonsense, vectors), load_relevance(judging.relevance, vectors)
    surveyed = Survey.load(survey.folder) if everywhere or not previous else Survey([], [], [])

    state = (
        load_state(previous) if previous else State(outlook.expected * _share(start, screen.domain), surveyed.extracted)
    )
    conflicts: list[str] = []
    if begins:
        state, conflicts = revised(start, state, standing) if verdicts else (state, [])
        offered = [Candidate(concept.name, "given", concept.definition) for concept in load_given(given)]
        state = _valid(loop.offer(state, offered, lexicon), generating.settings.tau)
    if state.inserted:
        known += assessor.describe([finding.candidate.concept() for finding in state.inserted])
    ready = [] if previous else surveyed.assessments
    if ready and state.inserted:  # An accepted concept may be the parent of any name that has a chance.
        ready = list(compress(ready, judge(with_relevance(ready, relevance)) < LEAST_SCORED))

    def generate(hierarchy: Hierarchy, parents: Sequence[int]) -> list[Candidate]:
        if not previous:
            return surveyed.generated
        tried = {candidate.name for candidate in surveyed.generated}
        return [c for c in generating.candidates(hierarchy, known, lexicon, parents) if c.name not in tried]

    def assess(hierarchy: Hierarchy, candidates: Sequence[Candidate]) -> list[Assessment]:
        afresh = partial(assessor.assess, hierarchy, known)
        return with_relevance(replace(surveyed, assessments=ready).assess(candidates, afresh), relevance)

    state = loop.iterate(start, lexicon, state, loop.Steps(generate, assess, judge, screen, everywhere), settings)
    (work.folder / "state.json").write_bytes(STATE.dump_json(state))
    vectors.save(work.folder)
    added = [finding for finding in state.inserted if finding.iteration == state.iteration]
    origins = Counter(finding.candidate.origin for finding in added)
    figures = {"inserted": len(added), "expected_right": sum(finding.confidence for finding in added)}
    figures |= {"number": state.iteration, "cut_off": state.cut_off or 0, "expected_missing": state.expected_missing}
    notes = [f"A verdict conflicts with the taxonomy. {conflict}" for conflict in conflicts]
    return Outcome(figures=figures | {f"inserted_{origin}": count for origin, count in origins.items()}, notes=notes)


def _share(hierarchy: Hierarchy, domain: int | None) -> float:
    return 1.0 if domain is None else (1 + len(reachable([domain], hierarchy.children))) / len(hierarchy)


def _valid(state: State, tau: float) -> State:
    """Without the waiting names that only a position of less validity gave."""

    def stays(c: Candidate) -> bool:
        return c.origin != "generated" or bool(c.analogy) or not c.generation or c.generation.validity >= tau

    return replace(state, waiting=[finding for finding in state.waiting if stays(finding.candidate)])
