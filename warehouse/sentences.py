"""Split a shard into sentences with spaCy."""

from __future__ import annotations

import threading
from bisect import bisect_right
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gentaxo_core.errors import SettingsError
from gentaxo_core.ragged import Flags, Ragged, counting_up
from gentaxo_core.settings.completion import SentenceSettings
from warehouse.arrays import characters
from warehouse.store import Outcome

SENTENCES_VERSION = 2
SENTENCE_FILE = "sentences.parquet"
SCHEMA = pa.schema({"line": pa.int32(), "row": pa.int32(), "number": pa.int32(), "text": pa.string()})
"""`line` counts a shard's sentences, and `number` those of a document. A title is sentence 0."""
LONGEST_WORD = 60
WORDS_PER_CALL = 5000
SURELY_CLOSING = r"""^[^.]*([a-z]{2}|[A-Z]{2}s?)\.$|[0-9%)\]]\.$|^[^.]*(\w[?!]|[}"]\.)$"""
"""Words that spaCy would say end a sentence, once its known abbreviations are set aside. It need not be asked."""
_LOADING = threading.Lock()
_MAY_CLOSE = np.array([not (code < 128 and chr(code).isalnum()) and chr(code) != "," for code in range(256)])
"""By a word's last byte."""


@cache
def load_pipeline(name: str | None) -> Any:
    import spacy

    try:
        pipeline = spacy.load(name) if name else spacy.blank("en")
    except OSError as error:
        raise SettingsError(f"setting sentences.pipeline: spaCy has no pipeline {name!r} here") from error
    if not {"parser", "senter", "sentencizer"} & set(pipeline.pipe_names):
        pipeline.add_pipe("sentencizer")
    return pipeline


def write_sentences(shard: Path, settings: SentenceSettings, folder: Path) -> Outcome:
    documents = pq.ParquetFile(shard).read(["title", "abstract"], use_threads=False)
    titles, abstracts = (column.combine_chunks() for column in documents.columns)
    split = split_sentences(abstracts, settings)
    rows = np.concatenate([np.arange(len(titles)), pc.list_parent_indices(split).to_numpy()])
    numbers = np.concatenate([np.zeros(len(titles), int), 1 + counting_up(np.diff(split.offsets).astype(np.int64))])
    texts = pa.concat_arrays([titles, split.flatten()])
    order = np.argsort(rows, kind="stable")
    order = order[np.diff(characters(texts)[0])[order] > 0]
    table = pa.table([np.arange(len(order)), rows[order], numbers[order], texts.take(order)], schema=SCHEMA)
    options = {"use_dictionary": False, "write_statistics": False}
    pq.write_table(table, folder / SENTENCE_FILE, compression="lz4", **options)
    return Outcome()


def read_sentences(path: Path) -> pa.RecordBatch:
    table = pq.ParquetFile(path).read(use_threads=False)
    return pa.record_batch([column.combine_chunks() for column in table.columns], schema=SCHEMA)


def split_sentences(texts: pa.StringArray, settings: SentenceSettings) -> pa.ListArray:
    """The sentences of texts that have single spaces."""
    with _LOADING:
        pipeline = load_pipeline(settings.pipeline)
    if settings.pipeline:
        found = [[sentence.text.strip() for sentence in text.sents] for text in pipeline.pipe(texts.to_pylist())]
        return pa.array(found, pa.list_(pa.string()))
    offsets, content = characters(texts)
    spaces = np.flatnonzero(content[offsets[0] : offsets[-1]] == ord(" ")) + offsets[0]
    marked = np.flatnonzero(_MAY_CLOSE[content[spaces - 1]])
    ends = spaces[marked]
    owners = np.searchsorted(offsets, ends, "right") - 1
    starts = np.maximum(offsets[owners], np.where(marked > 0, spaces[marked - 1] + 1, 0))
    closes = _closes_sentence(_slices(content, starts, ends), pipeline)
    firsts = Ragged.grouped(
        np.concatenate([np.arange(len(texts)), owners[closes]]),
        np.concatenate([offsets[:-1], ends[closes] + 1]),
        len(texts),
    )
    lasts = np.append(firsts.values[1:] - 1, 0)
    lasts[firsts.offsets[1:] - 1] = offsets[1:]
    return pa.ListArray.from_arrays(firsts.offsets.astype(np.int32), _slices(content, firsts.values, lasts))


def _slices(content: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.StringArray:
    """Pieces of UTF-8 text that are in order and don't overlap."""
    bounds = np.append(np.stack([starts, ends], axis=1), ends[-1:] if len(ends) else 0).astype(np.int32)
    pieces = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(content))
    return pieces.take(np.arange(0, len(pieces), 2))


def _closes_sentence(words: pa.StringArray, pipeline: Any) -> Flags:
    """The sentencizer decides from the word that holds the mark, so spaCy is asked once about each such word."""
    encoded = pc.dictionary_encode(pc.utf8_slice_codeunits(words, -LONGEST_WORD))
    abbreviations = pa.array(list(pipeline.tokenizer.rules))
    known = pc.is_in(pc.utf8_ltrim(encoded.dictionary, "([\"'"), abbreviations)
    sure = pc.and_not(pc.match_substring_regex(encoded.dictionary, SURELY_CLOSING), known)
    closes = sure.to_numpy(zero_copy_only=False)
    marks = "".join(sorted(pipeline.get_pipe("sentencizer").punct_chars))
    others = pc.indices_nonzero(pc.invert(sure))
    others = others.filter(pc.match_substring_regex(encoded.dictionary.take(others), rf"[{marks}][^\pL\pN_ ]{{0,4}}$"))
    unsure = list(zip(others.to_pylist(), encoded.dictionary.take(others).to_pylist(), strict=True))
    for first in range(0, len(unsure), WORDS_PER_CALL):
        numbers, asked = zip(*unsure[first : first + WORDS_PER_CALL], strict=True)
        following = list(accumulate(len(word) + len(" x ") for word in asked))
        for sentence in pipeline(" x ".join(asked) + " x").sents:
            place = bisect_right(following, start := sentence.start_char)
            closes[numbers[place]] |= start == following[place] - len("x ")
    return closes[encoded.indices.to_numpy()]
