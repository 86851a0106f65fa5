"""Turn positions into the tensors of one GenTaxo step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gentaxo_core.models.inputs import MASKED, RELATIONS, Contexts, Subgraphs
from gentaxo_core.models.sequence import SequenceEncoder
from gentaxo_core.models.training import device_of
from gentaxo_core.models.vocabulary import END, MASK, PAD, TEMPLATES, UNKNOWN, Vocabulary
from gentaxo_core.ragged import Floats, Ints, Ragged, counting_up

SHARING_FEATURES = 5 * len(RELATIONS)


@dataclass(frozen=True)
class GraphBatch:
    """The subgraphs of a batch as one graph, with self-loops."""

    words: Tensor
    """(nodes, length)"""
    vectors: Tensor
    """(nodes, vector width); zero for a masked node"""
    source: Tensor
    target: Tensor
    centres: Tensor
    """(positions,)"""


@dataclass(frozen=True)
class Batch:
    spellings: Tensor
    sentences: Tensor
    """(distinct sentences, length): each is encoded once, however many positions have it"""
    mask_places: Tensor
    """(relatives,): where each relative's [MASK] is among the flattened sentence states"""
    owners: Tensor
    """(relatives,): the position of each"""
    memory_places: Tensor
    """(positions, slots): the same for each word of the relatives' names, and for each name's end"""
    memory_words: Tensor
    """(positions, slots); PAD where a slot is unused"""
    memory_before: Tensor
    """(positions, slots): the word before, or MASK at a name's start"""
    memory_sharing: Tensor
    """(positions, slots, SHARING_FEATURES): how many parents, children and siblings have that word or word pair"""
    top_down: GraphBatch
    bottom_up: GraphBatch


class Batcher:
    """Holds every concept's name, tokenised once."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        encoder: SequenceEncoder,
        names: Sequence[str],
        vectors: Floats,
        short_templates: bool,
    ) -> None:
        self.device = device_of(encoder)
        self._templates = vocabulary.encode([*([t] if short_templates else t.split()), "[MASK]"] for t in TEMPLATES)
        # The last row serves MASKED.
        self.names = Ragged.joined([vocabulary.encode_names(names), Ragged.of([[MASK]])])
        self._vectors = self._tensor(np.concatenate([vectors, np.zeros_like(vectors[:1])]))
        self._spellings = encoder.spellings(vocabulary)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def sizes(self, contexts: Contexts) -> Ints:
        """The memory slots of each position."""
        relatives = contexts.relatives
        return np.bincount(relatives.owners, self.names.lengths[relatives.values[:, 0]] + 1).astype(np.int64)

    def targets(self, concepts: Ints) -> Tensor:
        """(positions, length): each name and its END; all PAD for an invalid position."""
        names = self.names.take(concepts % len(self.names))
        table = _followed_by(names, Ragged.of([[END]] * len(names))).padded(PAD)
        table[concepts == MASKED] = PAD
        return self._tensor(table)

    def __call__(self, contexts: Contexts) -> Batch:
        relatives = contexts.relatives
        concepts, relations = relatives.values.T
        distinct, sentence_of = np.unique(concepts * len(RELATIONS) + relations, return_inverse=True)
        distinct_concepts, distinct_relations = np.divmod(distinct, len(RELATIONS))
        sentences = _followed_by(self.names.take(distinct_concepts), self._templates.take(distinct_relations))
        table = sentences.padded(PAD)
        starts = sentence_of * table.shape[1]

        slots = _followed_by(self.names.take(concepts), Ragged.of_lengths(np.ones_like(concepts), concepts * 0 + END))
        place, owners = counting_up(slots.lengths), relatives.owners[slots.owners]
        before = np.where(place == 0, MASK, np.roll(slots.values, 1))
        family = np.zeros((len(contexts), len(RELATIONS)), np.float32)
        np.add.at(family, (relatives.owners, relations), 1)
        sharing = _sharing(owners, relations[slots.owners], slots.values, before, family)
        layout = Ragged.grouped(owners, np.arange(1, len(owners) + 1), len(contexts)).padded()

        def laid_out(values: np.ndarray) -> Tensor:
            return self._tensor(np.concatenate([np.zeros_like(values[:1]), values])[layout])

        return Batch(
            spellings=self._spellings,
            sentences=self._tensor(table),
            mask_places=self._tensor(starts + sentences.lengths[sentence_of] - 1),
            owners=self._tensor(relatives.owners),
            memory_places=laid_out(starts[slots.owners] + place),
            memory_words=laid_out(slots.values),
            memory_before=laid_out(before),
            memory_sharing=laid_out(sharing),
            top_down=self._graph(contexts.top_down),
            bottom_up=self._graph(contexts.bottom_up),
        )

    def _graph(self, subgraphs: Subgraphs) -> GraphBatch:
        centres, concepts = subgraphs.nodes.offsets[:-1], subgraphs.nodes.values % len(self.names)
        loops = np.arange(len(concepts)).repeat(2).reshape(-1, 2)
        edges = self._tensor(np.concatenate([subgraphs.edges.values + centres[subgraphs.edges.owners, None], loops]).T)
        words = self._tensor(self.names.take(concepts).padded(PAD))
        return GraphBatch(words, self._vectors[concepts], edges[0], edges[1], self._tensor(centres))


def _followed_by(first: Ragged, second: Ragged) -> Ragged:
    owners, values = np.concatenate([first.owners, second.owners]), np.concatenate([first.values, second.values])
    return Ragged.grouped(owners, values, len(first))


def _sharing(owners: Ints, relations: Ints, words: Ints, before: Ints, family: Floats) -> Floats:
    """(slots, SHARING_FEATURES), from (slots,) arrays and the (positions, relations) counts of relatives."""
    stride = max(int(words.max()), UNKNOWN, MASK) + 1
    features = []
    for key in (owners * stride + words, (owners * stride + words) * stride + before):
        groups = np.unique(key, return_inverse=True)[1]
        counts = np.bincount(groups * len(RELATIONS) + relations, minlength=(groups.max() + 1) * len(RELATIONS))
        shared = counts.reshape(-1, len(RELATIONS))[groups]
        features += [np.log1p(shared), np.minimum(1, shared / np.maximum(1, family[owners]))]
    return np.concatenate([*features, np.log1p(family[owners])], axis=1, dtype=np.float32)
