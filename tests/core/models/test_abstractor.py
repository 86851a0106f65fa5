import numpy as np
import pytest
import torch

from gentaxo_core.errors import SettingsError
from gentaxo_core.hierarchy import Position
from gentaxo_core.models.abstractor import Abstractor
from gentaxo_core.settings.models import AbstractorSettings

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]
FAMILIES = {"oil": ["olive", "sesame", "corn"], "soy sauce": ["dark", "light"], "bread": ["rye", "soda", "white"]}


@pytest.mark.parametrize("device", DEVICES)
def test_it_learns_to_name_families_in_any_batch_and_after_it_is_stored(hierarchy_of, tiny_writer, tmp_path, device):
    members = {f"{kind} {head}": [head] for head, kinds in FAMILIES.items() for kind in kinds}
    pantry = hierarchy_of({"food": [], **{head: ["food"] for head in FAMILIES}, **members})
    abstractor = Abstractor(AbstractorSettings(model=str(tiny_writer), epochs=150, learning_rate=0.02), device)
    abstractor.fit(pantry, seed=0)
    abstractor.save(tmp_path)
    stored, positions = Abstractor.load(tmp_path, device), [pantry.position(pantry.numbers[head]) for head in FAMILIES]
    found = [dict(named) for named in stored.write(pantry, positions)]
    assert [max(named, key=named.get) for named in found] == list(FAMILIES)
    alone = [dict(abstractor.write(pantry, [position])[0]) for position in positions]
    assert np.allclose(
        *([named[head] for named, head in zip(side, FAMILIES, strict=True)] for side in (found, alone)), atol=0.01
    )


def test_a_taxonomy_with_no_inner_concept_leaves_it_as_it_was(hierarchy_of, tiny_writer):
    flat = hierarchy_of({"food": [], "oil": ["food"], "bread": ["food"]})
    assert not (abstractor := Abstractor(AbstractorSettings(model=str(tiny_writer)))).fit(flat, seed=0).loss
    assert len(abstractor.write(flat, [Position((1,), (0, 2))])) == 1


def test_a_model_that_writes_no_text_is_refused(tiny_encoder):
    with pytest.raises(SettingsError, match=r"abstractor\.model: can't load"):
        Abstractor(AbstractorSettings(model=str(tiny_encoder)))
