"""Words as numbers. The decoder can generate the first ones, the encoder knows some more, and any can be copied."""

from __future__ import annotations

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from gentaxo_core.names import tokens
from gentaxo_core.ragged import Ints, Ragged
from gentaxo_core.settings.models import EncoderSettings

PAD, UNKNOWN, MASK, END = range(4)
SPECIAL = ["[PAD]", "[UNKNOWN]", "[MASK]", "[END]"]
TEMPLATES = ["is a class of", "is a subclass of", "is a sibling of"]
"""By relation: parent, child, sibling."""
ENDINGS = 2048
MAX_NAME_TOKENS = 12


class Vocabulary:
    def __init__(self, words: Sequence[str], generable: int) -> None:
        self.words, self.generable, self.known = list(words), generable, len(words)
        self._numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def build(cls, names: Iterable[str], sentences: Iterable[str], settings: EncoderSettings) -> Vocabulary:
        in_names = Counter(word for name in names for word in dict.fromkeys(tokens(name)))
        generable = SPECIAL + [word for word, count in in_names.most_common() if count >= settings.min_word_count]
        in_corpus = Counter(word for sentence in sentences for word in tokens(sentence))
        frequent = [word for word, _ in in_corpus.most_common(settings.corpus_words)]
        words = dict.fromkeys([*generable, *TEMPLATES, *" ".join(TEMPLATES).split(), *frequent])
        return cls(list(words), len(generable))

    def number(self, word: str) -> int:
        """A new word gets the next free number, past the known ones."""
        if word not in self._numbers:
            self._numbers[word] = len(self.words)
            self.words.append(word)
        return self._numbers[word]

    def encode(self, texts: Iterable[Sequence[str]]) -> Ragged:
        return Ragged.of([[self.number(word) for word in text] for text in texts])

    def encode_names(self, names: Iterable[str]) -> Ragged:
        return self.encode(tokens(name)[:MAX_NAME_TOKENS] for name in names)

    def endings(self) -> Ints:
        """For each word so far, a hash of its last letters, which tells something about a rare word."""
        return np.array([zlib.crc32(word[-3:].encode()) % ENDINGS for word in self.words])

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"words": self.words[: self.known], "generable": self.generable}), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Vocabulary:
        return cls(**json.loads(path.read_text(encoding="utf-8")))
