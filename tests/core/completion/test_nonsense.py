import pytest

from gentaxo_core.completion.nonsense import Nonsense
from gentaxo_core.completion.records import Candidate, Finding
from gentaxo_core.hierarchy import Position

NAMES = ["Plan Part A", "Plan Part B", "Kinase 2", "Kinase 4", "Myosin II", "Myosin IX", "Chimerin 1", "CCL1", "CCL3"]


@pytest.fixture
def objection(hierarchy_of):
    start = hierarchy_of({"Root": []} | {name: ["Root"] for name in NAMES})

    def ask(name, origin="generated", documents=0, children=()):
        position = Position((0,), tuple(map(start.names.index, children)))
        return Nonsense(start, {"longform"})(start, Finding(Candidate(name, origin), 1, position, documents=documents))

    return ask


@pytest.mark.parametrize("name", ["Plan Part C", "Kinase 5", "Myosin X", "CCL10"])
def test_a_series_goes_on_only_where_a_document_or_the_user_says_so(objection, name):
    assert "past the end" in objection(name)
    assert objection(name, documents=1) == objection(name, "given") == ""


@pytest.mark.parametrize("name", ["Kinase 1", "Kinase 3", "Myosin V", "CCL2", "Chimerin 2", "Kinases", "Blood Type"])
def test_gaps_and_other_names_pass(objection, name):
    assert objection(name) == ""


def test_stumps_and_restatements_are_refused(objection):
    assert "cut off" in objection("Plan Part", documents=3, children=["Plan Part A"])
    assert "another name" in objection("Long Forms", documents=9)
