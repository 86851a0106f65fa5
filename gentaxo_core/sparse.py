"""Small operations on sparse tables."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from gentaxo_core.ragged import Ints, counting_up


def links(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """1 at each of those places."""
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape).sign()


def scaled_rows(table: sparse.sparray, factors: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(factors.astype(np.float32)) @ table)


def scaled_columns(table: sparse.sparray, factors: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(table @ sparse.diags_array(factors.astype(np.float32)))


def strongest(table: sparse.sparray, most: int) -> sparse.csr_array:
    """The `most` highest values of each row."""
    table = sparse.csr_array(table)
    lengths = np.diff(table.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    kept = np.lexsort((-table.data, rows))[counting_up(lengths) < most]
    return sparse.csr_array((table.data[kept], (rows[kept], table.indices[kept])), table.shape)
