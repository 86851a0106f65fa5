"""Generated names that look right to the judge, but that a curator would refuse at a glance."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from gentaxo_core.completion.records import Finding
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import name_key, variant_key

_SERIAL = re.compile(r"(?<!\d)\d{1,3}(?!\d)|\b(?:[ivx]+|[a-z])\b")
_NUMERALS = [
    ten + one for ten in ("", "x", "xx") for one in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
LABELS = {"type", "subtype", "part", "class", "member", "group", "grade", "stage"}
"""Words that announce a serial number."""


def _serials(name: str) -> Iterator[tuple[tuple[str, str, str], int]]:
    """For each number, numeral or lone letter in a name: its series, and its place in it."""
    key = name_key(name)
    for match in _SERIAL.finditer(key):
        before, serial, after = key[: match.start()], match[0], key[match.end() :]
        if serial.isdigit():
            yield (before, "number", after), int(serial)
        elif serial in _NUMERALS:
            yield (before, "numeral", after), _NUMERALS.index(serial)
        elif len(serial) == 1:
            yield (before, "letter", after), ord(serial)


class Nonsense:
    def __init__(self, start: Hierarchy, restating: Collection[str] = ()) -> None:
        """`restating` has the `variant_key`s that the corpus shows to be other names of existing concepts."""
        self._restating = restating
        self._series: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for name in start.member_names:
            for series, place in _serials(name):
                self._series[series].append(place)

    def __call__(self, hierarchy: Hierarchy, finding: Finding) -> str:
        """What is wrong with it, if anything."""
        if finding.candidate.origin != "generated":
            return ""
        name = finding.candidate.name
        if variant_key(name) in self._restating:
            return "another name of an existing concept"
        if not finding.documents and self.runs_past_end(name):
            return "past the end of a series, and in no document"
        key, children = name_key(name), [name_key(hierarchy.names[child]) for child in finding.position.children]
        if key.rpartition(" ")[2] in LABELS and any(child.startswith(f"{key} ") for child in children):
            return "a name cut off before its number"
        return ""

    def runs_past_end(self, name: str) -> bool:
        """A gap shows that a member exists, and so does a lone first one. Nothing shows that a series goes on."""
        known = [(place, self._series[series]) for series, place in _serials(name) if series in self._series]
        return bool(known) and all(len(places) > 1 and place > max(places) for place, places in known)
