"""GenTaxo (Zeng et al., KDD 2021): encoders of a position's relations, a validity classifier and a name decoder."""

from __future__ import annotations

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn

from gentaxo_core.models.batching import SHARING_FEATURES, Batch, GraphBatch
from gentaxo_core.models.fusion import Fusion
from gentaxo_core.models.layers import GraphLayer, group_softmax
from gentaxo_core.models.sequence import SequenceEncoder
from gentaxo_core.models.vocabulary import MASK, PAD, UNKNOWN
from gentaxo_core.settings.models import GeneratorSettings

IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Encoded:
    """Every field has positions first."""

    sentences: Tensor
    """(positions, width)"""
    graphs: Tensor
    """(positions, graph width)"""
    fused: Tensor
    memory: Tensor
    """(positions, slots, width)"""
    memory_words: Tensor
    memory_before: Tensor

    def take(self, rows: Tensor) -> Encoded:
        return Encoded(*(getattr(self, field.name)[rows] for field in fields(self)))


class GraphEncoder(nn.Module):
    def __init__(self, word_width: int, vector_width: int, hops: int, settings: GeneratorSettings) -> None:
        super().__init__()
        self.from_words = nn.Linear(word_width, settings.graph_width)
        self.from_vectors = nn.Linear(vector_width, settings.graph_width) if settings.pretrained_nodes else None
        self.layers = nn.ModuleList(GraphLayer(settings.graph_layer, settings.graph_width) for _ in range(hops))
        self.importance = nn.Linear(settings.graph_width, 1)

    def forward(self, graph: GraphBatch, embeddings: nn.Embedding) -> Tensor:
        """The masked nodes' states, (positions, graph width)."""
        words = graph.words.where(graph.words < embeddings.num_embeddings, UNKNOWN)
        states = self.from_words(nn.functional.embedding_bag(words, embeddings.weight, padding_idx=PAD))
        if self.from_vectors:
            states = states + self.from_vectors(graph.vectors) * 4  # Unit vectors are small beside embeddings.
        for layer in self.layers:
            states = layer(states, graph.source, graph.target)
        return states.index_select(0, graph.centres)


class GenTaxo(nn.Module):
    def __init__(self, encoder: SequenceEncoder, vector_width: int, hops: int, settings: GeneratorSettings) -> None:
        super().__init__()
        self.fusion = Fusion(settings.fusion, encoder.width, settings.graph_width)
        width, fused = encoder.width, self.fusion.width
        self.encoder, self.name_weight = encoder, settings.name_weight
        self.copying = settings.copying and settings.fusion != "graphs"  # Words are copied from the sentences.
        self.sentence_importance = nn.Linear(width, 1)
        self.top_down = GraphEncoder(width, vector_width, hops, settings)
        self.bottom_up = GraphEncoder(width, vector_width, hops, settings)
        self.validity = nn.Sequential(
            nn.Linear(fused, width), nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1)
        )
        self.decoder = nn.GRU(2 * width + settings.graph_width, width, batch_first=True)
        self.readout = nn.Sequential(nn.Linear(3 * width + fused, width), nn.Tanh(), encoder.dropout)
        self.sharing = nn.Sequential(nn.Linear(SHARING_FEATURES, 32), nn.ReLU(), nn.Linear(32, width))
        self.glance = nn.Linear(width, width + 2)
        self.pointer = nn.Linear(2 * width, width + 2)

    def encode(self, batch: Batch) -> Encoded:
        states = self.encoder(batch.sentences, batch.spellings).flatten(0, 1)
        count, masks = len(batch.memory_words), states.index_select(0, batch.mask_places)
        weights = group_softmax(self.sentence_importance(masks).tanh(), batch.owners, count)
        sentences = masks.new_zeros(count, masks.shape[1]).index_add(0, batch.owners, weights * masks)
        down = self.top_down(batch.top_down, self.encoder.words)
        up = self.bottom_up(batch.bottom_up, self.encoder.words)
        beta = (self.top_down.importance(down).tanh() - self.bottom_up.importance(up).tanh()).sigmoid()
        slots = slice(None) if self.copying else slice(0)
        memory = nn.functional.embedding(batch.memory_places[:, slots], states)
        sentences, graphs, fused = self.fusion(sentences, self.encoder.dropout(beta * down + (1 - beta) * up))
        return Encoded(
            sentences,
            graphs,
            fused,
            memory + self.sharing(batch.memory_sharing[:, slots]),
            batch.memory_words[:, slots],
            batch.memory_before[:, slots],
        )

    def decode(
        self, encoded: Encoded, previous: Tensor, said: Tensor, state: Tensor, spellings: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The next word's scores, over the generable words and then the memory's slots, and the decoder's next state.

        `previous` is (positions, beams, steps), `said` tells which slots hold a word that is in the name so far,
        (positions, beams * steps, slots), and `state` is (positions, beams, width).
        The scores are (positions, beams * steps, generable + slots), before their softmax.
        """
        count, beams, steps = previous.shape
        previous = previous.flatten(1)
        words = self.encoder.embed(previous, spellings)
        same = (previous[..., None] == encoded.memory_words[:, None]).float()
        recalled = same @ encoded.memory / same.sum(-1, keepdim=True).clamp(min=1)
        inputs = torch.cat([words, recalled, encoded.graphs[:, None].expand(-1, beams * steps, -1)], dim=-1)
        states, state = self.decoder(inputs.view(count * beams, steps, -1), state.reshape(1, count * beams, -1))
        states = states.reshape(count, beams * steps, -1)

        continues = previous[..., None] == encoded.memory_before[:, None]

        def slot_scores(query: Tensor) -> Tensor:
            scores = query[..., 2:] @ encoded.memory.mT / 4 + 4 * (query[..., :1] * continues + query[..., 1:2] * said)
            return scores.masked_fill(encoded.memory_words[:, None] == PAD, IMPOSSIBLE)

        glanced = slot_scores(self.glance(states)).softmax(-1) @ encoded.memory
        fused = encoded.fused[:, None].expand(-1, beams * steps, -1)
        readout = self.readout(torch.cat([words, states, glanced, fused], dim=-1))
        copies = slot_scores(self.pointer(torch.cat([readout, states], dim=-1)))
        return torch.cat([self.encoder.word_scores(readout), copies], dim=-1), state.view(count, beams, -1)

    def forward(self, batch: Batch, names: Tensor) -> Tensor:
        """The joint loss. `names` is (positions, length), all PAD where a position is invalid."""
        encoded, generable = self.encode(batch), self.encoder.generable
        valid = names[:, 0] != PAD
        validity_loss = nn.functional.binary_cross_entropy_with_logits(
            self.validity(encoded.fused)[:, 0], valid.float()
        )

        previous = nn.functional.pad(names[:, :-1], (1, 0), value=MASK)
        said = (previous[..., None] == encoded.memory_words[:, None]).cumsum(1) > 0
        scores, _ = self.decode(encoded, previous[:, None], said, encoded.sentences[:, None], batch.spellings)
        used = names != PAD
        chances, words = scores[used].float().log_softmax(-1), names[used]
        copyable = (names[..., None] == encoded.memory_words[:, None])[used]
        generated = chances.gather(1, words.where(words < generable, UNKNOWN)[:, None])
        generated = generated.masked_fill(((words >= generable) & copyable.any(1))[:, None], IMPOSSIBLE)
        ways = torch.cat([generated, chances[:, generable:].masked_fill(~copyable, IMPOSSIBLE)], dim=1)
        return validity_loss - self.name_weight * ways.logsumexp(1).sum() / len(names)
