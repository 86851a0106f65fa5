"""How taxonomy files are read and written."""

from __future__ import annotations

from gentaxo_core.settings.section import Section


class TaxonomySettings(Section):
    language: str = "en"
    """The language of the labels to use, in formats that have several."""
