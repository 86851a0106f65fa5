"""A GenTaxo model with its vocabulary: training it, storing it, and naming positions with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.models.batching import Batcher
from gentaxo_core.models.beam import beam_search
from gentaxo_core.models.checkpoints import History
from gentaxo_core.models.gentaxo import GenTaxo
from gentaxo_core.models.inputs import MASKED, Contexts, Examples
from gentaxo_core.models.sequence import SequenceEncoder
from gentaxo_core.models.training import batches, device_of, fit, load_weights, save_weights
from gentaxo_core.models.vocabulary import Vocabulary
from gentaxo_core.names import join_tokens, name_key
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.settings.models import ContextSettings, EncoderSettings, GeneratorSettings
from gentaxo_core.settings.section import Section

BEAMS_PER_BATCH = 768
VALIDATION_BATCH = 128
GPU_BATCH_FACTOR, FEWEST_FOR_LARGE_BATCHES = 4, 20_000


class Blueprint(Section):
    """All that rebuilds the model."""

    encoder: EncoderSettings
    contexts: ContextSettings
    generator: GeneratorSettings
    vector_width: int


@dataclass(frozen=True)
class Decoded:
    validity: float
    names: list[tuple[str, float]]
    """Lower-case names with their probabilities, the likeliest first."""


class Generator:
    def __init__(self, vocabulary: Vocabulary, blueprint: Blueprint, device: str = "cpu") -> None:
        self.vocabulary, self.blueprint = vocabulary, blueprint
        encoder = SequenceEncoder(vocabulary, blueprint.encoder)
        self.model = GenTaxo(encoder, blueprint.vector_width, blueprint.contexts.hops, blueprint.generator).to(device)

    def batcher(self, names: Sequence[str], vectors: Floats) -> Batcher:
        return Batcher(self.vocabulary, self.model.encoder, names, vectors, self.blueprint.encoder.short_templates)

    def fit(
        self,
        names: Sequence[str],
        vectors: Floats,
        training: Examples,
        validation: Examples,
        seed: int,
        checkpoint: Path | None = None,
    ) -> History:
        """`names` and `vectors` are by concept number."""
        batcher, settings, device = self.batcher(names, vectors), self.blueprint.generator, device_of(self.model)
        on_gpu = device.type == "cuda"
        mixed = on_gpu and torch.cuda.is_bf16_supported()
        if on_gpu and len(training.concepts) >= FEWEST_FOR_LARGE_BATCHES:
            settings = settings.model_copy(update={"batch_size": GPU_BATCH_FACTOR * settings.batch_size})

        def loss(examples: Examples, rows: Ints) -> Tensor:
            with torch.autocast(device.type, torch.bfloat16, mixed):
                return self.model(batcher(examples.contexts.take(rows)), batcher.targets(examples.concepts[rows]))

        def validate() -> float:
            parts = batches(np.argsort(batcher.sizes(validation.contexts), kind="stable"), VALIDATION_BATCH)
            return sum(loss(validation, rows).item() * len(rows) for rows in parts) / len(validation.concepts)

        valid = training.concepts[training.concepts != MASKED]
        return fit(
            self.model,
            lambda rows: loss(training, rows),
            batcher.sizes(training.contexts),
            settings,
            seed=seed,
            description="Training GenTaxo",
            validate=validate,
            epoch_size=len(training.concepts) * len(np.unique(valid)) // len(valid),
            checkpoint=checkpoint,
        )

    @torch.inference_mode()
    def decode(
        self, names: Sequence[str], vectors: Floats, contexts: Contexts, beam: int, floor: float
    ) -> list[Decoded]:
        """Each position's validity, and its names down to the probability `floor`."""
        self.model.eval()
        batcher, words = self.batcher(names, vectors), self.vocabulary.words
        decoded: dict[int, Decoded] = {}
        by_size = np.argsort(batcher.sizes(contexts), kind="stable")
        for rows in progress(batches(by_size, max(1, BEAMS_PER_BATCH // beam)), "Generating names"):
            batch = batcher(contexts.take(rows))
            encoded = self.model.encode(batch)
            results = [Decoded(chance, []) for chance in self.model.validity(encoded.fused)[:, 0].sigmoid().tolist()]
            for row, numbers, chance in beam_search(self.model, encoded, batch.spellings, beam, floor):
                results[row].names.append((join_tokens([words[number] for number in numbers]), chance))
            for result in results:
                result.names.sort(key=lambda name: -name[1])
            decoded.update(zip(rows.tolist(), results, strict=True))
        return [decoded[row] for row in range(len(contexts))]

    def accuracy(self, hierarchy: Hierarchy, vectors: Floats, examples: Examples) -> float:
        """How often the first name that the hierarchy lacks is the true one."""
        taken = set(map(name_key, hierarchy.member_names))
        decoded = self.decode(hierarchy.names, vectors, examples.contexts, beam=4, floor=1e-3)
        firsts = (next((key for name, _ in d.names if (key := name_key(name)) not in taken), "") for d in decoded)
        truths = (name_key(hierarchy.names[node]) for node in examples.concepts)
        return float(np.mean([first == truth for first, truth in zip(firsts, truths, strict=True)]))

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder / "vocabulary.json")
        (folder / "blueprint.json").write_text(self.blueprint.model_dump_json(), encoding="utf-8")
        save_weights(self.model, folder / "gentaxo.safetensors")

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> Generator:
        blueprint = Blueprint.model_validate_json((folder / "blueprint.json").read_bytes())
        generator = cls(Vocabulary.load(folder / "vocabulary.json"), blueprint, device)
        load_weights(generator.model, folder / "gentaxo.safetensors")
        return generator
