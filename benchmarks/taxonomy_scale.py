"""A refresh of 10,000 and of 100,000 synthetic concepts, with the same number of training steps and no corpus.

    python benchmarks/taxonomy_scale.py SCRATCH_FOLDER

A tenth of the concepts are children of one parent. A name is a made-up modifier before its parent's head.
"""

import json
import random
import sys
from pathlib import Path

from measuring import GENTAXO, measure

from gentaxo_core.formats.tables import write_table

STEPS, GIVEN = 100, 1000
SYLLABLES = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]


def write_taxonomy(size: int, folder: Path) -> None:
    draw = random.Random(size)
    words = sorted({"".join(draw.choices(SYLLABLES, k=3)) for _ in range(size // 4)})
    rows, names = [(0, "thing", "")], {"thing"}
    while len(rows) < size + GIVEN:
        parent = 1 if len(rows) % 10 == 9 else draw.randrange(1 + min(len(rows), size) // 5)
        head = rows[parent][1].split()[-1] if parent and draw.random() < 0.7 else draw.choice(words)
        name = f"{draw.choice(words)} {head}"
        if name not in names:
            names.add(name)
            rows.append((len(rows), name, str(parent)))
    write_table(folder / "taxonomy.tsv", ["id", "name", "parents"], rows[:size])
    write_table(folder / "concepts.tsv", ["name"], ([name] for _, name, _ in rows[size:]))


def main(scratch: Path) -> None:
    steps = [f"--set={model}.max_steps={STEPS}" for model in ("generator", "taxoexpan")]
    for size in (10_000, 100_000):
        write_taxonomy(size, folder := scratch / str(size))
        inputs = ["--taxonomy", folder / "taxonomy.tsv", "--concepts", folder / "concepts.tsv"]
        figures = measure([GENTAXO, "refresh", *inputs, *steps, "--out", folder / "out"], folder / "home")
        print(json.dumps({"concepts": size, **figures}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
