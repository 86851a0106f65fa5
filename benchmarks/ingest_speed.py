"""`gentaxo ingest` beside pubmed_parser, each on every core, on eight copies of a PubMed file with fresh ids.

pip install pubmed_parser
python benchmarks/ingest_speed.py pubmed20n0014.xml.gz
"""

import gzip
import json
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pubmed_parser
from measuring import GENTAXO, measure

COPIES = 8


def parse(path: Path) -> int:
    return sum(1 for _ in pubmed_parser.parse_medline_xml(str(path)))


def main(source: Path) -> None:
    content = gzip.decompress(source.read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{number}.xml.gz") for number in range(1, COPIES + 1)]
        for number, path in enumerate(paths, 1):
            path.write_bytes(gzip.compress(re.sub(rb"(<PMID[^>]*>)", rb"\g<1>%d00" % number, content), 3))
        ours = measure([GENTAXO, "ingest", *paths], Path(scratch, "home"))
        started = time.monotonic()
        with ProcessPoolExecutor() as pool:
            records = sum(pool.map(parse, paths))
        theirs = round(time.monotonic() - started, 1)
    print(
        json.dumps({"records": records, **ours, "peer_seconds": theirs, "speedup": round(theirs / ours["seconds"], 2)})
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
