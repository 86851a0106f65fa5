"""A pretrained subword model, fine-tuned to write a concept's name from those of its children and parents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gentaxo_core.errors import SettingsError
from gentaxo_core.folds import make_folds
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.checkpoints import History
from gentaxo_core.models.training import batches, device_of, fit
from gentaxo_core.names import natural_order
from gentaxo_core.pretrained import load_pretrained
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints, Ragged, rank_in_group
from gentaxo_core.settings.models import AbstractorSettings

MOST_CHILDREN, MOST_PARENTS = 6, 2
LONGEST_PROMPT, LONGEST_NAME = 72, 16
"""In pieces."""
COMMON_PIECES = 8000
LEAST_PROBABILITY = 0.002
POSITIONS_PER_BATCH = 32
SETTINGS, WEIGHTS = "abstractor.json", "abstractor.safetensors"
IGNORED = -100


def _plain(name: str) -> str:
    return natural_order(name).lower()


def _prompt(hierarchy: Hierarchy, position: Position) -> str:
    spread = np.linspace(0, len(position.children), min(MOST_CHILDREN, len(position.children)), endpoint=False)
    relatives = [position.children[int(place)] for place in spread], position.parents[:MOST_PARENTS]
    children, parents = ("; ".join(_plain(hierarchy.names[node]) for node in nodes) for nodes in relatives)
    return f"under {parents}: {children}"


class Abstractor:
    def __init__(self, settings: AbstractorSettings, device: str = "cpu") -> None:
        self.settings = settings
        self._tokenizer, model = load_pretrained(settings.model, "abstractor.model", writes=True)
        if not model.config.model_type.endswith("t5"):
            raise SettingsError(f"setting abstractor.model: {settings.model} is not of the T5 family")
        self._model, self._pieces = model.to(device), np.zeros(0, np.int64)
        lower = model.encoder.block[: len(model.encoder.block) // 2]
        for frozen in (model.get_input_embeddings(), model.get_output_embeddings(), lower):
            frozen.requires_grad_(False)

    def _narrow(self, pieces: Ints) -> None:
        """From now on it writes only these pieces, and scores them in this order. All would be a third of its work."""
        head = self._model.get_output_embeddings()
        head.weight, self._pieces = nn.Parameter(head.weight[pieces], requires_grad=False), pieces

    def _encoded(self, texts: Sequence[str], longest: int) -> Ragged:
        return Ragged.of(self._tokenizer(list(texts), truncation=True, max_length=longest)["input_ids"])

    def _padded(self, texts: Ragged, rows: Ints, filling: int) -> Tensor:
        return torch.as_tensor(texts.take(rows).padded(filling), device=device_of(self._model))

    def _inputs(self, prompts: Ragged, rows: Ints) -> dict[str, Tensor]:
        table = self._padded(prompts, rows, padding := self._model.config.pad_token_id)
        return {"input_ids": table, "attention_mask": table != padding}

    def fit(self, hierarchy: Hierarchy, seed: int) -> History:
        """Each epoch has every concept with children once, with another fifth of its relatives out of view."""
        settings, random, examples = self.settings, np.random.default_rng(seed), []
        for fold in (fold for epoch in range(settings.epochs) for fold in make_folds(hierarchy, seed + epoch)):
            for node, position in zip(fold.held, fold.positions, strict=True):
                if position.children:
                    shuffled = Position(position.parents, tuple(random.permutation(position.children)))
                    examples.append((_prompt(hierarchy, shuffled), _plain(hierarchy.names[node])))
        known = self._encoded(list(map(_plain, hierarchy.member_names)), LONGEST_PROMPT).values
        common = sorted(number for piece, number in self._tokenizer.get_vocab().items() if piece == piece.lower())
        self._narrow(np.union1d(known, common[:COMMON_PIECES]))
        if not examples:
            return History()
        prompts, names = map(self._encoded, zip(*examples, strict=True), (LONGEST_PROMPT, LONGEST_NAME), strict=True)
        answers = Ragged.of_lengths(names.lengths, np.searchsorted(self._pieces, names.values))

        def loss_of(rows: Ints) -> Tensor:
            self._model.eval()  # It trains too briefly to need dropout, which is slow on a CPU.
            before = self._model.prepare_decoder_input_ids_from_labels(self._padded(names, rows, IGNORED))
            labels = self._padded(answers, rows, IGNORED)
            return self._model(**self._inputs(prompts, rows), decoder_input_ids=before, labels=labels).loss

        size = -(-len(examples) // settings.epochs)
        return fit(
            self._model, loss_of, prompts.lengths, settings, seed=seed, description="Fine-tuning", epoch_size=size
        )

    @torch.inference_mode()
    def write(self, hierarchy: Hierarchy, positions: Sequence[Position]) -> list[list[tuple[str, float]]]:
        """Lower-case names for each position, with their probabilities."""
        self._model.eval()
        prompts = self._encoded([_prompt(hierarchy, position) for position in positions], LONGEST_PROMPT)
        found: list[list[tuple[str, float]]] = [[] for _ in positions]
        for rows in progress(batches(np.argsort(prompts.lengths, kind="stable"), POSITIONS_PER_BATCH), "Writing names"):
            for row, written, chance in self._search(self._inputs(prompts, rows), self.settings.beam):
                name = self._tokenizer.decode(written.tolist(), skip_special_tokens=True).strip()
                if name and self._tokenizer.unk_token_id not in written:
                    found[rows[row]].append((name, chance))
        return found

    def _search(self, inputs: dict[str, Tensor], beam: int) -> Iterator[tuple[int, Ints, float]]:
        """A beam search that drops unlikely names at once. The library's keeps all beams busy, at thrice the cost."""
        config, device = self._model.config, device_of(self._model)
        states, cache = self._model.encoder(**inputs)[0], None
        owners, chances = np.arange(len(states)), np.ones(len(states))
        written = np.full((len(states), 1), config.decoder_start_token_id)
        for _ in range(LONGEST_NAME):
            step = self._model(
                encoder_outputs=(states[owners],),
                attention_mask=inputs["attention_mask"][owners.tolist()],
                decoder_input_ids=torch.as_tensor(written[:, -1:], device=device),
                cache=cache,
                use_cache=True,
            )
            shares, places = (part.cpu().numpy().ravel() for part in step.logits[:, 0].softmax(1).topk(beam))
            pieces, sources = self._pieces[places], np.arange(len(owners)).repeat(beam)
            order = np.lexsort((-(longer := chances[sources] * shares), owners[sources]))
            order = order[longer[order] >= LEAST_PROBABILITY]
            ends = pieces[order] == config.eos_token_id
            yield from ((owners[sources[n]], written[sources[n], 1:], float(longer[n])) for n in order[ends])
            if not len(kept := order[~ends][rank_in_group(owners[sources[order[~ends]]]) < beam]):
                return
            owners, chances, cache = owners[sources[kept]], longer[kept], step.cache
            written = np.column_stack([written[sources[kept]], pieces[kept]])
            cache.reorder_cache(torch.as_tensor(sources[kept], device=device))

    def save(self, folder: Path) -> None:
        """Only what fine-tuning has changed."""
        tuned = {name: weight.half().cpu() for name, weight in self._model.named_parameters() if weight.requires_grad}
        save_file(tuned | {"pieces": torch.tensor(self._pieces)}, folder / WEIGHTS)
        (folder / SETTINGS).write_text(self.settings.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> Abstractor:
        abstractor = cls(AbstractorSettings.model_validate_json((folder / SETTINGS).read_bytes()), device)
        weights = load_file(folder / WEIGHTS)
        abstractor._narrow(weights.pop("pieces").numpy())
        abstractor._model.load_state_dict(weights, strict=False)
        return abstractor
