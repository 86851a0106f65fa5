from pathlib import Path

import pytest

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.settings import Settings, flatten, load_settings
from gentaxo_core.settings.variants import STUDIES, variants_of


def test_flags_win_over_the_file_which_wins_over_the_preset(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('preset = "paper"\nseed = 4\n[generator]\nepochs = 7\n')
    settings = load_settings(config, {"seed": "5"})
    assert (settings.seed, settings.generator.epochs, settings.candidates.tau) == (5, 7, 0.8)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[loop]\nmax_itr = 3", "setting loop.max_itr: unknown setting; did you mean loop.max_iter?"),
        ("max_iter = 3", "did you mean loop.max_iter?"),
        ("[loops]\nmax_iter = 3", "setting loops.max_iter: unknown setting"),
        ("[candidates]\ntau = 2", "setting candidates.tau: Input should be less than or equal to 1"),
        ("seed = 1\nseed = ", "line 2"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_place(tmp_path, text, said):
    config = tmp_path / "settings.toml"
    config.write_text(text + "\n")
    with pytest.raises(GenTaxoError) as raised:
        load_settings(config)
    assert str(config) in str(raised.value) and said in str(raised.value)


def test_every_setting_is_documented():
    pages = "".join(path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    assert [key for key in flatten(Settings().model_dump()) if f"`{key}" not in pages] == []


def test_the_encoder_follows_the_size_unless_one_is_named():
    chosen = [load_settings().vectors.for_size(concepts).model.rpartition("/")[2] for concepts in (300, 30_000)]
    assert chosen == ["all-mpnet-base-v2", "all-MiniLM-L6-v2"]
    assert load_settings(None, {"vectors.model": "mine"}).vectors.for_size(300).model == "mine"


@pytest.mark.parametrize("study", STUDIES[1:])
def test_a_variant_is_at_most_one_factor_away_from_gentaxo_alone(study):
    paper = load_settings(None, {"preset": "paper"})
    alone = next(variant for variant in variants_of("methods", 9) if variant.name == "GenTaxo alone")
    base = flatten(alone.applied_to(paper).model_dump())
    changed = [flatten(variant.applied_to(paper).model_dump()) for variant in variants_of(study, 9)]
    assert {sum(values[key] != base[key] for key in base) for values in changed} == {0, 1}
