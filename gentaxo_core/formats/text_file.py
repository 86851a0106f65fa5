"""A text file that is written again with only some lines changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gentaxo_core.formats.streams import ReadOptions, create_bytes, encoding_of, read_lines


class LineEdits:
    """By line number. New lines have no line ends."""

    def __init__(self) -> None:
        self.dropped: set[int] = set()
        self.after: dict[int, list[str]] = defaultdict(list)


class TextFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.lines = list(read_lines(path, options))
        self.encoding = encoding_of(path, options)
        first = self.lines[0] if self.lines else ""
        self.line_end = first[len(first.rstrip("\r\n")) :] or "\n"

    def content(self, comment_marks: tuple[str, ...] = ("#", "```")) -> Iterator[tuple[int, str]]:
        """Numbered and stripped lines, without blank ones and comments."""
        for number, line in enumerate(self.lines, 1):
            if (text := line.strip()) and not text.startswith(comment_marks):
                yield number, text

    def write_edited(self, edits: LineEdits, target: Path) -> None:
        parts = []
        for number, line in enumerate(self.lines, 1):
            added = edits.after.get(number, ())
            if number not in edits.dropped:
                parts.append(line + self.line_end if added and not line.endswith(("\r", "\n")) else line)
            parts.extend(text + self.line_end for text in added)
        self.write_text("".join(parts), target)

    def write_text(self, text: str, target: Path) -> None:
        try:
            content = text.encode(self.encoding)
        except UnicodeEncodeError:  # A new name has letters that the file's code page lacks.
            content = text.encode("utf-8-sig")
        with create_bytes(target) as stream:
            stream.write(content)
