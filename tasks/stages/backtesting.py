"""The stages that a backtest puts before and after a refresh."""

from __future__ import annotations

import json
from itertools import compress

from pydantic import TypeAdapter

from gentaxo_core import backtest
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats.tables import write_table
from gentaxo_core.settings.completion import BacktestSettings
from tasks.stage import Workspace, stage
from tasks.stages.completing import load_state
from tasks.stages.naming import Naming
from tasks.stages.placing import Placing
from tasks.stages.reading import CorpusText, load_hierarchy, load_taxonomy, save_given, save_taxonomy
from tasks.stages.training import HeldOut
from warehouse.mentions import find_verbatim
from warehouse.store import Outcome, Result

MISSING = TypeAdapter(list[backtest.Missing])
RANKED_PAIRS = 50
COMPARED = ("proposals", "precision", "recall", "f1", "name_hit1", "name_hit10", "epochs")


def _load_missing(split: Result) -> list[backtest.Missing]:
    return MISSING.validate_json((split.folder / "missing.json").read_bytes())


@stage(version=1)
def split_taxonomy(work: Workspace, taxonomy: Result, later: Result | None, share: float, seed: int) -> Outcome:
    """The result stands in for the taxonomy in every later stage."""
    if later:
        existing, missing = load_taxonomy(taxonomy), backtest.added_by(load_hierarchy(later), load_hierarchy(taxonomy))
    else:
        existing, missing = backtest.hold_out(load_hierarchy(taxonomy), share, seed)
    if not missing:
        raise GenTaxoError("the later release adds no concept under those of the earlier one; are their ids the same?")
    (work.folder / "missing.json").write_bytes(MISSING.dump_json(missing))
    return Outcome(figures=save_taxonomy(existing, work.folder) | {"missing": len(missing)})


@stage(version=1)
def offer_names(work: Workspace, split: Result, text: CorpusText | None, settings: BacktestSettings) -> Outcome:
    concepts = [truth.concept for truth in _load_missing(split)] if settings.offer != "nothing" else []
    if settings.offer == "found" and text:
        concepts = list(compress(concepts, find_verbatim(text.open(work.store), concepts)))
    return save_given(concepts, work.folder)


@stage(version=1, shown=("*",))
def score_backtest(work: Workspace, placing: Placing, last_iteration: Result) -> Outcome:
    from gentaxo_core.publishing.plots import write_plots

    split = placing.held_out.taxonomy
    missing = _load_missing(split)
    confidences, right = backtest.judge_proposals(load_hierarchy(split), load_state(last_iteration), missing)
    placed = placing.pairs(work.store, last_iteration, [truth.concept for truth in missing], RANKED_PAIRS)
    answers = [[(parent.id, child.id) for parent, child, _ in pairs] for pairs in placed]
    figures = {"missing": len(missing)} | backtest.completion_figures(confidences, right, len(missing))
    figures |= backtest.placing_figures(answers, missing)
    write_plots(work.folder, confidences, right)
    (work.folder / "figures.json").write_text(json.dumps(figures, indent=1), encoding="utf-8")
    return Outcome(figures=figures)


@stage(version=1)
def score_variant(work: Workspace, held_out: HeldOut, last_iteration: Result, naming: Naming | None) -> Outcome:
    """The loop's figures, and those of the decoder alone at the true positions."""
    start, missing = load_hierarchy(held_out.taxonomy), _load_missing(held_out.taxonomy)
    confidences, right = backtest.judge_proposals(start, load_state(last_iteration), missing)
    figures = backtest.completion_figures(confidences, right, len(missing))
    if naming:
        truths = backtest.names_by_position(start, missing)
        figures |= backtest.naming_figures(naming.names(list(truths), None, None, None), truths.values())
        figures["epochs"] = naming.generator.figures["epochs"]
    return Outcome(figures=figures)


@stage(version=1)
def compare_variants(work: Workspace, rows: list[tuple[str, str, dict[str, float]]]) -> Outcome:
    cells = ([s, name, *(f"{round(f[c], 4):g}" if c in f else "" for c in COMPARED)] for s, name, f in rows)
    write_table(work.folder / "ablation.tsv", ["study", "variant", *COMPARED], cells)
    return Outcome()
