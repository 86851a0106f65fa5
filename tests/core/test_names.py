import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentaxo_core.names import fold, join_tokens, name_key, natural_order, tokens, variant_key, written_forms


@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)


def test_case_accents_and_punctuation_make_no_new_name():
    assert name_key("Sjögren's  Syndrome") == name_key("SJOGREN S syndrome") == name_key("Sjo\u0308gren's syndrome")


def test_signs_that_carry_meaning_are_kept():
    assert len({name_key("C"), name_key("C++"), name_key("C#")}) == 3


@pytest.mark.parametrize(
    ("name", "natural"),
    [
        ("Pneumonia, Necrotizing", "Necrotizing Pneumonia"),
        ("Leukemia, Myeloid, Acute", "Acute Myeloid Leukemia"),
        ("Amino Acids, Peptides, and Proteins", "Amino Acids, Peptides, and Proteins"),
        ("1,2-Dimethylhydrazine", "1,2-Dimethylhydrazine"),
    ],
)
def test_natural_order(name, natural):
    assert natural_order(name) == natural


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Abscess", "abscesses"),
        ("Anemia, Hemolytic", "haemolytic anaemias"),
        ("Sulfasalazine", "sulphasalazine"),
        ("Health Care", "healthcare"),
        ("Tumors", "tumour"),
        ("Mycoses", "mycosis"),
        ("beta-Lactamases", "β-lactamase"),
    ],
)
def test_variants_share_a_key(first, second):
    assert variant_key(first) == variant_key(second)


@pytest.mark.parametrize(("first", "second"), [("Home Nursing", "Nursing Homes"), ("four", "for"), ("shoe", "she")])
def test_likeness_of_form_is_not_enough(first, second):
    assert variant_key(first) != variant_key(second)


def test_an_inverted_name_is_looked_for_in_natural_order_and_either_number():
    assert {"necrotizing pneumonia", "necrotizing pneumonias"} <= written_forms("Pneumonia, Necrotizing")


@pytest.mark.parametrize("name", ["receptors, 5-ht", "crohn's disease", "1,2-diols", "i/o (device)", "c++", "r & d"])
def test_tokens_join_back(name):
    assert join_tokens(tokens(name)) == name
