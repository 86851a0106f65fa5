from pathlib import Path

import pytest

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.settings import Settings, flatten, load_settings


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
