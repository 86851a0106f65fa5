"""How taxonomy files are read and written."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from gentaxo_core.settings.section import Encoding, Section


class TaxonomySettings(Section):
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*$")
    """The language of the labels to use, in formats that have several."""
    format: Literal["auto", "concepts", "edges", "path-table", "paths", "mtrees", "mesh", "obo", "skos", "owl"] = "auto"
    """The format of the taxonomy file, where its name and content don't tell."""
    id_prefix: str = Field(default="", pattern=r'^[^\s|<>"{}!\\^`]*$')
    """New ids are this prefix and a number. Without it they follow the file's own pattern."""
    base_iri: str = Field(default="https://example.org/taxonomy/", pattern=r'^[a-z]+:[^\s|<>"{}\\^`]+$')
    """What goes before a plain id where a format needs an IRI."""
    encoding: Encoding = ""
    """The encoding of a text file that is neither Unicode nor Windows-1252."""
    sheet: str = ""
    """The sheet to read, in a workbook with several tables."""
    quoted: bool = True
    """Whether quotation marks enclose cells, as in CSV. If not, they are ordinary text."""
    id_column: str = ""
    """The header of the column of ids."""
    name_column: str = ""
    """The header of the column of names."""
    parent_column: str = ""
    """The header of the column of parents."""
    child_column: str = ""
    """The header of the column of children, in an edge list."""
    list_separator: str = Field(default="|", min_length=1)
    """What stands between the parents, or the synonyms, in one cell."""
    path_separator: str = Field(default=">", pattern=r"\S")
    """What stands between the names of a path."""
