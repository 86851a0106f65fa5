"""Add and remove statements in JSON-LD, and leave its context and its shape alone."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from pyoxigraph import RdfFormat

from gentaxo_core.formats.rdf.graph import Statement, is_among
from gentaxo_core.formats.rdf.syntax import parse, serialize


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _nodes(value: Any, contexts: list[Any]) -> Iterator[tuple[dict[str, Any], list[Any]]]:
    """Each object, innermost first, with the contexts that apply to it."""
    for node in _listed(value):
        if isinstance(node, dict):
            inner = [*contexts, *_listed(node.get("@context", []))]
            yield from _nodes([item for key in node if key != "@context" for item in _listed(node[key])], inner)
            yield node, inner


def _entry(node: dict[str, Any], keyword: str, contexts: list[Any]) -> dict[str, Any]:
    """The node's entry for a keyword, under any alias."""
    aliases = [key for key in node if any(isinstance(c, dict) and c.get(key) == keyword for c in contexts)]
    return {key: node[key] for key in (keyword, *aliases) if key in node}


def _tail(reference: object) -> str:
    return re.split("[#/:]", str(reference))[-1]


def _remove(document: Any, unwanted: Set[Statement], path: Path) -> Iterator[dict[str, Any]]:
    """Yield the nodes that were described inside a removed edge. The parser says what each likely entry means."""
    tails = {_tail(key) for statement in unwanted for key in (statement.subject, statement.object)}
    for node, contexts in list(_nodes(document, [])):
        subject = _entry(node, "@id", contexts)
        if tails.isdisjoint(map(_tail, subject.values())):
            continue
        for key in [key for key in node if key not in subject and not key.startswith("@")]:
            for item in list(_listed(node[key])):
                reference = _entry(item, "@id", contexts) if isinstance(item, dict) else item
                probe = json.dumps({"@context": contexts, **subject, key: reference})
                if any(is_among(quad, unwanted) for quad in parse(probe, RdfFormat.JSON_LD, path)[0]):
                    node[key] = [other for other in _listed(node[key]) if other is not item]
                    if not node[key]:
                        del node[key]
                    if item != reference:
                        yield item | {"@context": [None, *contexts, *_listed(item.get("@context", []))]}


def edited_json(text: str, added: Sequence[Statement], unwanted: Set[Statement], path: Path) -> str:
    document = json.loads(text)
    new = list(_remove(document, unwanted, path))
    new += json.loads(serialize((statement.quad() for statement in added), RdfFormat.JSON_LD, {}))
    top = _listed(document)[0]
    graph = _entry(top, "@graph", _listed(top.get("@context", [])))
    if graph:  # The new nodes are written in full, which the context around them must not reinterpret.
        key = next(iter(graph))
        top[key] = [*_listed(top[key]), *({"@context": None} | node for node in new)]
    else:
        document = [*_listed(document), *new]
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(document, ensure_ascii=False, indent=indent[1] if indent else 2) + "\n"
