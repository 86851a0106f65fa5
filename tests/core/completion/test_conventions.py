import pytest

from gentaxo_core.completion.conventions import Conventions

HEADINGS = ["Pneumonia, Viral", "Pneumonia, Bacterial", "Heart Diseases", "Quality of Life", "DNA Repair", "Lung"]


@pytest.mark.parametrize(
    ("phrase", "in_plural", "name"),
    [
        ("necrotizing pneumonia", False, "Pneumonia, Necrotizing"),
        ("kidney disease", True, "Kidney Diseases"),
        ("dna probe", True, "DNA Probes"),
        ("mRNA vaccines", False, "mRNA Vaccine"),
        ("Crohn's colitis", False, "Crohn's Colitis"),
        ("length of stay", False, "Length of Stay"),
    ],
)
def test_a_phrase_takes_the_habits_of_headings(phrase, in_plural, name):
    assert Conventions(HEADINGS).written(phrase, in_plural) == name


def test_lower_case_and_sentence_case_taxonomies_stay_so():
    assert Conventions(["olive oil", "bread"]).cased("Rice Vinegar") == "rice vinegar"
    assert Conventions(["Olive oil", "Sourdough bread"]).cased("rice vinegar") == "Rice vinegar"


def test_a_word_that_opens_names_in_lower_case_stays_so():
    conventions = Conventions([*HEADINGS, "beta-Lactams", "beta-Endorphin", "pol Gene Products"])
    assert [conventions.cased(name) for name in ("Beta-Arrestin 1", "genes, Pol")] == ["beta-Arrestin 1", "Genes, pol"]
