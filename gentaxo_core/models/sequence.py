"""The sequence encoder, and its pre-training on masked concept tokens (MCT)."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from gentaxo_core.models.checkpoints import History
from gentaxo_core.models.readers import READERS, BertReader
from gentaxo_core.models.training import device_of, fit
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
        self.reader = READERS[settings.kind](self.width, settings)

    def spellings(self, vocabulary: Vocabulary) -> Tensor:
        """(words so far, 1 or more): each word's ending, and for a BERT its pieces."""
        pieces = [self.reader.pieces(vocabulary.words)] if isinstance(self.reader, BertReader) else []
        return torch.as_tensor(np.hstack([vocabulary.endings()[:, None], *pieces]), device=device_of(self))

    def embed(self, words: Tensor, spellings: Tensor) -> Tensor:
        """Words (...) give (..., width)."""
        known = words.where(words < self.words.num_embeddings, UNKNOWN)
        return self.dropout(self.words(known) + self.endings(spellings[words, 0]))

    def forward(self, words: Tensor, spellings: Tensor) -> Tensor:
        """Padded words (sentences, length) give (sentences, length, width)."""
        return self.reader(words, partial(self.embed, spellings=spellings), spellings).float()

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
    spellings, answers = encoder.spellings(vocabulary), torch.tensor(targets, device=device)
    head = nn.Linear(encoder.width, encoder.width).to(device)

    def loss_of(rows: Ints) -> Tensor:
        words = torch.as_tensor(table.take(rows).padded(PAD), device=device)
        states = encoder(words, spellings)[words == MASK]
        return nn.functional.cross_entropy(encoder.word_scores(head(states)), answers[rows])

    return fit(nn.ModuleList([encoder, head]), loss_of, table.lengths, settings, seed=seed, description="Pre-training")
