"""Text as Arrow arrays, worked on without a Python object for each word."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.names import fold

_FOLDED_BYTES = fold(bytes(range(128)).decode()).encode() + b" " * 128


def characters(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets (texts + 1,) and the UTF-8 bytes that they point into."""
    _, offsets, content = texts.buffers()
    places = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    return places, np.frombuffer(content or b"", np.uint8)


def folded(texts: pa.StringArray) -> pa.StringArray:
    """`fold` of each text. Only those that are not ASCII go through Python."""
    offsets, content = characters(texts)
    plain = pa.StringArray.from_buffers(
        len(texts), pa.py_buffer(offsets), pa.py_buffer(content.tobytes().translate(_FOLDED_BYTES))
    )
    others = pc.invert(pc.string_is_ascii(texts))
    return pc.replace_with_mask(plain, others, pa.array(map(fold, texts.filter(others).to_pylist()), pa.string()))


def split_words(texts: pa.StringArray) -> tuple[pa.StringArray, np.ndarray]:
    """Words, each with the one space after it, and where each text's words begin among those (texts + 1,).

    With their spaces they lie end to end, so none is copied.
    """
    offsets, content = characters(pc.binary_join_element_wise(texts, "", " "))
    is_bound = np.ones(offsets[-1] + 1, bool)
    np.equal(content[: offsets[-1]], ord(" "), out=is_bound[1:])
    bounds = np.flatnonzero(is_bound).astype(np.int32)
    words = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(content))
    return words, np.searchsorted(bounds, offsets)


def by_distinct(function: Callable[[str], Any], texts: pa.StringArray, kind: pa.DataType) -> pa.Array:
    """The function of each text, called once for each distinct one."""
    encoded = pc.dictionary_encode(texts)
    return pa.array(map(function, encoded.dictionary.to_pylist()), kind).take(encoded.indices)
