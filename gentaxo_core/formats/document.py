"""What every format's module returns from its `load`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from gentaxo_core.formats.new_ids import IdMint, named_ids
from gentaxo_core.formats.streams import ReadOptions, plain_suffix
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Taxonomy


def read_options(settings: TaxonomySettings) -> ReadOptions:
    return ReadOptions(settings.encoding, settings.sheet, settings.quoted, "taxonomy")


class Document(ABC):
    """A taxonomy file as it was read, with enough of it kept to write it again with changes."""

    taxonomy: Taxonomy
    has_ids = True
    """False where a concept is known only by its name."""
    is_skos = False
    holds_synonyms = False
    ontology_name = ""
    """Tells an ontology's own ids from those that it imports."""
    lossless_suffixes: tuple[str, ...] = ()
    """The outputs that `write` can fill with all that the file holds."""

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        self.path, self.settings, self.options = path, settings, read_options(settings)
        self.completed_suffix = plain_suffix(path) or ".txt"

    def reserved_ids(self) -> Iterable[str]:
        """Ids that the file uses for anything but live concepts."""
        return ()

    def id_prefix(self) -> str:
        return self.settings.id_prefix

    def new_ids(self, changes: Changes) -> dict[str, str]:
        if not self.has_ids:
            return named_ids(self.path, self.taxonomy, {concept.id: concept.name for concept in changes.additions})
        return IdMint(self.taxonomy, self.reserved_ids(), self.id_prefix(), self.ontology_name).assign(changes)

    @abstractmethod
    def write(self, changes: Changes, target: Path) -> None:
        """Write the file with these changes, which are under their final ids, parents first."""
