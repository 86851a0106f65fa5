"""Beam search over words that are generated or copied."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from gentaxo_core.models.gentaxo import Encoded, GenTaxo
from gentaxo_core.models.vocabulary import END, MASK, MAX_NAME_TOKENS


def beam_search(
    model: GenTaxo, encoded: Encoded, spellings: Tensor, width: int, floor: float
) -> Iterator[tuple[int, list[int], float]]:
    """Every (position, words, probability) that a beam could end with, down to the probability `floor`."""
    generable, device = model.encoder.generable, encoded.sentences.device
    positions = torch.arange(len(encoded.sentences), device=device)
    names = torch.full((len(positions), 1, 1), MASK, device=device)
    chances, state = torch.ones(len(positions), 1, device=device), encoded.sentences[:, None]
    columns = _columns(encoded.memory_words, generable)
    for length in range(MAX_NAME_TOKENS + 1):
        said = (names[..., None] == encoded.memory_words[:, None, None]).any(2)
        scores, state = model.decode(encoded, names[..., -1:], said, state, spellings)
        step = scores.softmax(-1)
        copied = step[..., generable:].clone()
        step[..., generable:] = 0
        step.scatter_add_(2, columns[:, None].expand_as(copied), copied)

        ended = chances * step[..., END]
        rows, beams = (ended > floor).nonzero(as_tuple=True)
        if length:
            found = positions[rows].tolist(), names[rows, beams, 1:].tolist(), ended[rows, beams].tolist()
            yield from zip(*found, strict=True)

        step[..., : END + 1] = 0
        best, best_columns = step.topk(min(width, step.shape[2]), dim=2)
        joint = (best * chances[..., None]).flatten(1)
        chances, picked = joint.topk(min(width, joint.shape[1]), dim=1)
        origin, column = (picked // best.shape[2])[..., None], best_columns.flatten(1).gather(1, picked)
        slot_words = nn.functional.pad(encoded.memory_words, (1, 0)).gather(1, (column - generable + 1).clamp(min=0))
        words = column.where(column < generable, slot_words)
        names, state = (
            torch.cat([names.take_along_dim(origin, 1), words[..., None]], 2),
            state.take_along_dim(origin, 1),
        )

        live = chances[:, 0] > floor
        if not live.any():
            return
        if not live.all():
            encoded = encoded.take(live)
            positions, names, chances, state, columns = (t[live] for t in (positions, names, chances, state, columns))


def _columns(memory_words: Tensor, generable: int) -> Tensor:
    """(positions, slots): where each slot's chance is summed. That is its word, or else the word's first slot."""
    if not memory_words.shape[1]:
        return memory_words
    first = (memory_words[..., None] == memory_words[:, None]).byte().argmax(2)
    return memory_words.where(memory_words < generable, generable + first)
