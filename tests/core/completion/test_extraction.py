from collections import Counter

import pyarrow as pa
import pytest

from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.publishing.synonyms import restatements

NAMES = ["Nursing Homes", "Tumor Necrosis Factor", "Pneumonia, Viral", "Sulfasalazine", "Abscess"]
RESTATING = {
    "TNF": "abbreviation",
    "viral pneumonia": "word order",
    "sulphasalazine": "spelling",
    "abscesses": "number",
}
NEW = ["home nursing", "tumour marker", "tumor marker", "heart rate variability", "HRV"]


@pytest.fixture
def mesh(hierarchy_of):
    return hierarchy_of({"Topics": [], **{name: ["Topics"] for name in NAMES}})


@pytest.fixture
def phrases():
    texts = [*RESTATING, *NEW]
    ones = [1.0] * len(texts)
    counted = {
        "text": texts,
        "documents": [2.0] * len(texts),
        "repeats": ones,
        "plural": [0.0] * len(texts),
    }
    defined = Counter([("TNF", "tumor necrosis factor"), ("HRV", "heart rate variability")])
    return Phrases.folded(pa.table(counted), defined)


def test_what_restates_a_concept_is_a_synonym_with_its_kind(mesh, phrases):
    assert {found.text: found.kind for found in restatements(mesh, phrases.table)} == RESTATING


def test_candidates_are_the_other_phrases_with_spellings_and_abbreviations_folded(mesh, phrases):
    ranked = Phrases(phrases.table.append_column("likeness", phrases.table["documents"]))
    names = [candidate.name for candidate in ranked.candidates(mesh, Lexicon(mesh), 10)]
    assert names == ["Tumor Marker", "Heart Rate Variability", "Home Nursing"]
