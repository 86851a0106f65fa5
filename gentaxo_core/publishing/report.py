"""`report.html`: one page that needs no other file and no network."""

from __future__ import annotations

import gzip
from base64 import b64encode
from importlib.resources import files
from string import Template

from gentaxo_core.publishing.review import Review


def render_report(review: Review, reviewing: bool = False) -> str:
    """The data is packed, so that the page is small enough to mail and no name is ever read as markup."""

    def part(name: str) -> str:
        return files(__package__).joinpath("page", name).read_text(encoding="utf-8")

    scripts = ["data.js", "plots.js", "detail.js", "list.js", *(["verdicts.js"] if reviewing else [])]
    return Template(part("page.html")).substitute(
        style=part("page.css"),
        data=b64encode(gzip.compress(review.model_dump_json().encode(), 6, mtime=0)).decode(),
        script="\n".join(map(part, scripts)),
        connect="'self'" if reviewing else "'none'",
    )
