"""How corpus files are read."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import ConfigDict, model_validator

from gentaxo_core.settings.section import Encoding, Section

CorpusFormat = Literal["parquet", "pubmed-xml", "json", "medline", "ris", "wos", "table", "text"]


class CorpusSettings(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # A column may be called 2020.

    since: int | None = None
    """Use only documents of this year or later."""
    until: int | None = None
    """Use only documents of this year or earlier."""
    keep_undated: bool = False
    """Keep documents that have no year when `since` or `until` is set."""
    format: CorpusFormat | None = None
    """Read every corpus file as this format, whatever it looks like."""
    encoding: Encoding = ""
    """The encoding of text files, where it is neither Unicode nor Windows-1252."""
    sheet: str = ""
    """The worksheet to read, where several could be meant."""
    quoted: bool = True
    """False for tables in which a quotation mark is always plain text."""
    title_column: str | None = None
    """The column or JSON key of the title, where it has none of the usual names."""
    abstract_column: str | None = None
    """The column or JSON key of the abstract or the text."""
    year_column: str | None = None
    """The column or JSON key of the year or the date."""
    id_column: str | None = None
    """The column or JSON key of the file's own ids."""
    pmid_column: str | None = None
    """The column or JSON key of the PubMed id."""
    doi_column: str | None = None
    """The column or JSON key of the DOI."""

    @model_validator(mode="after")
    def _years_in_order(self) -> Self:
        if self.since is not None and self.until is not None and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        return self

    def for_reading(self) -> dict[str, object]:
        """The settings that change how one file is read. The others only select among documents."""
        return self.model_dump(exclude={"since", "until", "keep_undated"})
