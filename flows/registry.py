"""A run's models in MLflow's registry, where the alias `champion` names the best so far."""

from __future__ import annotations

import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

from mlflow.artifacts import download_artifacts
from mlflow.models import ModelSignature
from mlflow.pyfunc import save_model
from mlflow.types import ParamSchema, ParamSpec

from flows import trial
from flows.packed_model import PACKED, TOP, pack, unpack
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.files import digest
from tasks.tracking import Tracker

ALIAS = "champion"


def register(pipeline: Pipeline, tracker: Tracker, run: str, project: str) -> list[str]:
    """Models that are registered already are not registered again. Gives notes for the user."""
    client, name = tracker.client, f"gentaxo-{project}"
    content = digest(
        [pipeline.job.store.at(address).content for part in PACKED if (address := pipeline.pins.get(part))]
    )
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name, description="Places terms and names positions in this taxonomy.")
    if same := client.search_model_versions(f"name = '{name}' and tags.content = '{content}'"):
        tracker.tag(run, {"model": f"models:/{name}/{same[0].version}"})
        return []
    with tempfile.TemporaryDirectory(dir=pipeline.job.home) as scratch:
        pack(pipeline, models := Path(scratch, "models"))
        with warnings.catch_warnings(record=True):  # MLflow wants one schema, and the model takes two tables.
            save_model(
                str(saved := Path(scratch, "model")),
                python_model=str(Path(__file__).with_name("model_code.py")),
                artifacts={"models": str(models)},
                signature=ModelSignature(params=ParamSchema([ParamSpec("top", "long", TOP)])),
                pip_requirements=[],  # MLflow would look for GenTaxo on PyPI, where that name is not ours.
                metadata={"gentaxo": version("gentaxo")},
            )
        client.log_artifacts(run, str(saved), "model")
        wins, reason = True, "It is the first."
        if holder := client.get_registered_model(name).aliases.get(ALIAS):
            source = client.get_model_version(name, holder).source
            old = download_artifacts(f"{source}/artifacts/models", dst_path=f"{scratch}/old", tracking_uri=tracker.uri)
            wins, reason = _challenge(unpack(models), Path(old))
    source = f"{client.get_run(run).info.artifact_uri}/model"
    number = client.create_model_version(name, source, run, {"content": content}, description=reason).version
    if wins:
        client.set_registered_model_alias(name, ALIAS, number)
    tracker.tag(run, {"model": f"models:/{name}/{number}"})
    return [f"The models are version {number} of {name}, {'now' if wins else 'and not'} the {ALIAS}. {reason}"]


def _challenge(new: Pipeline, champion: Path) -> tuple[bool, str]:
    try:
        old = unpack(champion)
        if len(asked := trial.questions(new, old)) < trial.FEWEST:
            return False, f"Only {len(asked)} concepts are new to both, too few to compare them."
        if "generator" in old.pins and "generator" not in new.pins:
            return False, "They have no generator."
        ours, theirs = (trial.score(side, asked, "generator" in old.pins) for side in (new, old))
    except GenTaxoError as error:
        return False, f"They could not be compared with it: {error}."
    return (
        ours >= theirs,
        f"On {len(asked):,} concepts that neither was trained on they score {ours:.3f}, against {theirs:.3f}.",
    )
