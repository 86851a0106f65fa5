import pytest

from warehouse.readers.cleaning import clean_text, parse_year, shard_row
from warehouse.readers.record import Record, Tally


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("<jats:p>One.</jats:p><jats:p>H<sub>2</sub>O</jats:p>", "One. H2O"),
        ("a<b and c>d, p < 0.05", "a<b and c>d, p < 0.05"),
        ("R&D &notes &lt; &#233;", "R&D &notes < é"),
        (" Cre\u0300me\u00a0\n fra\xadiche\x00\ud800 ", "Crème fraiche"),
        ("N/A", ""),
    ],
)
def test_clean_text(given, expected):
    assert clean_text(given) == expected


@pytest.mark.parametrize("date", ["2019", "2019.0", "2,019", "04.03.2019", "20190304", "2019 Dec-2020 Jan", "43528"])
def test_years(date):
    assert parse_year(date) == 2019


def test_unreadable_values_are_left_out_and_reported():
    tally = Tally()
    row = shard_row(Record("row 2", "Rye", date="03/04/19", pmid="3.1E+07", doi="pending"), tally)
    assert (row.year, row.pmid, row.doi) == (None, None, None)
    assert tally.notes()[0] == "repaired, unreadable year left out: 1 (row 2: '03/04/19')"
    assert len(tally.notes()) == 3


@pytest.mark.parametrize(
    ("title", "status"),
    [
        ("RETRACTED ARTICLE: Rye", "retracted"),
        ("Rye (Retracted article. See vol. 3)", "retracted"),
        ("Retracted eardrums in children", "live"),
    ],
)
def test_retraction_in_the_title(title, status):
    assert shard_row(Record("row 1", title), Tally()).status == status
