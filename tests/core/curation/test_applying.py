import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentaxo_core.completion.records import Candidate, Finding, State
from gentaxo_core.curation.applying import apply_verdicts
from gentaxo_core.curation.revision import revised
from gentaxo_core.curation.verdicts import Standing
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats import convert, read_taxonomy
from gentaxo_core.hierarchy import Hierarchy, Position, reachable
from gentaxo_core.settings.taxonomy import TaxonomySettings
from tests.reviews import EXISTING, HOSTILE, PROPOSED, TABLE, review_of, verdict

SETTINGS, REVIEW = TaxonomySettings(), review_of()
WITHOUT_SYNONYMS = (".txt", ".bin")


def parents_in(path):
    hierarchy = Hierarchy.of(read_taxonomy(path, SETTINGS))
    return {
        name: sorted(hierarchy.names[p] for p in above)
        for name, above in zip(hierarchy.names, hierarchy.parents, strict=True)
    }


@pytest.fixture
def apply(tmp_path):
    def run(*verdicts, table=TABLE):
        (tmp_path / "t.tsv").write_text(table)
        done = apply_verdicts(tmp_path / "t.tsv", Standing(verdicts), tmp_path / "new.tsv", SETTINGS)
        return parents_in(tmp_path / "new.tsv"), done

    return run


def test_only_accepted_proposals_go_in_and_a_child_of_a_rejected_one_moves_up(apply):
    decisions = {"walnut oil": "accept", "nut oil": "reject", "hot sauce": "defer", "fruit oil": "accept"}
    parents, done = apply(*(verdict(REVIEW, *decision) for decision in decisions.items()))
    assert parents == EXISTING | {"walnut oil": ["oil"], "fruit oil": ["oil"], "olive oil": ["fruit oil"]}
    assert "walnut oil (F5)\n    under: oil (F1)\n    sources: PMID:7\n    accepted by: Ada" in done.listing.read_text()


def test_a_parent_that_is_accepted_later_under_another_name_still_gets_its_child(apply):
    parents, _ = apply(
        verdict(REVIEW, "walnut oil", "accept"), verdict(REVIEW, "nut oil", "accept", name="Oil of nuts")
    )
    assert parents["walnut oil"] == ["Oil of nuts"] and parents["Oil of nuts"] == ["oil"]


def test_an_undone_verdict_gives_way_to_the_one_before(apply):
    accepted, rejected = (verdict(REVIEW, "hot sauce", decision) for decision in ("accept", "reject"))
    assert (
        "hot sauce" not in apply(accepted, rejected)[0]
        and "hot sauce" in apply(accepted, rejected, rejected.undone("Bo"))[0]
    )


def test_each_conflict_with_a_changed_taxonomy_is_named(apply):
    changed = "id\tname\tparents\nF0\tfood\t\nF1\tfat\tF0\nF9\tNut Oils\tF0\n"
    parents, done = apply(*(verdict(REVIEW, name, "accept") for name in PROPOSED), table=changed)
    assert done.conflicts == [
        "nut oil: not added, since the name is now there, as Nut Oils (F9)",
        "hot sauce: not added, since its parent sauce (F2) is gone",
        "fruit oil: added without its child olive oil (F3), which is gone",
    ]
    assert (parents["walnut oil"], parents["fruit oil"]) == (["Nut Oils"], ["fat"])


@pytest.mark.parametrize(
    "suffix", [".tsv", ".csv", ".xlsx", ".obo", ".ttl", ".rdf", ".owl", ".jsonld", *WITHOUT_SYNONYMS]
)
def test_every_format_takes_the_text_as_it_is_and_applying_twice_adds_nothing(tmp_path, suffix):
    review = review_of(PROPOSED | {name: ["sauce"] for name in HOSTILE})
    verdicts = [verdict(review, name, "accept", definition=f"Of {name}.") for name in (*HOSTILE, "fruit oil")]
    standing = Standing([*verdicts, verdict(review, "hot sauce", "synonym", synonym_of=review.find("soy sauce"))])
    source, once, twice = (tmp_path / f"{name}{suffix}" for name in ("source", "once", "twice"))
    (tmp_path / "table.tsv").write_text(TABLE)
    convert(tmp_path / "table.tsv", source, SETTINGS)
    assert apply_verdicts(source, standing, once, SETTINGS).added == 5
    assert apply_verdicts(once, standing, twice, SETTINGS).added == 0
    added = {name: ["sauce"] for name in HOSTILE} | {"fruit oil": ["oil"], "olive oil": ["fruit oil"]}
    assert parents_in(twice) == EXISTING | added
    if suffix not in WITHOUT_SYNONYMS:
        concepts = {concept.name: concept for concept in read_taxonomy(twice, SETTINGS).concepts}
        assert concepts["soy sauce"].synonyms == ("hot sauce",) and concepts["=SUM(A1)"].definition == "Of =SUM(A1)."
    if suffix in (".obo", ".ttl", ".rdf", ".owl", ".jsonld"):
        assert twice.read_text(encoding="utf-8").count("PMID:7") == 5


@pytest.mark.parametrize(("name", "said"), [("t.tsv", "this is an input"), ("t.obo", "must end in .tsv")])
def test_the_input_and_another_format_are_refused_as_outputs(tmp_path, name, said):
    (tmp_path / "t.tsv").write_text(TABLE)
    with pytest.raises(GenTaxoError, match=said):
        apply_verdicts(tmp_path / "t.tsv", Standing(), tmp_path / name, SETTINGS)


def test_a_rejection_holds_in_any_spelling_and_a_deferral_until_the_evidence_grows():
    standing = Standing([verdict(REVIEW, "walnut oil", "reject"), verdict(REVIEW, "nut oil", "defer")])
    assert all(
        standing.objection(Candidate(name, "extracted"), 99) for name in ("Walnut-Oils", "Oil, Walnut", "walnutoil")
    )
    assert [bool(standing.objection(Candidate("nut oil", "extracted"), documents)) for documents in (3, 4)] == [
        True,
        False,
    ]


@given(st.lists(st.tuples(st.sampled_from(list(PROPOSED)), st.sampled_from(["accept", "reject", "defer"])), max_size=6))
def test_a_revised_state_keeps_every_other_concept_under_its_remaining_ancestors(decisions):
    from gentaxo_core.taxonomy import Concept

    parents = [tuple(map(list(EXISTING).index, above)) for above in EXISTING.values()]
    start = Hierarchy([Concept(f"F{number}", name) for number, name in enumerate(EXISTING)], parents)
    positions = [Position((1,)), Position((5,)), Position((2,)), Position((1,), (3,))]
    state = State(
        4, [], 1, 0.1, [Finding(Candidate(n, "extracted"), 1, p) for n, p in zip(PROPOSED, positions, strict=True)]
    )

    def ancestors(state):
        grown = state.grown(start)
        return {
            name: {grown.names[a] for a in reachable([node], grown.parents)} for node, name in enumerate(grown.names)
        }

    gone = {name for name, decision in dict(decisions).items() if decision != "accept"}
    standing = Standing(verdict(REVIEW, *decision) for decision in decisions)
    once, conflicts = revised(start, state, standing)
    assert ancestors(once) == {name: above - gone for name, above in ancestors(state).items() if name not in gone}
    assert {f.candidate.name for f in once.inserted if f.candidate.origin == "accepted"} == dict(
        decisions
    ).keys() - gone
    assert not conflicts and ancestors(revised(start, once, standing)[0]) == ancestors(once)
