"""From the files, folders, globs and URLs that a user names to the sources of a corpus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.files import digest
from gentaxo_core.settings.corpus import CorpusFormat
from warehouse.readers import detect_format
from warehouse.readers.locations import Location, expand
from warehouse.store import Outcome, Store

LARGE_FILE = 4 * 2**20


@dataclass(frozen=True)
class Source:
    """What is read and cached as a unit: one file of records, or a set of text files."""

    name: str
    digest: str
    """A hash of the content and the format."""
    format: CorpusFormat | None
    """None for a file of no known format, which only the `format` setting can make readable."""
    files: tuple[Location, ...]
    ignored: tuple[str, ...] = ()
    """Files of no known format in the same folder."""

    @property
    def size(self) -> int:
        """Roughly. A remote file is taken to be large, and one in this process's memory is not worth another."""
        files = (file for file in self.files if "memory://" not in file.address)
        return sum(path.stat().st_size if (path := file.local_path) else LARGE_FILE for file in files)

    @property
    def local_paths(self) -> list[Path]:
        return [path for file in self.files if (path := file.local_path)]


def find_sources(patterns: Sequence[str], store: Store | None = None) -> list[Source]:
    """The sources in the order given. The files of a folder or a glob go in the order of their names."""
    sources: list[Source] = []
    loose_texts: list[tuple[Location, str]] = []  # A shell turns a glob into thousands of arguments.
    for pattern in map(str, patterns):
        name, files = expand(pattern)
        named_alone = files[0].name == name
        found, ignored = [], []
        texts = loose_texts if named_alone else []
        for file in files:
            start, content = _inspect(file, store)
            format_name = detect_format(file.label, start)
            if format_name == "text":
                texts.append((file, content))
            elif format_name or named_alone:
                found.append(Source(file.name, digest(format_name, content), format_name, (file,)))
            else:
                ignored.append(file.name)
        if texts and not named_alone:
            found.append(_text_source(name, texts))
        if ignored and not found:
            raise InputError(name, f"no file here is of a known corpus format (the first is {ignored[0]})")
        if ignored:
            found[0] = replace(found[0], ignored=tuple(ignored))
        sources += found
    if loose_texts:
        others = f" and {len(loose_texts) - 1:,} more" if len(loose_texts) > 1 else ""
        sources.append(_text_source(loose_texts[0][0].name + others, loose_texts))
    return sources


def _inspect(file: Location, store: Store | None) -> tuple[bytes, str]:
    """The store remembers this for a large file, so that next year only the new files are read."""
    if not store or not (stamp := file.stamp(LARGE_FILE)):
        return file.inspect()

    def remember(folder: Path) -> Outcome:
        start, content = file.inspect()
        (folder / "start").write_bytes(start)
        return Outcome(notes=[content])

    known = Store(store.root).get("inspections", digest(file.address, stamp), remember)
    return (known.folder / "start").read_bytes(), known.notes[0]


def _text_source(name: str, texts: list[tuple[Location, str]]) -> Source:
    contents = [(file.label, content) for file, content in texts]
    return Source(name, digest("text", contents), "text", tuple(file for file, _ in texts))
