"""Training on a GPU. Like a GPU worker, these tests have stock torch and no DGL, so they make their own inputs."""

import numpy as np
import pytest
import torch

from gentaxo_core.folds import Fold
from gentaxo_core.models.checkpoints import Run
from gentaxo_core.models.generator import Blueprint, Generator
from gentaxo_core.models.inputs import ANCHOR, CHILD, MASKED, PARENT, Contexts, Examples, Subgraphs
from gentaxo_core.models.sequence import SequenceEncoder, pretrain
from gentaxo_core.models.taxoexpan import TaxoExpan, train_taxoexpan
from gentaxo_core.models.training import load_weights, save_weights, seeded
from gentaxo_core.models.vocabulary import Vocabulary
from gentaxo_core.ragged import Ragged
from gentaxo_core.settings import load_settings
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.vectors import Vectors

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
FAMILIES = {"oil": ["olive", "sesame", "corn"], "sauce": ["soy", "fish", "brown"], "bread": ["rye", "flat", "soda"]}
SMALL = {
    "encoder.width": 32,
    "encoder.dropout": 0,
    "encoder.min_word_count": 1,
    "generator.graph_width": 16,
    "generator.learning_rate": 0.02,
    "generator.epochs": 80,
    "generator.patience": 80,
}


@pytest.fixture
def pantry(hierarchy_of):
    members = {f"{kind} {head}": [head] for head, kinds in FAMILIES.items() for kind in kinds}
    return hierarchy_of({"food": [], **{head: ["food"] for head in FAMILIES}, **members})


def vectors_of(hierarchy):
    vectors = np.random.default_rng(0).normal(size=(len(hierarchy), 16)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def pairs(rows):
    return Ragged.of_lengths(np.array(list(map(len, rows))), np.array([pair for row in rows for pair in row]))


def family(hierarchy, node):
    return [(p, PARENT) for p in hierarchy.parents[node]] + [(c, CHILD) for c in hierarchy.children[node]]


def heads_masked(hierarchy):
    heads = [hierarchy.numbers[head] for head in FAMILIES]

    def stars(links):
        edges = [[(place + 1, 0) for place in range(len(links[head]))] for head in heads]
        return Subgraphs(Ragged.of([[MASKED, *links[head]] for head in heads]), pairs(edges))

    relatives = pairs([family(hierarchy, head) for head in heads])
    return Examples(Contexts(relatives, stars(hierarchy.parents), stars(hierarchy.children)), np.array(heads))


def trained(hierarchy, overrides, checkpoint=None):
    settings, examples = load_settings(None, SMALL | overrides), heads_masked(hierarchy)
    parts = {name: getattr(settings, name) for name in ("encoder", "contexts", "generator")}
    with seeded(0):
        vocabulary = Vocabulary.build(hierarchy.names, [], settings.encoder)
        generator = Generator(vocabulary, Blueprint(**parts, vector_width=16), "cuda")
        history = generator.fit(hierarchy.names, vectors_of(hierarchy), examples, examples, 0, checkpoint)
    return generator, history


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"preset": "paper", "generator.optimizer": "adam"},
        {"generator.graph_layer": "gat", "generator.fusion": "max"},
        {"encoder.kind": "transformer", "generator.graph_layer": "gcn", "generator.fusion": "mean"},
        {"encoder.kind": "bert", "generator.graph_layer": "sage", "generator.fusion": "attention"},
        {"generator.fusion": "sentences"},
        {"generator.fusion": "graphs"},
    ],
    ids=str,
)
def test_gentaxo_learns_in_mixed_precision_and_answers_alike_on_a_cpu(pantry, tiny_encoder, tmp_path, variant):
    generator, _ = trained(pantry, {"encoder.bert": str(tiny_encoder)} | variant)
    generator.save(tmp_path)
    asked = pantry.names, vectors_of(pantry), heads_masked(pantry).contexts, 3, 1e-3
    on_gpu, on_cpu = generator.decode(*asked), Generator.load(tmp_path).decode(*asked)
    assert [found.names[0][0] for found in on_gpu] == [found.names[0][0] for found in on_cpu] == list(FAMILIES)
    assert [found.names[0][1] for found in on_gpu] == pytest.approx([found.names[0][1] for found in on_cpu], abs=0.01)


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_killed_training_goes_on_with_the_same_dropout(pantry, tmp_path, monkeypatch, optimizer):
    overrides, save = {"generator.epochs": 6, "encoder.dropout": 0.3, "generator.optimizer": optimizer}, Run.save

    def save_and_die(run, path):
        save(run, path)
        if len(run.history.loss) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "save", save_and_die)
        trained(pantry, overrides, tmp_path / "checkpoint")
    resumed, undisturbed = (trained(pantry, overrides, path)[1].loss for path in (tmp_path / "checkpoint", None))
    assert resumed == pytest.approx(undisturbed, rel=0.01)


def test_mct_overfits(pantry):
    settings = load_settings(None, SMALL | {"pretraining.epochs": 150, "pretraining.learning_rate": 0.02})
    mentions = [(f"Cook {n} has {name} today.", 11, 11 + len(name)) for n, name in enumerate(pantry.names[:9])]
    vocabulary = Vocabulary.build(pantry.names, [sentence for sentence, _, _ in mentions], settings.encoder)
    with seeded(0):
        encoder = SequenceEncoder(vocabulary, settings.encoder).cuda()
        history = pretrain(encoder, vocabulary, mentions, settings.pretraining, seed=0)
    assert history.loss[0] > 2 and history.loss[-1] < 0.05


def test_taxoexpan_learns_and_answers_alike_on_a_cpu(pantry, tmp_path):
    settings, vectors = load_settings(None, {"taxoexpan.epochs": 100}).taxoexpan, vectors_of(pantry)
    nets = pairs([[(node, ANCHOR), *family(pantry, node)] for node in pantry.members])
    with seeded(0):
        model = TaxoExpan(16, settings).cuda()
        history = train_taxoexpan(model, Fold(pantry, []), nets, vectors, settings, seed=0)
    save_weights(model, tmp_path / "weights")
    on_cpu = load_weights(TaxoExpan(16, settings), tmp_path / "weights")
    assert history.loss[-1] < history.loss[0] / 10
    np.testing.assert_allclose(model.anchors(nets, vectors), on_cpu.anchors(nets, vectors), atol=0.01)


def test_vectors_equal_those_of_a_cpu(pantry, tiny_encoder):
    on_gpu, on_cpu = (Vectors(VectorSettings(model=str(tiny_encoder)), d)(pantry.names) for d in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=2e-3)
