"""Ids for new concepts that look like the file's own and collide with none of them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.files import digest
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

_DEFAULT_DIGITS = 7
_MIN_BRANCH_SHARE = 0.05  # A rarer stem is taken for that of an imported term.
_NUMBER = re.compile(r"[0-9]{1,18}\Z")
_HEX_TAIL = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{8}(?:(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})?\Z")
_NESTED_STEP = re.compile(r"([-._/])([0-9]{1,9})")


def namespace_of(key: str) -> str:
    return key[: max(map(key.rfind, "#/:")) + 1]


def named_ids(path: Path, taxonomy: Taxonomy, names: dict[str, str]) -> dict[str, str]:
    """Check `names`, which will serve as ids, against each other and the taxonomy's."""
    uses = Counter([*names.values(), *(concept.id for concept in taxonomy.concepts)])
    if repeated := [name for name in names.values() if uses[name] > 1]:
        raise InputError(path, f"this file has no ids, so it can't hold a second concept named {repeated[0]!r}")
    return names


class IdMint:
    """Follows the first pattern that most ids fit: nested (1.2.3), hexadecimal, numbered, or made of the name."""

    def __init__(self, taxonomy: Taxonomy, reserved: Iterable[str], prefix: str = "", ontology_name: str = "") -> None:
        ids = [concept.id for concept in taxonomy.concepts]
        own = re.compile(rf"(^|/){re.escape(ontology_name)}[:_]", re.IGNORECASE)
        self._samples = sorted([key for key in ids if ontology_name and own.search(key)] or ids)
        self._used, self._prefix = {*ids, *reserved}, prefix
        self._highest: dict[str, int] = {}
        self._digits: dict[str, int] = {}
        for key in sorted(self._used):
            if number := _NUMBER.search(key):
                stem = key[: number.start()]
                if int(number[0]) >= self._highest.get(stem, 0):
                    self._highest[stem], self._digits[stem] = int(number[0]), len(number[0])
        self._stems = Counter(key[: found.start()] for key in self._samples if (found := _NUMBER.search(key)))
        self._hexadecimal = [
            found for key in self._samples if (found := _HEX_TAIL.search(key)) and re.search("[a-f]", found[0])
        ]
        self._nested_step = _nested_step(taxonomy)
        self._namespace = Counter(map(namespace_of, self._samples)).most_common(1)[0][0]
        self._sample_words = "".join(f"\n{key.removeprefix(self._namespace)}" for key in self._samples)

    def assign(self, changes: Changes) -> dict[str, str]:
        """The additions come parents first."""
        assigned: dict[str, str] = {}
        for concept in changes.additions:
            parent = assigned.get(concept.parents[0], concept.parents[0]) if concept.parents else ""
            assigned[concept.id] = next(key for key in self._candidates(concept, parent) if key not in self._used)
            self._used.add(assigned[concept.id])
        return assigned

    def _candidates(self, concept: Concept, parent: str) -> Iterator[str]:
        half = len(self._samples) / 2
        if self._prefix:
            return self._numbered(self._prefix, _DEFAULT_DIGITS)
        if self._nested_step:
            mark, digits = self._nested_step
            if parent or "" in self._highest:
                return self._numbered(parent and parent + mark, digits)
        elif len(self._hexadecimal) > half:
            return self._hashed(concept.name, parent)
        elif self._stems.total() > half:
            stem = _NUMBER.sub("", parent)
            is_branch = self._stems[stem] >= _MIN_BRANCH_SHARE * len(self._samples)
            return self._numbered(stem if is_branch else self._stems.most_common(1)[0][0], 1)
        return self._worded(concept.name)

    def _numbered(self, stem: str, default_digits: int) -> Iterator[str]:
        for number in count(self._highest.get(stem, 0) + 1):
            self._highest[stem] = number
            yield f"{stem}{number:0{self._digits.get(stem, default_digits)}}"

    def _hashed(self, name: str, parent: str) -> Iterator[str]:
        model = self._hexadecimal[0]
        for attempt in count():
            digits = iter(digest(name, parent, attempt))
            yield model.string[: model.start()] + "".join(sign if sign == "-" else next(digits) for sign in model[0])

    def _worded(self, name: str) -> Iterator[str]:
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", unaccented)) or ["concept"]
        joints = Counter({mark: self._sample_words.count(mark) for mark in "_- "})
        joints[""] = len(re.findall("[a-z][A-Z]", self._sample_words))
        joint = joints.most_common(1)[0][0]
        if not joint:
            words = [word[0].upper() + word[1:] for word in words]
        slug = joint.join(words)
        slug = self._namespace + (slug.lower() if self._sample_words.islower() else slug)
        yield slug
        yield from (f"{slug}{joint}{number}" for number in count(2))


def _nested_step(taxonomy: Taxonomy) -> tuple[str, int] | None:
    """The mark and the number of digits with which most children's ids continue their parent's."""
    edges = [(parent, concept.id) for concept in taxonomy.concepts for parent in concept.parents]
    rests = (child.removeprefix(parent) for parent, child in edges if child.startswith(parent))
    steps = [step for rest in rests if (step := _NESTED_STEP.fullmatch(rest))]
    if 2 * len(steps) <= len(edges):
        return None
    return Counter(step[1] for step in steps).most_common(1)[0][0], min(len(step[2]) for step in steps)
