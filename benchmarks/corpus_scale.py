"""How the work on a corpus grows: 100,000 abstracts, a million, 1% more, and then 1% that revises earlier ones.

    python benchmarks/corpus_scale.py TAXONOMY CORPUS.parquet SCRATCH_FOLDER

Each abstract is made of the real corpus's sentences, drawn at random, and each sentence is spliced from two halves, so
that new phrases keep coming as in real text. The time is that of ingesting, splitting, mining and counting phrases.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from measuring import GENTAXO, measure

PER_FILE, SENTENCES = 10_000, 7
EVERYTHING = "SELECT (FROM phrases SELECT count(*)) AS phrases, (FROM (FROM mentions LIMIT 0) SELECT count(*))"
RUNS = [("100,000", "small", 10), ("1,000,000", "large", 100), ("1% more", "large", 101), ("1% revised", "large", 102)]


def write_files(real: Path, folder: Path, count: int) -> list[Path]:
    table = pq.read_table(real, columns=["title", "abstract"])
    sentences = pc.split_pattern(table["abstract"].drop_null(), ". ").combine_chunks().flatten()
    halves = pc.extract_regex(sentences, r"^(?P<front>(?:\S+ ){4,10})(?P<back>.*[^.])").drop_null()
    paths = [folder / f"{number}.parquet" for number in range(count + 2)]
    for number, path in enumerate(paths):
        if not path.exists():
            random, ids = np.random.default_rng(number), 1 + number * PER_FILE + np.arange(PER_FILE)
            if number == count + 1:
                ids = 1 + random.choice(count * PER_FILE, PER_FILE, replace=False)
            drawn = (
                halves.field(side).take(random.integers(len(halves), size=PER_FILE * SENTENCES)) for side in (0, 1)
            )
            spliced = pc.binary_join_element_wise(*drawn, ".", "")
            abstracts = pc.binary_join(pa.ListArray.from_arrays(np.arange(PER_FILE + 1) * SENTENCES, spliced), " ")
            titles = table["title"].take(random.integers(len(table), size=PER_FILE))
            pq.write_table(pa.table({"pmid": ids, "title": titles, "abstract": abstracts}), path)
    return paths


def main(taxonomy: Path, real: Path, scratch: Path) -> None:
    (scratch / "corpus").mkdir(parents=True, exist_ok=True)
    paths = write_files(real, scratch / "corpus", 100)
    for name, home, count in RUNS:
        corpus = [argument for path in paths[:count] for argument in ("--corpus", path)]
        figures = measure([GENTAXO, "sql", "--taxonomy", taxonomy, *corpus, EVERYTHING], scratch / home)
        disk = sum(file.stat().st_size for file in (scratch / home).rglob("*") if file.is_file())
        print(json.dumps({"abstracts": name, **figures, "disk_mib": disk >> 20}), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
