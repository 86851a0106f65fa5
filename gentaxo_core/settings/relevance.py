"""How the relevance of a term to a domain is learned."""

from __future__ import annotations

from typing import Literal

from pydantic import PositiveInt

from gentaxo_core.settings.completion import Probability
from gentaxo_core.settings.section import Section


class RelevanceSettings(Section):
    enabled: bool = True
    """In a refresh, score each candidate's relevance and lower its confidence if that is low."""
    method: Literal["stacked", "hicfl", "cfl"] = "stacked"
    """Linear models and the votes of linked terms, stacked; or one of the published graph networks."""
    background: PositiveInt = 6000
    """The most corpus phrases that stand for what lies outside the taxonomy."""
    min_topic: Probability = 0.3
    """With examples, the least relevance to their topic that a proposal needs."""
    links: PositiveInt = 5
    """The core terms that each term is linked to, in CFL and HiCFL."""
    epochs: PositiveInt = 200
    """The full-batch steps of CFL and HiCFL."""
    alpha: Probability = 0.5
    """The share of HiCFL's global head in its score."""
