import pyarrow as pa
import pytest

from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.names import variant_key
from gentaxo_core.publishing.synonyms import restatements

NAMES = ["Nursing Homes", "Tumor Necrosis Factor", "Pneumonia, Viral", "Sulfasalazine", "Abscess"]
RESTATING = {
    "TNF": "abbreviation",
    "viral pneumonia": "word order",
    "sulphasalazine": "spelling",
    "abscesses": "number",
}
NEW = ["tumor marker", "heart rate variability", "HRV", "home nursing"]


@pytest.fixture
def mesh(hierarchy_of):
    return hierarchy_of({"Topics": [], **{name: ["Topics"] for name in NAMES}})


@pytest.fixture
def phrases():
    texts = [*RESTATING, *NEW]
    short = {"tumor necrosis factor": "TNF", "heart rate variability": "HRV"}
    long = {abbreviation: text for text, abbreviation in short.items()}
    columns = {"key": list(map(variant_key, texts)), "text": texts}
    for name, forms in {"long": long, "short": short}.items():
        columns[name] = [variant_key(forms[text]) if text in forms else None for text in texts]
    numbers = {"documents": 2.0, "repeats": 1.0, "plural": 0.0}
    return Phrases(pa.table(columns | {name: [value] * len(texts) for name, value in numbers.items()}))


def test_what_restates_a_concept_is_a_synonym_with_its_kind(mesh, phrases):
    assert {found.text: found.kind for found in restatements(mesh, phrases.table)} == RESTATING


def test_candidates_are_the_other_phrases_and_leave_an_abbreviation_to_its_long_form(mesh, phrases):
    ranked = Phrases(phrases.table.append_column("likeness", phrases.table["documents"]))
    names = [candidate.name for candidate in ranked.candidates(mesh, Lexicon(mesh), 10)]
    assert names == ["Tumor Marker", "Heart Rate Variability", "Home Nursing"]
