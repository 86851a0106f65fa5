"""Take statements out of Turtle or N-Triples text, and leave its comments and layout alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from urllib.parse import urljoin

from gentaxo_core.formats.rdf.graph import Statement
from gentaxo_core.formats.rdf.vocabulary import LOCAL_BASE

Token = re.Match[str]

_TOKEN = re.compile(
    r"""\s*+(?:(?P<comment>\#[^\r\n]*+)|(?P<text>
        \"\"\"(?>(?:[^"\\]|\\.|"(?!""))*)\"\"\" | '''(?>(?:[^'\\]|\\.|'(?!''))*)'''
      | "(?>(?:[^"\\\r\n]|\\.)*)" | '(?>(?:[^'\\\r\n]|\\.)*)'
      | << | >> | \{\| | \|\} | <[^<>\r\n]*+>
      | (?>(?:[^\s\#<>"'.,;()\[\]{}|\\]|\\.|\.++(?=[\w:%\\-]))+)
      | \S))""",
    re.VERBOSE | re.DOTALL,
)
_DEPTH_CHANGE = {"[": 1, "(": 1, "<<": 1, "{|": 1, "{": 1, "]": -1, ")": -1, ">>": -1, "|}": -1, "}": -1}


@dataclass
class _Clause:
    """A predicate and its objects. Each object's tokens start with its comma, if it has one."""

    semicolon: list[Token]
    predicate: list[Token] = field(default_factory=list)
    objects: list[list[Token]] = field(default_factory=lambda: [[]])


def resolve(base: str, reference: str) -> str:
    if re.match(r"[A-Za-z][\w+.-]*:", reference):
        return reference
    return urljoin(base, reference).removesuffix("#") + "#" * reference.endswith("#")


def _with_depth(text: str) -> Iterator[tuple[Token, int]]:
    """Each token but comments, with the depth of brackets after it."""
    depth = 0
    for token in _TOKEN.finditer(text.rstrip()):
        if token["text"]:
            depth += _DEPTH_CHANGE.get(token["text"], 0)
            yield token, depth


def nesting_depth(text: str) -> int:
    return max((depth for _, depth in _with_depth(text)), default=0)


class _Reader:
    def __init__(self) -> None:
        self.base, self.prefixes = LOCAL_BASE, dict[str, str]()

    def node(self, token: Token) -> str:
        if token["text"].startswith("<"):
            return resolve(self.base, token["text"][1:-1]).removeprefix(LOCAL_BASE)
        prefix, _, name = token["text"].partition(":")
        return (self.prefixes.get(prefix, "?") + name.replace("\\", "")).removeprefix(LOCAL_BASE)

    def sentences(self, text: str) -> Iterator[tuple[Token, list[_Clause], Token]]:
        """Each sentence's first token, clauses and full stop."""
        tokens = _with_depth(text)
        for subject, _ in tokens:
            keyword = subject["text"].lower().removeprefix("@")
            if keyword == "prefix":
                name, iri = next(tokens)[0]["text"], next(tokens)[0]["text"]
                self.prefixes[name[:-1]] = resolve(self.base, iri[1:-1])
            elif keyword == "base":
                self.base = resolve(self.base, next(tokens)[0]["text"][1:-1])
            elif keyword != ".":
                clauses = [_Clause([])]
                for token, depth in tokens:
                    mark = "" if depth else token["text"]
                    if mark == ".":
                        yield subject, clauses, token
                        break
                    if mark == ";":
                        clauses.append(_Clause([token]))
                    elif mark == ",":
                        clauses[-1].objects.append([token])
                    else:
                        (clauses[-1].objects[-1] if clauses[-1].predicate else clauses[-1].predicate).append(token)


def _commas(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens[:1] if token["text"] == ","]


def _doomed_tokens(text: str, unwanted: Set[Statement]) -> Iterator[Token]:
    reader, subjects = _Reader(), {statement.subject for statement in unwanted}
    for first, clauses, stop in reader.sentences(text):
        if (subject := reader.node(first)) not in subjects:
            continue
        any_kept = False
        for clause in clauses:
            kept = []
            for tokens in clause.objects if clause.predicate else ():
                is_plain = len(tokens) == len(_commas(tokens)) + 1
                if is_plain and (subject, reader.node(clause.predicate[0]), reader.node(tokens[-1])) in unwanted:
                    yield from tokens
                else:
                    kept.append(tokens)
            yield from _commas(kept[0]) if kept else clause.predicate
            if not any_kept or (clause.predicate and not kept):
                yield from clause.semicolon
            any_kept = any_kept or bool(kept)
        if not any_kept:
            yield from (first, stop)


def without_statements(text: str, unwanted: Set[Statement]) -> str:
    """Only statements outside brackets are found."""
    parts, position = list[str](), 0
    for token in sorted(_doomed_tokens(text, unwanted) if unwanted else (), key=re.Match.start):
        if kept := text[position : token.start()]:
            parts.append(_spaced(kept, is_first=not parts))
        # After what may be a comment, the line break has to stay.
        if "#" in kept.rpartition("\n")[2] and (ending := re.match(r"[ \t]*(?:\r\n|\r|\n)", token[0])):
            last = list(_TOKEN.finditer(kept))[-1]
            parts.append(ending[0] if last["comment"] else "")
        position = token.end()
    return "".join(parts) + _spaced(text[position:], is_first=not parts)


def _spaced(text: str, *, is_first: bool) -> str:
    return text if is_first or not text or re.match(r"\s|[;,]|\.\s", text) else f" {text}"
