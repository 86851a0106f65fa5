"""Shared parts: the shipped example, a tiny seeded text encoder, and settings that train in a moment."""

import os
import shutil
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from flows import tune_own_process
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.taxonomy import Concept, Taxonomy

tune_own_process()
os.environ.update(HF_HUB_OFFLINE="1", OMP_NUM_THREADS="1")  # Test files run side by side.
for variable in ("PREFECT_API_URL", "MLFLOW_TRACKING_URI", "GENTAXO_HOME", "GENTAXO_CONFIG"):
    os.environ.pop(variable, None)
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that both processes end together."""
    items.sort(key=lambda item: (item.path.name != "test_unattended.py", item.path.parent.name != "flows"))


@pytest.fixture(scope="session")
def example():
    return Path(str(files("flows") / "example"))


@pytest.fixture(scope="session")
def food(example):
    from gentaxo_core.formats import read_taxonomy
    from gentaxo_core.settings.taxonomy import TaxonomySettings

    return Hierarchy.of(read_taxonomy(example / "taxonomy.tsv", TaxonomySettings()))


@pytest.fixture(scope="session")
def hierarchy_of():
    """Build a hierarchy from {name: parents}, where each name is also the id."""

    def build(parents):
        return Hierarchy.of(Taxonomy(tuple(Concept(name, name, tuple(above)) for name, above in parents.items())))

    return build


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, example):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from gentaxo_core.names import tokens

    text = " ".join(path.read_text(encoding="utf-8") for path in sorted(example.glob("*.tsv")))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(tokens(text)))]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_writer(tmp_path_factory, tiny_encoder):
    """An untrained T5 over the tiny encoder's words."""
    import torch
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    (tokenizer := AutoTokenizer.from_pretrained(tiny_encoder)).save_pretrained(folder := tmp_path_factory.mktemp("t5"))
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2}
    marks = {"decoder_start_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.sep_token_id}
    T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **sizes, **marks)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def quick(tiny_encoder, tiny_writer):
    """Overrides of the default settings."""
    return {
        "vectors.model": str(tiny_encoder),
        "abstractor.model": str(tiny_writer),
        "device": "cpu",
        "encoder.width": 32,
        "generator.epochs": 6,
        "generator.learning_rate": 0.02,
        "taxoexpan.epochs": 4,
        "placer.examples": 100,
        "placer.rounds": 20,
    }


@pytest.fixture(scope="module")
def browser():
    """Playwright holds an event loop, which Prefect's code in other modules must not find running."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # The other test process may have the cores.
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A script error fails the test."""
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
