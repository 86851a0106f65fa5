"""`synonyms.tsv`: corpus phrases that restate a concept, and so are no new concepts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.formats.tables import write_table
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import name_key, natural_order, stems
from gentaxo_core.passages import quotations
from gentaxo_core.taxonomy import Concept


@dataclass(frozen=True)
class Restatement:
    text: str
    of: Concept
    kind: str
    documents: int

    def concept(self) -> Concept:
        return Concept("", self.text)


def restatements(hierarchy: Hierarchy, phrases: pa.Table) -> list[Restatement]:
    """Those that the taxonomy does not list yet, the commonest first."""
    lexicon, found = Lexicon(hierarchy), []
    columns = phrases.select(["key", "text", "documents"]).to_pydict().values()
    for node, key, text, documents in zip(Phrases(phrases).restated(lexicon), *columns, strict=True):
        if node is not None and name_key(text) not in lexicon.exact:
            concept = hierarchy.concepts[node]
            kind = _kind(text, concept) if key in lexicon.variants else "abbreviation"
            found.append(Restatement(text, concept, kind, int(documents)))
    return sorted(found, key=lambda restatement: -restatement.documents)


def _kind(text: str, concept: Concept) -> str:
    labels = (concept.name, *concept.synonyms)
    if any(name_key(natural_order(label)) == name_key(text) for label in labels):
        return "word order"
    return "number" if stems(text) in map(stems, labels) else "spelling"


def write_synonyms(path: Path, found: Sequence[Restatement], passages: pa.Table | None) -> None:
    quoted = quotations(passages, len(found), len(passages)) if passages else [[] for _ in found]
    rows = []
    for restatement, sample in zip(found, quoted, strict=True):
        wanted = name_key(restatement.text)
        evidence = next((str(quotation) for quotation in sample if name_key(quotation.term) == wanted), "")
        concept = restatement.of
        rows.append([restatement.text, concept.id, concept.name, restatement.kind, restatement.documents, evidence])
    write_table(path, ["synonym", "concept_id", "concept_name", "kind", "documents", "evidence"], rows)
