"""Each model can overfit a tiny set."""

import numpy as np
import pytest
import torch

from gentaxo_core.examples import training_examples
from gentaxo_core.folds import Fold
from gentaxo_core.graphs import build_contexts, ego_nets
from gentaxo_core.hierarchy import Position
from gentaxo_core.models.checkpoints import Run
from gentaxo_core.models.generator import Blueprint, Generator
from gentaxo_core.models.inputs import MASKED
from gentaxo_core.models.sequence import SequenceEncoder, pretrain
from gentaxo_core.models.taxoexpan import TaxoExpan, train_taxoexpan
from gentaxo_core.models.training import fit, save_weights
from gentaxo_core.models.vocabulary import Vocabulary
from gentaxo_core.placing.network import RankingNetwork
from gentaxo_core.settings import load_settings
from gentaxo_core.settings.models import Training

FAMILIES = {"oil": ["olive", "sesame", "corn"], "sauce": ["soy", "fish", "brown"], "bread": ["rye", "flat", "soda"]}
SMALL = {"encoder.width": 32, "encoder.dropout": 0, "encoder.layers": 1, "generator.graph_width": 16}


@pytest.fixture
def pantry(hierarchy_of):
    torch.manual_seed(0)
    members = {f"{kind} {head}": [head] for head, kinds in FAMILIES.items() for kind in kinds}
    return hierarchy_of({"food": [], **{head: ["food"] for head in FAMILIES}, **members})


def vectors_of(hierarchy):
    vectors = np.random.default_rng(0).normal(size=(len(hierarchy), 16)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def trained_generator(hierarchy, overrides, checkpoint=None):
    schedule = {"generator.epochs": 300, "generator.patience": 300, "contexts.thinned_copies": 0}
    settings = load_settings(None, SMALL | schedule | overrides)
    examples = training_examples(hierarchy, settings.contexts, seed=0)
    parts = {name: getattr(settings, name) for name in ("encoder", "contexts", "generator")}
    generator = Generator(Vocabulary.build(hierarchy.names, [], settings.encoder), Blueprint(**parts, vector_width=16))
    generator.fit(hierarchy.names, vectors_of(hierarchy), examples, examples, 0, checkpoint)
    return generator, examples


@pytest.mark.parametrize(
    "overrides",
    [
        {"generator.learning_rate": 0.01, "encoder.min_word_count": 1},
        {"generator.learning_rate": 0.01, "encoder.min_word_count": 1, "generator.graph_layer": "gat"},
        {"preset": "paper", "generator.optimizer": "adam", "generator.learning_rate": 0.01},
    ],
    ids=["default", "gat", "paper"],
)
def test_gentaxo_overfits_names_and_validity(pantry, tmp_path, overrides):
    generator, examples = trained_generator(pantry, {"contexts.r_neg": 0.3} | overrides)
    generator.save(tmp_path)
    decoded = Generator.load(tmp_path).decode(pantry.names, vectors_of(pantry), examples.contexts, beam=3, floor=1e-3)
    for concept, result in zip(examples.concepts, decoded, strict=True):
        assert (result.validity > 0.5) == (concept != MASKED)
        assert concept == MASKED or result.names[0][0] == pantry.names[concept]
        assert sum(probability for _, probability in result.names) <= 1.001


VARIANTS = [
    {"encoder.kind": "transformer", "generator.graph_layer": "gcn", "generator.fusion": "mean"},
    {"encoder.kind": "bert", "generator.graph_layer": "sage", "generator.fusion": "attention"},
    {"contexts.sentences": "three-hops", "contexts.directed": False, "generator.fusion": "max"},
    {"generator.fusion": "sentences"},
    {"generator.fusion": "graphs"},
]


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant["generator.fusion"])
def test_each_variant_learns_and_is_stored_whole(pantry, tiny_encoder, tmp_path, variant):
    schedule = {"generator.learning_rate": 0.02, "generator.epochs": 80, "encoder.min_word_count": 1}
    generator, examples = trained_generator(pantry, schedule | {"encoder.bert": str(tiny_encoder)} | variant)
    generator.save(tmp_path)
    asked = pantry.names, vectors_of(pantry), examples.contexts, 3, 1e-3
    decoded = Generator.load(tmp_path).decode(*asked)
    assert decoded == generator.decode(*asked)
    for head in FAMILIES:
        assert decoded[examples.concepts.tolist().index(pantry.numbers[head])].names[0][0] == head

    batcher = generator.batcher(*asked[:2])
    step = batcher(examples.contexts), batcher.targets(examples.concepts)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = generator.model(*step)
    assert mixed.item() == pytest.approx(generator.model(*step).item(), abs=0.1)


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_training_that_is_killed_goes_on_to_the_same_weights(pantry, tmp_path, monkeypatch, optimizer):
    overrides = {"generator.epochs": 6, "encoder.dropout": 0.3, "generator.optimizer": optimizer}
    save, saved = Run.save, []

    def train(checkpoint):
        torch.manual_seed(0)
        return trained_generator(pantry, overrides, checkpoint)[0].model.state_dict()

    def save_and_die(run, path):
        save(run, path)
        saved.append(len(run.history.loss))
        if len(saved) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Run, "save", save_and_die)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "checkpoint")
    torch.testing.assert_close(train(tmp_path / "checkpoint"), train(None), rtol=0, atol=0)
    assert saved == [1, 2, 3, 4, 5, 6]


def test_the_reranker_learns_what_only_the_links_can_tell(tmp_path):
    """The right candidate is the parent of the one that stands out."""
    random, rows = np.random.default_rng(0), np.arange(3000)
    features, parents = random.normal(size=(3000, 6, 2)).astype(np.float32), random.integers(6, size=(3000, 6))
    features[rows, 0, 0] += 5
    links, labels = parents[..., None] == np.arange(6), parents[:, :1] == np.arange(6)
    save_weights(RankingNetwork.trained(features, links, labels, seed=0), tmp_path / "network")
    assert labels[rows, RankingNetwork.load(tmp_path / "network").scores(features, links).argmax(1)].mean() > 0.9


def test_the_decoder_copies_a_word_that_it_has_never_seen(hierarchy_of):
    torch.manual_seed(0)

    def families(heads):
        members = {f"{kind}{head} {head}": [head] for head in heads for kind in "ab"}
        return hierarchy_of({"root": [], **{head: ["root"] for head in heads}, **members})

    overrides = {"generator.learning_rate": 0.01, "generator.epochs": 40, "encoder.min_word_count": 9}
    generator, _ = trained_generator(families([f"word{number}" for number in range(12)]), overrides)
    unseen = families(["zither", "lute"])
    node = unseen.numbers["zither"]
    contexts = build_contexts(
        unseen.without([node]),
        [Position((unseen.numbers["root"],), tuple(unseen.children[node]))],
        generator.blueprint.contexts,
    )
    assert generator.decode(unseen.names, vectors_of(unseen), contexts, beam=3, floor=1e-3)[0].names[0][0] == "zither"


def test_mct_overfits(pantry):
    schedule = {"pretraining.epochs": 150, "pretraining.learning_rate": 0.02, "encoder.min_word_count": 1}
    settings = load_settings(None, SMALL | schedule)
    mentions = [
        (f"Cook {number} has {name} today.", 11, 11 + len(name)) for number, name in enumerate(pantry.names[:9])
    ]
    vocabulary = Vocabulary.build(pantry.names, [sentence for sentence, _, _ in mentions], settings.encoder)
    history = pretrain(
        SequenceEncoder(vocabulary, settings.encoder), vocabulary, mentions, settings.pretraining, seed=0
    )
    assert history.loss[0] > 2 and history.loss[-1] < 0.05


def test_taxoexpan_overfits(pantry):
    settings = load_settings(
        None, {"taxoexpan.epochs": 150, "taxoexpan.width": 8, "taxoexpan.output_width": 32}
    ).taxoexpan
    model, vectors, nets = TaxoExpan(16, settings), vectors_of(pantry), ego_nets(pantry, settings.children)
    train_taxoexpan(model, Fold(pantry, []), nets, vectors, settings, seed=0)
    for node in [node for node in pantry.members if not pantry.children[node]]:
        scores = model.anchors(ego_nets(pantry.without([node]), settings.children), vectors) @ vectors[node]
        scores[node] = -np.inf
        assert (scores.argmax(),) == pantry.parents[node]


def test_training_stops_early_and_keeps_the_best_epoch():
    model, losses, weights = torch.nn.Linear(1, 1), iter([3.0, 1.0, 2.0, 2.5, 0.0]), []

    def validate():
        weights.append(model.weight.item())
        return next(losses)

    settings = Training(epochs=9, max_steps=99, batch_size=4, learning_rate=0.1, patience=2)
    history = fit(model, lambda _: model.weight.sum(), np.zeros(4), settings, seed=0, description="", validate=validate)
    assert history.validation_loss == [3.0, 1.0, 2.0, 2.5]
    assert model.weight.item() == weights[1] != weights[-1]
