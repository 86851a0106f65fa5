from dataclasses import replace

import numpy as np
import pytest

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.records import Assessment, Candidate, Generation
from gentaxo_core.completion.survey import Survey
from gentaxo_core.hierarchy import Position
from gentaxo_core.naming.crafting import Craft
from gentaxo_core.naming.decoding import merge_spellings
from gentaxo_core.naming.options import Options
from gentaxo_core.naming.ranking import rank_names, train_ranker
from gentaxo_core.naming.stock import Stock
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.vectors import Vectors


def placed(name, parent, generation=None):
    candidate = Candidate(name, "extracted", generation=generation)
    return Assessment(candidate, Position((parent,)), [(parent, 0.8), (0, 0.1)], 3, True, [], np.float32([1, 2]))


@pytest.fixture
def options_of(food, tiny_encoder):
    def build(assessments):
        vectors = Vectors(VectorSettings(model=str(tiny_encoder)))
        vectors(food.names)
        names = [assessment.candidate.name for assessment in assessments]
        stock = Stock.of(assessments, np.zeros(len(names)), vectors(names))
        return Options(
            food, Lexicon(food), Conventions(food.names), stock, None, vectors, Craft.learn(food, None, seed=0)
        )

    return build


def test_a_position_is_offered_names_from_every_source_and_none_that_exists(food, options_of):
    condiment = food.names.index("condiment")
    vinegars = tuple(node for node, name in enumerate(food.names) if name.endswith(" vinegar"))
    options = options_of([placed("shrimp paste", condiment)])
    ((names, features),) = options([Position((condiment,), vinegars)], [[("sour condiment", 0.2)]], [[("acid", 0.1)]])
    assert {"sour condiment", "acid", "vinegar", "shrimp paste"} <= set(names)
    assert set(names).isdisjoint(food.names) and len(features) == len(names) and np.isfinite(features).all()


def test_with_nothing_to_learn_from_the_decoder_and_the_placer_decide(food, options_of):
    oil, condiment = food.names.index("vegetable oil"), food.names.index("condiment")
    options = options_of([placed("walnut oil", oil), placed("shrimp paste", condiment)])
    positions, decoded = [Position((oil,)), Position((condiment,))], [[], [("hot relish", 0.9)]]
    ranker, _ = train_ranker(options(positions[:1], decoded[:1], [[]]), [set()], seed=0)
    first, second = rank_names(ranker, options(positions, decoded, [[], []]), top=3)
    assert first[0][0].startswith("walnut oil") and second[0][0] == "hot relish"


def test_an_empty_stock_and_a_position_with_no_parent_still_get_an_answer(food, options_of):
    lone = next(node for node, name in enumerate(food.names) if " " not in name)
    positions = [Position((), (lone,)), Position((lone,))]
    (names, features), (nothing, none) = options_of([])(positions, [[("victuals", 0.5)], []], [[], []])
    assert "victuals" in names and (nothing, none.shape) == ([], (0, features.shape[1]))


@pytest.mark.parametrize(("positions", "is_boosted"), [(60, False), (180, True)])
def test_only_many_positions_get_a_boosted_ranker(positions, is_boosted):
    tables = np.random.default_rng(0).normal(size=(positions, 3, 8)).astype(np.float32)
    names = ["lard", "suet", "ghee"]
    truths = [{names[table[:, 7].argmax()]} for table in tables]
    ranker, figures = train_ranker([(names, table) for table in tables], truths, seed=0)
    assert (ranker.trees is not None) == is_boosted and figures["name_accuracy"] > 0.5


def test_spellings_of_one_name_count_as_one():
    named = [("Oils, Nut", 0.125), ("Lard", 0.3), ("Nut Oil", 0.25)]
    assert merge_spellings(named) == [("Nut Oil", 0.375), ("Lard", 0.3)]


def test_a_stored_survey_places_only_what_it_lacks(tmp_path):
    known, new = placed("lard", 1, Generation(Position((1,), (2,)), 0.5, 0.9, 0.6, 2)), placed("suet", 2)
    Survey([], [known.candidate], [known]).save(tmp_path)
    asked = []
    found = Survey.load(tmp_path).assess([new.candidate, known.candidate], lambda c: asked.extend(c) or [new])
    assert asked == [new.candidate] and [a.parents for a in found] == [new.parents, known.parents]
    assert found[1].features.tolist() == [1, 2]


def test_the_stock_tells_how_far_the_placer_s_children_agree():
    inner = replace(placed("oil", 1), position=Position((1,), (4, 5)))
    stock = Stock.of([inner, placed("lard", 1)], np.zeros(2), np.zeros((2, 3)))
    agreement = stock.placed_over((5, 6, 7, 8), np.array([0, 1, -1]))
    assert np.array(agreement).tolist() == [[0.5, 0, 0], [0.25, 0, 0], [1, 0, 0]]
