"""Path lists: one path on each line, after an optional id, as in `12 - Audio > Speakers`."""

from __future__ import annotations

import re
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.outline import Outline, Position
from gentaxo_core.formats.paths import PathDocument, PathEntry, Separator
from gentaxo_core.formats.streams import create_text
from gentaxo_core.formats.text_file import TextFile
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Taxonomy

_LEADING_ID = re.compile(r"(?:(?P<word>\S++)(?P<gap>\s++[-–:]\s+|(?<=[0-9]:) +)|(?P<cell>[^\t]++)\t+)(?P<path>\S.*)")


def _id_of(found: re.Match[str]) -> str:
    return found["cell"].strip() if found["cell"] else found["word"].removesuffix(":")


class PathList(PathDocument):
    lossless_suffixes = (".txt",)

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        self._text, assembly = TextFile(path, self.options), Assembly(path)
        lines = dict(self._text.content())
        self._led = {number: found for number, line in lines.items() if (found := _LEADING_ID.fullmatch(line))}
        # "TV - Audio > Cables" starts like an id, but ids are on most lines and seldom repeat.
        ids = set(map(_id_of, self._led.values()))
        has_tabs = all(found["cell"] for found in self._led.values())
        last_names = {found["path"].rpartition(settings.path_separator)[2].strip() for found in self._led.values()}
        if 2 * len(self._led) <= len(lines) or not (has_tabs or 2 * len(ids) > len(last_names)):
            for number, found in self._led.items():
                if re.search("[0-9]", _id_of(found)):
                    assembly.note("Lines that start like an id, read as names since most have none", f"line {number}")
            self._led = {}
        paths = lines | {number: found["path"] for number, found in self._led.items()}
        separator = Separator(settings.path_separator, paths.values())
        entries = [
            PathEntry(separator.split(text), number, f"line {number}", _id_of(found) if found else "")
            for number, text in paths.items()
            for found in [self._led.get(number)]
        ]
        self.assemble(entries, separator, assembly)

    def write(self, changes: Changes, target: Path) -> None:
        paths = self.rearranged(changes)
        with_ids = {*map(_id_of, self._led.values()), *(concept.id for concept in changes.additions if self._led)}

        def render(position: Position) -> str:
            path = self.separator.join(paths[position])
            if position.concept not in with_ids:
                return path
            model = self._led.get(position.line) or next(iter(self._led.values()))
            gap = model.string[len(_id_of(model)) : model.start("path")]
            if gap.startswith("  "):  # The paths are lined up in a column.
                return f"{position.concept} ".ljust(model.start("path") - len(gap.lstrip())) + gap.lstrip() + path
            return position.concept + gap + path

        self._text.write_edited(self.outline.line_edits(render, len(self._text.lines)), target)


load = PathList


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    names, separator = {c.id: c.name for c in taxonomy.concepts}, Separator(settings.path_separator, ())
    if unfit := [key for key in names if re.search(r"^#|^```|[\t\r\n]", key)]:
        raise InputError(path, f"a path list can't hold the id {unfit[0]!r}")
    with create_text(path) as file:
        for position in Outline.of(taxonomy, path).walk():
            file.write(f"{position.concept}\t{separator.join(names[step.concept] for step in position.lineage())}\n")
