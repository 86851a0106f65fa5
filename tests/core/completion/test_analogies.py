from gentaxo_core.completion.analogies import find_analogies, train_analogies
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.patterns import Patterns
from gentaxo_core.folds import make_folds

NUTS = ["almond", "cashew", "hazelnut", "peanut", "pecan", "pistachio", "walnut", "macadamia", "chestnut", "acorn"]


def pantry(hierarchy_of, lacking):
    parents = {"food": [], "nut": ["food"]} | {nut: ["nut"] for nut in NUTS}
    for product in ("oil", "butter", "flour", "milk"):
        parents |= {product: ["food"]} | {f"{nut} {product}": [product] for nut in NUTS}
    parents |= {f"syrup {grade}": ["food"] for grade in range(1, 6)} | {"flour type 3": ["flour"]}
    return hierarchy_of({name: above for name, above in parents.items() if name not in lacking})


def test_patterns_suggest_fillers_of_like_frames_parts_and_serial_numbers(hierarchy_of):
    patterns = Patterns(pantry(hierarchy_of, {"pecan oil", "walnut", "syrup 3"}))
    suggested = set(map(patterns.name, *patterns.suggestions()[:2], strict=True))
    assert {"pecan oil", "walnut", "syrup 3"} <= suggested and "almond oil" not in suggested


def test_the_gaps_in_a_pattern_come_first(hierarchy_of):
    hierarchy = pantry(hierarchy_of, lacking := {"pecan oil", "acorn milk"})
    scorer, recall = train_analogies(make_folds(hierarchy, 0), 0)
    found = find_analogies(scorer, hierarchy, Lexicon(hierarchy), 2)
    assert recall > 0.7 and {candidate.name for candidate in found} == lacking
    assert all({*candidate.analogy.model.split()} & {*candidate.name.split()} for candidate in found)


def test_a_frame_keeps_its_letter_case(hierarchy_of):
    names = [f"{front} {gene}" for front in ("Proteins c", "Genes of") for gene in ("Abl", "Fos", "Jun")]
    hierarchy = hierarchy_of({"Root": []} | {name: ["Root"] for name in [*names, "Genes of Myc"]})
    patterns = Patterns(hierarchy)
    assert "Proteins c Myc" in [
        patterns.spelt(*pair, str.title) for pair in zip(*patterns.suggestions()[:2], strict=True)
    ]
