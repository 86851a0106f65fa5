"""The verdict sheet: a run's undecided proposals, with columns to fill in."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gentaxo_core.curation.verdicts import Decision, Standing, Subject, Verdict
from gentaxo_core.errors import GenTaxoError, InputError
from gentaxo_core.formats.tables import Row, find_table, header_key, join_list, read_table, split_list, write_table
from gentaxo_core.publishing.review import Choice, Entry, Review, key_of

FILLED = ("verdict", "reason", "new name", "new parents", "new children", "synonym of", "new definition")
SHOWN = ("confidence", "relevance", "origin", "documents", "siblings", "definition", "evidence", "key")
COLUMNS = {column: list[str]() for column in (*FILLED, "key", "name")} | {
    "verdict": ["decision"],
    "reason": ["comment"],
}
WORDS: dict[Decision, str] = {
    "accept": "accept accepted a yes y ok true",
    "reject": "reject rejected r no n false",
    "defer": "defer deferred d later maybe",
    "synonym": "synonym synonymof s",
}
NO_CHILDREN = ("none", "-")
FAULTS_LISTED = 10
LONGEST_EVIDENCE = 1000
Locate = Callable[[str], tuple[Review, Entry, str] | None]
"""From a key to the latest run that proposed it: its review, the entry and the run's id."""


def has_verdicts(path: Path) -> bool:
    """Whether someone has filled anything in."""
    with suppress(InputError):
        if path.is_file() and (table := find_table(path, COLUMNS, ["verdict"])):
            with suppress(InputError):
                return any(row[column] for row in table for column in FILLED)
            return True  # Damaged by the editing.
    return False


def write_sheet(path: Path, review: Review, standing: Standing) -> int:
    """Gives the number of rows."""
    if has_verdicts(path):
        raise InputError(path, "this sheet has verdicts in it, and they would be lost; choose another name")

    def names(nodes: Iterable[int]) -> str:
        return join_list(review.concepts[node].name for node in nodes)

    rows = [
        [
            *(concept.name, names(concept.parents), names(review.children[entry.node]), *[""] * len(FILLED)),
            *(f"{entry.confidence:.0%}", "" if entry.relevance is None else f"{entry.relevance:.0%}"),
            *(entry.origin, entry.documents, names(entry.siblings), entry.definition),
            *("".join(f"[{q[0]}] {''.join(q[1:])}" for q in entry.quotations[:1])[:LONGEST_EVIDENCE], entry.key),
        ]
        for entry in review.entries
        if is_open(standing.on((concept := review.concepts[entry.node]).name, entry.sense), entry)
    ]
    write_table(path, ["name", "parents", "children", *FILLED, *SHOWN], rows, choices={"verdict": list(WORDS)})
    return len(rows)


def is_open(verdict: Verdict | None, entry: Entry) -> bool:
    return verdict is None or (verdict.decision == "defer" and entry.documents > verdict.documents)


def read_sheet(path: Path, locate: Locate, who: str) -> list[Verdict]:
    """Every row is understood, or else none is taken."""
    verdicts: dict[Subject, tuple[Verdict, str]] = {}
    faults = []
    for row in read_table(path, COLUMNS, ["verdict"]):
        if any(row[column] for column in FILLED):
            try:
                verdict = _verdict(row, locate, who)
                first, place = verdicts.setdefault(verdict.subject, (verdict, row.place))
                if not verdict.says_the_same(first):
                    raise GenTaxoError(f"{place} gives {verdict.proposed!r} another verdict")
            except GenTaxoError as error:
                faults.append(f"\n  {row.place}: {error}")
    if faults:
        more = f"\n  and {len(faults) - FAULTS_LISTED:,} more" if len(faults) > FAULTS_LISTED else ""
        raise InputError(path, f"nothing was imported, because of these rows:{''.join(faults[:FAULTS_LISTED])}{more}")
    return [verdict for verdict, _ in verdicts.values()]


def _verdict(row: Row, locate: Locate, who: str) -> Verdict:
    # A spreadsheet may have turned the name into a date or a number, so the key comes first.
    found = locate(row["key"].lower() or key_of(row["name"] or "-"))
    if not found:
        raise GenTaxoError(f"no run of this project proposed {row['name'] or row['key']!r}")
    review, entry, run = found
    proposed = review.concepts[entry.node].name
    if row["name"] and key_of(row["name"]) != key_of(proposed) and not any(map(str.isdigit, proposed + row["name"])):
        raise GenTaxoError(f"its key is that of {proposed!r}; to rename it, restore the name and fill in `new name`")
    word = header_key(row["verdict"]) or ("synonym" if row["synonym of"] and not row["verdict"] else "")
    decision = next((decision for decision, words in WORDS.items() if word in words.split()), None)
    if decision is None:
        problem = f"{row['verdict']!r} is no verdict" if row["verdict"] else "it is filled in but has no verdict"
        raise GenTaxoError(f"{problem}; write {', '.join(WORDS)}")

    def concepts(column: str) -> list[int] | None:
        return [review.find(text) for text in split_list(row[column])] or None

    choice = Choice(
        decision=decision,
        name=row["new name"],
        parents=concepts("new parents"),
        children=[] if row["new children"].lower() in NO_CHILDREN else concepts("new children"),
        synonym_of=review.find(row["synonym of"]) if row["synonym of"] else None,
        definition=row["new definition"] or None,
        reason=row["reason"],
    )
    return review.verdict(entry, choice, who, run)
