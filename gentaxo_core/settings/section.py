"""The base of every group of settings."""

from __future__ import annotations

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name or "utf-8")
    except LookupError as error:
        raise ValueError(f"{name!r} is not a text encoding; try one such as cp1251 or shift_jis") from error
    return name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Section(BaseModel):
    """Validated once and then fixed. A field's docstring is its description."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)
