"""GenTaxo's training speed beside per-example batching: `python benchmarks/training_speed.py TAXONOMY`.

Both train the same model on the same examples. The per-example way draws a batch at random, makes each example's
tensors and DGL graphs by themselves, and pads them together, so a shared sentence is encoded for each example.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gentaxo_core.examples import training_examples
from gentaxo_core.formats import read_taxonomy
from gentaxo_core.graphs import require_dgl
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.models.batching import Batch, GraphBatch
from gentaxo_core.models.generator import Blueprint, Generator
from gentaxo_core.models.training import fit
from gentaxo_core.models.vocabulary import Vocabulary
from gentaxo_core.ragged import Ints
from gentaxo_core.settings import load_settings

STEPS = 60
VECTOR_WIDTH = 384


def rows_padded(tables: list[Tensor]) -> Tensor:
    return pad_sequence([row for table in tables for row in table], batch_first=True)


def joined_graphs(parts: list[GraphBatch]) -> GraphBatch:
    dgl = require_dgl()
    graph = dgl.batch([dgl.graph((part.source, part.target), num_nodes=len(part.words)) for part in parts])
    (source, target), sizes = graph.edges(), graph.batch_num_nodes()
    words, vectors = rows_padded([part.words for part in parts]), torch.cat([part.vectors for part in parts])
    return GraphBatch(words, vectors, source, target, sizes.cumsum(0) - sizes)


def collated(parts: list[Batch]) -> Batch:
    sentences = rows_padded([part.sentences for part in parts])
    firsts = np.cumsum([0, *(len(part.sentences) for part in parts)])

    def moved(places: Tensor, number: int) -> Tensor:
        length = parts[number].sentences.shape[1]
        return (firsts[number] + places // length) * sentences.shape[1] + places % length

    return Batch(
        spellings=parts[0].spellings,
        sentences=sentences,
        mask_places=torch.cat([moved(part.mask_places, number) for number, part in enumerate(parts)]),
        owners=torch.cat([part.owners + number for number, part in enumerate(parts)]),
        memory_places=rows_padded([moved(part.memory_places, number) for number, part in enumerate(parts)]),
        memory_words=rows_padded([part.memory_words for part in parts]),
        memory_before=rows_padded([part.memory_before for part in parts]),
        memory_sharing=rows_padded([part.memory_sharing for part in parts]),
        top_down=joined_graphs([part.top_down for part in parts]),
        bottom_up=joined_graphs([part.bottom_up for part in parts]),
    )


def main(path: Path) -> None:
    settings = load_settings(None, {"generator.max_steps": STEPS})
    hierarchy = Hierarchy.of(read_taxonomy(path, settings.taxonomy))
    examples = training_examples(hierarchy, settings.contexts, seed=0)
    parts = {name: getattr(settings, name) for name in ("encoder", "contexts", "generator")}
    vocabulary = Vocabulary.build(hierarchy.names, [], settings.encoder)
    generator = Generator(vocabulary, Blueprint(**parts, vector_width=VECTOR_WIDTH))
    vectors = np.random.default_rng(0).normal(0, VECTOR_WIDTH**-0.5, (len(hierarchy), VECTOR_WIDTH))
    batcher = generator.batcher(hierarchy.names, vectors.astype(np.float32))

    def speed(batch_of: Callable[[Ints], Batch], sizes: Ints) -> float:
        def loss_of(rows: Ints) -> Tensor:
            return generator.model(batch_of(rows), batcher.targets(examples.concepts[rows]))

        started = time.perf_counter()
        fit(generator.model, loss_of, sizes, settings.generator, seed=0, description="Timing")
        return STEPS * settings.generator.batch_size / (time.perf_counter() - started)

    def together(rows: Ints) -> Batch:
        return batcher(examples.contexts.take(rows))

    sizes = batcher.sizes(examples.contexts)
    speed(together, sizes)  # Warms up.
    ours, plain = speed(together, sizes), speed(lambda rows: collated(list(map(together, rows[:, None]))), sizes * 0)
    print(f"examples per second: {ours:,.0f}; per-example batching: {plain:,.0f}; {ours / plain:.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
