"""Pretrained vectors of texts, each computed once."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from gentaxo_core.names import natural_order
from gentaxo_core.pretrained import load_pretrained
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.taxonomy import Concept

TOKENS_PER_BATCH = 2048


def name_text(concept: Concept) -> str:
    return natural_order(concept.name)


def full_text(concept: Concept) -> str:
    name = name_text(concept)
    if concept.definition.lower().startswith(name.lower()):
        return concept.definition
    return f"{name}: {concept.definition}" if concept.definition else name


@cache
def _load_encoder(model: str, device: str) -> tuple[Any, Any]:
    tokenizer, encoder = load_pretrained(model, "vectors.model")
    halved = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")  # Twice as quick, where it is native.
    return tokenizer, encoder.to(device, torch.bfloat16 if halved else torch.float32).eval()


class Vectors:
    """Mean-pooled vectors of unit length. The encoder is loaded only when a text is new."""

    def __init__(self, settings: VectorSettings, device: str = "cpu") -> None:
        self.settings, self.device = settings, device
        self._known: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, width)"""
        if new := sorted(set(texts).difference(self._known)):
            self._encode(new)
        width = len(next(iter(self._known.values()), ()))
        return np.array([self._known[text] for text in texts], np.float32).reshape(len(texts), width)

    @torch.inference_mode()
    def _encode(self, texts: list[str]) -> None:
        tokenizer, encoder = _load_encoder(self.settings.model, self.device)
        pieces = tokenizer(texts, truncation=True, max_length=self.settings.max_tokens)["input_ids"]
        batches = []
        for length, equals in groupby(
            sorted(range(len(texts)), key=lambda i: len(pieces[i])), lambda i: len(pieces[i])
        ):
            rows, size = list(equals), TOKENS_PER_BATCH // length
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        for rows in progress(batches, "Encoding texts"):
            states = encoder(input_ids=torch.tensor([pieces[row] for row in rows], device=self.device))[0]
            pooled = torch.nn.functional.normalize(states.float().mean(dim=1), dim=1).half().cpu().numpy()
            self._known.update(zip((texts[row] for row in rows), pooled, strict=True))

    def save(self, folder: Path) -> None:
        index = {"settings": self.settings.model_dump(), "texts": list(self._known)}
        (folder / "vectors.json").write_text(json.dumps(index), encoding="utf-8")
        save_file({"vectors": np.array(list(self._known.values()))}, folder / "vectors.safetensors")

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> Vectors:
        index = json.loads((folder / "vectors.json").read_text(encoding="utf-8"))
        vectors = cls(VectorSettings(**index["settings"]), device)
        vectors._known = dict(zip(index["texts"], load_file(folder / "vectors.safetensors")["vectors"], strict=True))
        return vectors
