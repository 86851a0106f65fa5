"""The three kinds of sequence encoder. Each turns (sentences, length) words into (sentences, length, width) states."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from gentaxo_core.models.vocabulary import PAD
from gentaxo_core.ragged import Ints, Ragged
from gentaxo_core.settings.models import EncoderSettings

Embed = Callable[[Tensor], Tensor]
LONGEST_SENTENCE = 256
MOST_PIECES = 6


class GruReader(nn.Module):
    def __init__(self, width: int, settings: EncoderSettings) -> None:
        super().__init__()
        between = settings.dropout if settings.layers > 1 else 0
        self.gru = nn.GRU(width, width // 2, settings.layers, batch_first=True, dropout=between, bidirectional=True)

    def forward(self, words: Tensor, embed: Embed, _spellings: Tensor) -> Tensor:
        packed = pack_padded_sequence(words, (words != PAD).sum(1).cpu(), batch_first=True, enforce_sorted=False)
        states = self.gru(packed._replace(data=embed(packed.data)))[0]
        return pad_packed_sequence(states, batch_first=True, total_length=words.shape[1])[0]


class TransformerReader(nn.Module):
    def __init__(self, width: int, settings: EncoderSettings) -> None:
        super().__init__()
        self.places = nn.Parameter(torch.randn(LONGEST_SENTENCE, width) * 0.2)
        heads = 2 if width % 4 else 4
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, 2 * width, settings.dropout, batch_first=True)
            for _ in range(settings.layers)
        )

    def forward(self, words: Tensor, embed: Embed, _spellings: Tensor) -> Tensor:
        places = torch.arange(words.shape[1], device=words.device).clamp(max=LONGEST_SENTENCE - 1)
        states = embed(words) + self.places[places]
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=words == PAD)
        return states


class BertReader(nn.Module):
    """A word's state is that of its first piece."""

    def __init__(self, width: int, settings: EncoderSettings) -> None:
        from gentaxo_core.pretrained import load_pretrained

        super().__init__()
        self.tokenizer, self.pretrained = load_pretrained(settings.bert, "encoder.bert")
        self.project = nn.Linear(self.pretrained.config.hidden_size, width)

    def pieces(self, words: Sequence[str]) -> Ints:
        """(words, pieces), filled with -1. The first word is PAD, and has none."""
        texts = [self.tokenizer.mask_token if word == "[MASK]" else word for word in words[1:]]
        found = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return Ragged.of([[], *(row[:MOST_PIECES] or [self.tokenizer.unk_token_id] for row in found)]).padded(-1)

    def forward(self, words: Tensor, _embed: Embed, spellings: Tensor) -> Tensor:
        pieces = spellings[words, 1:]
        used, counts = pieces >= 0, (pieces >= 0).sum(2)
        lengths, firsts = counts.sum(1, keepdim=True), 1 + counts.cumsum(1) - counts
        places = torch.arange(int(lengths.max()) + 2, device=words.device)
        ids = torch.where(places == 0, self.tokenizer.cls_token_id, self.tokenizer.sep_token_id).repeat(len(words), 1)
        ids[(places > 0) & (places <= lengths)] = pieces[used]
        states = self.pretrained(input_ids=ids, attention_mask=places <= lengths + 1)[0]
        return self.project(states.take_along_dim(firsts[..., None], 1))


READERS = {"gru": GruReader, "transformer": TransformerReader, "bert": BertReader}
