"""The stages that learn to derive, rank and spell names, and what answers `gentaxo name`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.survey import Survey
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.ragged import Floats
from tasks.stage import Workspace, stage
from tasks.stages.completing import load_lexicon, load_phrases
from tasks.stages.reading import load_hierarchy
from tasks.stages.training import HeldOut, concept_vectors
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.naming.decoding import Named
    from gentaxo_core.naming.options import Options
    from gentaxo_core.naming.stock import Stock

RANKER = "ranker.json"


@dataclass(frozen=True)
class Naming:
    held_out: HeldOut
    generator: Result
    vectors: Result
    device: str
    abstractor: Result | None = None

    def decoded(self, hierarchy: Hierarchy, positions: Sequence[Position]) -> list[Named]:
        return self._decoded(hierarchy, positions, *self._habits(hierarchy))

    def _habits(self, hierarchy: Hierarchy) -> tuple[Lexicon, Conventions]:
        return load_lexicon(self.held_out, hierarchy), Conventions(hierarchy.member_names)

    def _decoded(
        self, hierarchy: Hierarchy, positions: Sequence[Position], lexicon: Lexicon, conventions: Conventions
    ) -> list[Named]:
        from gentaxo_core.models.generator import Generator
        from gentaxo_core.naming.decoding import decode_names

        generator = Generator.load(self.generator.folder, self.device)
        vectors = concept_vectors(self.held_out.taxonomy, self.vectors, with_definitions=False)
        return decode_names(generator, hierarchy, vectors, positions, lexicon, conventions)

    def _abstracted(
        self, hierarchy: Hierarchy, positions: Sequence[Position], lexicon: Lexicon, conventions: Conventions
    ) -> list[Named]:
        from gentaxo_core.models.abstractor import Abstractor
        from gentaxo_core.naming.decoding import new_names

        inner, written = [position for position in positions if position.children], {}
        if inner and self.abstractor:
            abstractor = Abstractor.load(self.abstractor.folder, self.device)
            written = dict(zip(inner, abstractor.write(hierarchy, inner), strict=True))
        return [new_names(written.get(position, []), lexicon, conventions) for position in positions]

    def options(self, hierarchy: Hierarchy, stock: Stock, ranked: Result | None, crafted: Result) -> Options:
        from gentaxo_core.naming.crafting import Craft
        from gentaxo_core.naming.options import Options
        from gentaxo_core.vectors import Vectors

        vectors, craft = Vectors.load(self.vectors.folder, self.device), Craft.load(crafted.folder)
        return Options(hierarchy, *self._habits(hierarchy), stock, load_phrases(ranked), vectors, craft)

    def offered(self, options: Options, positions: Sequence[Position]) -> Iterator[tuple[list[str], Floats]]:
        asked = options.hierarchy, positions, options.lexicon, options.conventions
        return options(positions, self._decoded(*asked), self._abstracted(*asked))

    def names(
        self, positions: Sequence[Position], top: int | None, namer: Result | None, ranked: Result | None
    ) -> list[Named]:
        """Each position's names with their chances, best first. Without a `namer`, the decoder's alone."""
        from gentaxo_core.naming.decoding import merge_spellings
        from gentaxo_core.naming.ranking import rank_names
        from gentaxo_core.naming.stock import Stock
        from gentaxo_core.scorer import Scorer

        hierarchy = load_hierarchy(self.held_out.taxonomy)
        if namer is None:
            return [merge_spellings(named)[:top] for named in self.decoded(hierarchy, positions)]
        options, ranker = (
            self.options(hierarchy, Stock.load(namer.folder), ranked, namer),
            Scorer.load(namer.folder / RANKER),
        )
        return options.spelt(positions, rank_names(ranker, self.offered(options, positions), top))


@stage(version=1)
def learn_craft(work: Workspace, held_out: HeldOut, phrases: Result | None) -> Outcome:
    """Without the first fold, on which the ranker learns how far to trust it."""
    from gentaxo_core.naming.crafting import Craft

    Craft.learn(held_out.folds[0].reduced, load_phrases(phrases), held_out.seed).save(work.folder)
    return Outcome()


@stage(version=6, shown=(RANKER,))
def train_namer(
    work: Workspace,
    naming: Naming,
    crafted: Result,
    rehearsed: Result,
    ranked: Result | None,
    rehearsal: Result,
    real: Result,
) -> Outcome:
    """The ranker learns from the `rehearsal`'s survey and its `ranked` phrases, and will offer the `real` one."""
    from gentaxo_core.completion.judge import Judge
    from gentaxo_core.naming.ranking import held_names, train_ranker
    from gentaxo_core.naming.stock import Stock
    from gentaxo_core.vectors import Vectors, name_text

    def stock_of(survey: Result) -> Stock:
        assessments = Survey.load(survey.folder).assessments
        vectors = Vectors.load(survey.folder)([name_text(a.candidate.concept()) for a in assessments])
        return Stock.of(assessments, Judge.load(rehearsed.folder).scores(assessments), vectors)

    truths = held_names(fold := naming.held_out.folds[0])
    options = naming.options(fold.reduced, stock_of(rehearsal), ranked, crafted)
    ranker, figures = train_ranker(naming.offered(options, list(truths)), truths.values(), naming.held_out.seed)
    options.craft.save(work.folder)
    ranker.save(work.folder / RANKER)
    stock_of(real).save(work.folder)
    return Outcome(figures={f"validation_{name}": value for name, value in figures.items()})
