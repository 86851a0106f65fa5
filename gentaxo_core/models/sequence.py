"""The sequence encoder, and its pre-training on masked concept tokens (MCT)."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from gentaxo_core.models.training import History, device_of, fit
from gentaxo_core.models.vocabulary import ENDINGS, MASK, PAD, UNKNOWN, Vocabulary
from gentaxo_core.names import tokens
from gentaxo_core.ragged import Ints
from gentaxo_core.settings.models import EncoderSettings, PretrainingSettings


class SequenceEncoder(nn.Module):
    def __init__(self, vocabulary: Vocabulary, settings: EncoderSettings) -> None:
        super().__init__()
        self.generable, self.width = vocabulary.generable, 2 * (settings.width // 2 or 1)
        self.words = nn.Embedding(vocabulary.known, self.width)
        self.endings = nn.Embedding(ENDINGS, self.width)
        nn.init.normal_(self.words.weight, std=0.2)
        nn.init.normal_(self.endings.weight, std=0.1)
        self.word_bias = nn.Parameter(torch.zeros(self.generable))
        self.dropout = nn.Dropout(settings.dropout)
        between = settings.dropout if settings.layers > 1 else 0
        self.gru = nn.GRU(
            self.width, self.width // 2, settings.layers, batch_first=True, dropout=between, bidirectional=True
        )

    def embed(self, words: Tensor, endings: Tensor) -> Tensor:
        """Words (...) give (..., width). `endings` is the vocabulary's table."""
        return self.words(words.where(words < self.words.num_embeddings, UNKNOWN)) + self.endings(endings[words])

    def forward(self, words: Tensor, endings: Tensor) -> Tensor:
        """Padded words (sentences, length) give (sentences, length, width)."""
        packed = pack_padded_sequence(words, (words != PAD).sum(1).cpu(), batch_first=True, enforce_sorted=False)
        embedded = packed._replace(data=self.dropout(self.embed(packed.data, endings)))
        return pad_packed_sequence(self.gru(embedded)[0], batch_first=True, total_length=words.shape[1])[0]

    def word_scores(self, states: Tensor) -> Tensor:
        """States (..., width) give (..., generable). The weights are the embeddings, so pre-training shapes both."""
        return nn.functional.linear(states, self.words.weight[: self.generable], self.word_bias)


def pretrain(
    encoder: SequenceEncoder,
    vocabulary: Vocabulary,
    mentions: Iterable[tuple[str, int, int]],
    settings: PretrainingSettings,
    seed: int,
) -> History:
    """Predict each token of each (sentence, start, end) mention from the tokens around it."""
    windows, targets, places = [], [], []
    for sentence, start, end in mentions:
        before, inside = tokens(sentence[:start]), tokens(sentence[start:end])
        words = [*before, *inside, *tokens(sentence[end:])]
        for place in range(len(before), len(before) + len(inside)):
            if (target := vocabulary.number(words[place])) < vocabulary.generable:
                first = max(0, place - settings.window)
                windows.append(words[first : place + settings.window + 1])
                targets.append(target)
                places.append(place - first)
    if not targets:
        return History()
    device, table = device_of(encoder), vocabulary.encode(windows)
    table.values[table.offsets[:-1] + np.array(places)] = MASK
    endings, answers = torch.as_tensor(vocabulary.endings(), device=device), torch.tensor(targets, device=device)
    head = nn.Linear(encoder.width, encoder.width).to(device)

    def loss_of(rows: Ints) -> Tensor:
        words = torch.as_tensor(table.take(rows).padded(PAD), device=device)
        states = encoder(words, endings)[words == MASK]
        return nn.functional.cross_entropy(encoder.word_scores(head(states)), answers[rows])

    return fit(nn.ModuleList([encoder, head]), loss_of, table.lengths, settings, seed=seed, description="Pre-training")
