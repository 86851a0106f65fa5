"""Split a shard into sentences with spaCy."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import SettingsError
from gentaxo_core.names import fold, tidy
from gentaxo_core.settings.completion import SentenceSettings

SENTENCES_VERSION = 1
SCHEMA = pa.schema(
    {"line": pa.int32(), "row": pa.int32(), "number": pa.int32(), "text": pa.string(), "folded": pa.string()}
)
"""`line` counts a shard's sentences, and `number` those of a document. A title is sentence 0."""
LONGEST_WORD = 60
WORDS_PER_CALL = 5000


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


def write_sentences(shard: Path, target: Path, settings: SentenceSettings) -> None:
    documents = pq.ParquetFile(shard).read(["row", "title", "abstract"]).to_pydict()
    abstracts = split_sentences([tidy(text) for text in documents["abstract"]], settings)
    found: list[tuple[Any, ...]] = [
        (row, number, sentence)
        for row, title, abstract in zip(documents["row"], documents["title"], abstracts, strict=True)
        for number, sentence in enumerate([tidy(title), *abstract])
        if sentence
    ]
    rows, numbers, texts = ([sentence[field] for sentence in found] for field in range(3))
    table = pa.table([range(len(found)), rows, numbers, texts, list(map(fold, texts))], schema=SCHEMA)
    pq.write_table(table, target, compression="zstd", use_dictionary=False)


def split_sentences(texts: Sequence[str], settings: SentenceSettings) -> Iterator[list[str]]:
    """The sentences of texts that have single spaces."""
    pipeline = load_pipeline(settings.pipeline)
    if settings.pipeline:
        return ([sentence.text.strip() for sentence in document.sents] for document in pipeline.pipe(texts))
    return _split_by_rule(texts, pipeline)


def _split_by_rule(texts: Sequence[str], pipeline: Any) -> Iterator[list[str]]:
    """The sentencizer decides from the word that holds the mark, so spaCy is asked once about each such word."""
    marks = re.escape("".join(sorted(pipeline.get_pipe("sentencizer").punct_chars)))
    marked = re.compile(rf"[{marks}][^\w ]{{0,4}}(?= )")
    ends = [[match.end() for match in marked.finditer(text)] for text in texts]
    words = [
        [text[max(0, end - LONGEST_WORD) : end].rpartition(" ")[2] for end in places]
        for text, places in zip(texts, ends, strict=True)
    ]
    distinct = sorted({word for group in words for word in group})
    closing = set()
    for first in range(0, len(distinct), WORDS_PER_CALL):
        asked = distinct[first : first + WORDS_PER_CALL]
        following = list(accumulate(len(word) + len(" x ") for word in asked))
        for sentence in pipeline(" x ".join(asked) + " x").sents:
            place = bisect_right(following, sentence.start_char)
            if sentence.start_char == following[place] - len("x "):
                closing.add(asked[place])
    for text, places, group in zip(texts, ends, words, strict=True):
        cuts = [end for end, word in zip(places, group, strict=True) if word in closing]
        yield [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]
