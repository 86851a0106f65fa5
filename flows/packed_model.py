"""A run's models as one folder that needs no home and no corpus, and as an MLflow model."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

from mlflow.pyfunc.model import PythonModel

from flows import answers
from flows.job import Job
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats.tables import split_list
from gentaxo_core.requests import position_of
from gentaxo_core.taxonomy import Concept
from tasks.stage import VERSIONS
from tasks.stages.reading import load_hierarchy

FORMAT = 1
PACKED = ("taxonomy", "vectors", "described", "taxoexpan", "placer", "generator")
DESCRIPTION = "model.json"
TOP = 10


def pack(pipeline: Pipeline, folder: Path) -> None:
    pins = {name: address for name in PACKED if (address := pipeline.pins.get(name))}
    for address in pins.values():
        shutil.copytree(pipeline.job.store.at(address).folder, folder / "store" / address)
    described = {
        "format": FORMAT,
        "pins": pins,
        "versions": {kind: VERSIONS[kind] for kind in (address.partition("/")[0] for address in pins.values())},
        "taxonomy": pipeline.job.taxonomy_path.name,
        "settings": pipeline.settings.model_dump(include={"seed", "mining"}),
    }
    (folder / DESCRIPTION).write_text(json.dumps(described), encoding="utf-8")


def unpack(folder: Path) -> Pipeline:
    described = json.loads((folder / DESCRIPTION).read_bytes())
    if described["format"] != FORMAT or not described["versions"].items() <= VERSIONS.items():
        raise GenTaxoError("this model was made by a later GenTaxo, whose version its MLmodel file gives; upgrade")
    job = Job(taxonomy=described["taxonomy"], settings=described["settings"], home=folder)
    pipeline = Pipeline(job, pins=described["pins"] | {"namer": None})
    pipeline.text = None
    return pipeline


class PackedModel(PythonModel):
    """Rows with a `name` are placed, and rows with `parents` are named, as by the commands `place` and `name`."""

    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        self._pipeline = unpack(Path(context.artifacts["models"]))

    def predict(self, context: Any, model_input: Any, params: dict[str, Any] | None = None) -> Any:
        import pandas

        table, top = pandas.DataFrame(model_input).fillna("").astype(str), (params or {}).get("top", TOP)
        rows = {row.get("id") or f"row-{number}": row for number, row in enumerate(table.to_dict("records"), 1)}
        if "name" in table:
            concepts = [Concept(key, row["name"], definition=row.get("definition", "")) for key, row in rows.items()]
            return answers.placements(self._pipeline, concepts, top).table().to_pandas()
        if "parents" not in table or "generator" not in self._pipeline.pins:
            raise GenTaxoError("give a column `name` to place, or, to a model with a generator, `parents` to name")
        hierarchy = load_hierarchy(self._pipeline.taxonomy)
        relatives = {
            key: (split_list(row["parents"]), split_list(row.get("children", ""))) for key, row in rows.items()
        }
        positions = {key: position_of(hierarchy, *ids) for key, ids in relatives.items()}
        return answers.names(self._pipeline, positions, top).table().to_pandas()
