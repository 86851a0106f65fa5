"""Write the user's taxonomy with the accepted changes, and a readable list of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gentaxo_core import formats
from gentaxo_core.curation.admission import Admission
from gentaxo_core.curation.verdicts import Standing, Verdict
from gentaxo_core.errors import InputError
from gentaxo_core.files import refuse_overwrite
from gentaxo_core.formats.streams import create_text, plain_suffix
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.settings.taxonomy import TaxonomySettings


@dataclass(frozen=True)
class Applied:
    added: int
    synonyms: int
    already_there: int
    conflicts: list[str]
    listing: Path
    written: dict[str, str]
    """The ids of the verdicts that went into the file, and the id of each new concept."""


def apply_verdicts(source: Path, standing: Standing, target: Path, settings: TaxonomySettings) -> Applied:
    """The other files are named after `target`: `NAME.changes.txt`, `NAME.changes.kgcl`, and so on."""
    document = formats.load(source, settings)
    if plain_suffix(target) != document.completed_suffix:
        raise InputError(target, f"the taxonomy keeps its format, so this name must end in {document.completed_suffix}")
    stem = target.with_name(target.name.removesuffix(".gz")).with_suffix(".changes")
    refuse_overwrite([listing := Path(f"{stem}.txt")], [source])
    admission = Admission(Hierarchy.of(document.taxonomy), standing)
    if not document.holds_synonyms:
        problem = "the synonym is only in the change files, since this format holds none"
        admission.conflicts += [f"{verdict.name}: {problem}" for _, verdict in admission.synonyms]
    ids = formats.write_changed(document, admission.changes(), target, stem)
    with create_text(listing) as file:
        file.writelines(
            f"{line}\n" for line in (f"Changes from {source.name} to {target.name}", *_lines(admission, ids))
        )
    new = zip(admission.admitted, admission.growth.concepts[len(admission.start) :], strict=True)
    written = {admitted.verdict.id: ids[concept.id] for admitted, concept in new}
    written |= {verdict.id: "" for _, verdict in admission.synonyms if document.holds_synonyms}
    counts = len(admission.admitted), len(admission.synonyms), len(admission.present)
    return Applied(*counts, admission.conflicts, listing, written)


def _lines(admission: Admission, ids: Mapping[str, str]) -> Iterator[str]:
    grown = admission.growth.hierarchy()

    def named(*nodes: int) -> str:
        return "; ".join(f"{c.name} ({ids.get(c.id, c.id)})" for c in (grown.concepts[node] for node in nodes))

    def signed(verdict: Verdict) -> str:
        return f"{verdict.who}, {verdict.when:%Y-%m-%d}"

    added = []
    for node, verdict in enumerate((admitted.verdict for admitted in admission.admitted), len(admission.start)):
        details = {
            "under": named(*grown.parents[node]),
            "over": named(*grown.children[node]),
            "proposed as": verdict.proposed if verdict.proposed != verdict.name else "",
            "definition": verdict.definition,
            "sources": ", ".join(verdict.sources),
            "accepted by": signed(verdict),
        }
        added.append(named(node) + "".join(f"\n    {label}: {text}" for label, text in details.items() if text))
    sections = {
        "Conflicts": admission.conflicts,
        "New concepts": added,
        "New synonyms": [f"{v.name}, of {named(node)}; by {signed(v)}" for node, v in admission.synonyms],
        "Already in the taxonomy": [verdict.name for verdict in admission.present],
    }
    for title, entries in sections.items():
        yield from ("", f"{title}: {len(entries):,}", *(f"  - {entry}" for entry in entries))
