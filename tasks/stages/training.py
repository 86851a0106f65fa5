"""Stages that train the neural models. Only `build_subgraphs` needs DGL."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc
from safetensors.numpy import load_file, save_file

from gentaxo_core.folds import Fold, make_folds
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.models.inputs import Examples, pack, unpack
from gentaxo_core.models.vocabulary import Vocabulary
from gentaxo_core.pretrained import revision_of
from gentaxo_core.ragged import Floats
from gentaxo_core.settings.models import (
    AbstractorSettings,
    ContextSettings,
    EncoderSettings,
    GeneratorSettings,
    PretrainingSettings,
    TaxoExpanSettings,
    VectorSettings,
)
from tasks.stage import Workspace, stage
from tasks.stages.mining import PASSAGES, read_parquet
from tasks.stages.reading import load_hierarchy
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.models.checkpoints import History
    from gentaxo_core.models.taxoexpan import TaxoExpan

MODEL_FILES = ("*.safetensors", "*.json")


@dataclass(frozen=True)
class HeldOut:
    """A taxonomy with the seed that divides it into folds."""

    taxonomy: Result
    seed: int
    folding: int = 2
    """The version of `make_folds`."""

    @property
    def folds(self) -> list[Fold]:
        return make_folds(load_hierarchy(self.taxonomy), self.seed)

    def hierarchy(self, rehearsal: bool) -> Hierarchy:
        return self.folds[0].reduced if rehearsal else load_hierarchy(self.taxonomy)


@stage(version=2)
def encode_concepts(
    work: Workspace, taxonomy: Result, settings: VectorSettings, files: list[str], device: str
) -> Outcome:
    """`files` are the hashes of the model's files, if it is a folder."""
    from gentaxo_core.vectors import Vectors, full_text, name_text

    vectors, concepts = Vectors(settings, device), load_hierarchy(taxonomy).concepts
    encoded = vectors([text(concept) for text in (name_text, full_text) for concept in concepts])
    vectors.save(work.folder)
    return Outcome(figures={"width": encoded.shape[1]}, revisions=_revisions(settings.model))


@stage(version=1)
def build_subgraphs(work: Workspace, held_out: HeldOut, settings: ContextSettings) -> Outcome:
    from gentaxo_core.examples import training_examples, validation_examples

    fold = held_out.folds[0]
    parts = {
        "training": training_examples(fold.reduced, settings, held_out.seed),
        "validation": validation_examples(fold, settings),
    }
    for name, examples in parts.items():
        save_file(examples.arrays(), work.folder / f"{name}.safetensors")
    (work.folder / "contexts.json").write_text(settings.model_dump_json(), encoding="utf-8")
    return Outcome(figures={f"{name}_positions": len(examples.concepts) for name, examples in parts.items()})


@stage(version=1)
def build_ego_nets(work: Workspace, held_out: HeldOut, folds: int, children: int) -> Outcome:
    from gentaxo_core.graphs import ego_nets

    nets = {str(number): ego_nets(fold.reduced, children) for number, fold in enumerate(held_out.folds[:folds])}
    save_file(pack(**nets), work.folder / "ego-nets.safetensors")
    return Outcome(figures={"folds": folds})


@stage(version=2, shown=MODEL_FILES)
def pretrain_mct(
    work: Workspace,
    held_out: HeldOut,
    mined: Result,
    encoder: EncoderSettings,
    settings: PretrainingSettings,
    device: str,
) -> Outcome:
    from gentaxo_core.models.sequence import SequenceEncoder, pretrain
    from gentaxo_core.models.training import save_weights, seeded

    fold = held_out.folds[0]
    passages = read_parquet(mined, PASSAGES).filter(~pc.field("concept").isin(fold.held)).to_pydict()
    vocabulary = Vocabulary.build(fold.reduced.member_names, passages["sentence"], encoder)
    mentions = zip(passages["sentence"], passages["start"], passages["end"], strict=True)
    with seeded(held_out.seed):
        model = SequenceEncoder(vocabulary, encoder).to(device)
        history = pretrain(model, vocabulary, mentions, settings, held_out.seed)
    vocabulary.save(work.folder / "vocabulary.json")
    save_weights(model, work.folder / "encoder.safetensors")
    notes = [] if history.loss else ["The corpus has no sentence to pre-train on: it names too few of the concepts."]
    return _trained(history, notes)


@stage(version=2, shown=MODEL_FILES)
def train_gentaxo(
    work: Workspace,
    held_out: HeldOut,
    subgraphs: Result,
    vectors: Result,
    pretrained: Result | None,
    encoder: EncoderSettings,
    settings: GeneratorSettings,
    device: str,
) -> Outcome:
    from gentaxo_core.models.generator import Blueprint, Generator
    from gentaxo_core.models.training import load_weights, seeded

    fold, table = held_out.folds[0], concept_vectors(held_out.taxonomy, vectors, with_definitions=False)
    contexts = ContextSettings.model_validate_json((subgraphs.folder / "contexts.json").read_bytes())
    blueprint = Blueprint(encoder=encoder, contexts=contexts, generator=settings, vector_width=table.shape[1])
    training, validation = (
        Examples.of_arrays(load_file(subgraphs.folder / f"{name}.safetensors")) for name in ("training", "validation")
    )
    with seeded(held_out.seed):
        if pretrained:
            generator = Generator(Vocabulary.load(pretrained.folder / "vocabulary.json"), blueprint, device)
            load_weights(generator.model.encoder, pretrained.folder / "encoder.safetensors")
        else:
            generator = Generator(Vocabulary.build(fold.reduced.member_names, [], encoder), blueprint, device)
        history = generator.fit(fold.whole.names, table, training, validation, held_out.seed, work.checkpoint)
    generator.save(work.folder)
    outcome = _trained(history)
    outcome.revisions = _revisions(encoder.bert) if encoder.kind == "bert" else {}
    outcome.figures["validation_name_accuracy"] = generator.accuracy(fold.reduced, table, validation)
    return outcome


@stage(version=1, shown=MODEL_FILES)
def train_taxoexpan(
    work: Workspace, held_out: HeldOut, ego_nets: Result, vectors: Result, settings: TaxoExpanSettings, device: str
) -> Outcome:
    """One model for each fold, trained without that fold."""
    from gentaxo_core.models import taxoexpan
    from gentaxo_core.models.training import save_weights, seeded

    table = concept_vectors(held_out.taxonomy, vectors, with_definitions=True)
    nets, histories = load_file(ego_nets.folder / "ego-nets.safetensors"), []
    for number, fold in enumerate(held_out.folds[: int(ego_nets.figures["folds"])]):
        with seeded(seed := held_out.seed + number):
            model = taxoexpan.TaxoExpan(table.shape[1], settings).to(device)
            histories.append(taxoexpan.train_taxoexpan(model, fold, unpack(nets, str(number)), table, settings, seed))
        save_weights(model, work.folder / f"taxoexpan-{number}.safetensors")
    blueprint = {"vector_width": table.shape[1], "settings": settings.model_dump()}
    (work.folder / "blueprint.json").write_text(json.dumps(blueprint), encoding="utf-8")
    return _trained(histories[0])


def load_taxoexpans(folder: Path, device: str) -> list[TaxoExpan]:
    from gentaxo_core.models.taxoexpan import TaxoExpan
    from gentaxo_core.models.training import load_weights

    blueprint = json.loads((folder / "blueprint.json").read_bytes())
    width, settings = blueprint["vector_width"], TaxoExpanSettings(**blueprint["settings"])
    return [load_weights(TaxoExpan(width, settings), path).to(device) for path in sorted(folder.glob("*.safetensors"))]


def concept_vectors(taxonomy: Result, vectors: Result, with_definitions: bool) -> Floats:
    from gentaxo_core.vectors import Vectors, full_text, name_text

    text = full_text if with_definitions else name_text
    return Vectors.load(vectors.folder)([text(concept) for concept in load_hierarchy(taxonomy).concepts])


@stage(version=1)
def tune_abstractor(
    work: Workspace, held_out: HeldOut, settings: AbstractorSettings, files: list[str], device: str
) -> Outcome:
    from gentaxo_core.models.abstractor import Abstractor

    abstractor = Abstractor(settings, device)
    outcome = _trained(abstractor.fit(held_out.folds[0].reduced, held_out.seed))
    abstractor.save(work.folder)
    outcome.revisions = _revisions(settings.model)
    return outcome


def _revisions(model: str) -> dict[str, str]:
    return {model: revision_of(model) or "unknown"}


def _trained(history: History, notes: list[str] | None = None) -> Outcome:
    curves = {name: values for name, values in asdict(history).items() if values}
    best = {f"best_{name}": float(np.min(values)) for name, values in curves.items()}
    return Outcome(figures={"epochs": len(history.loss), **best}, curves=curves, notes=notes or [])
