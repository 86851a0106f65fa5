"""How corpus files are read."""

from __future__ import annotations

from gentaxo_core.settings.section import Section


class CorpusSettings(Section):
    since: int | None = None
    """Use only documents of this year or later."""
    until: int | None = None
    """Use only documents of this year or earlier."""
