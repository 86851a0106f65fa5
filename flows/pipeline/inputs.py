"""How a stage is run and pinned, and the stages that read the taxonomy and the corpus."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

from flows.job import Job
from gentaxo_core.devices import choose_device
from gentaxo_core.errors import InputError
from gentaxo_core.files import refuse_overwrite
from gentaxo_core.folds import FEWEST_PLACED_CONCEPTS
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.progress import console
from tasks.direct_runner import DirectRunner
from tasks.stage import Call, InputFile, Runner
from tasks.stages import (
    mining,
    reading,
    training,
)
from warehouse.readers.locations import without_secrets
from warehouse.runs import Pins
from warehouse.sources import Source, find_sources
from warehouse.storage import Storage
from warehouse.store import Result

LATEST = "latest.json"
Trainer = Callable[[Job, Pins, str], None]
"""Has another machine build the result of that name."""


def pinned[Stored: Result | None](build: Callable[[Any], Stored]) -> cached_property[Stored]:
    """A result that is built once and noted in `pins`. One that is noted there already is taken as it is."""

    @wraps(build)
    def get(pipeline: Inputs) -> Any:
        if build.__name__ in pipeline.pins:
            return (address := pipeline.pins[build.__name__]) and pipeline.job.store.at(address)
        result: Result | None = build(pipeline)
        pipeline.pins[build.__name__] = result.address if result else None
        return result

    return cached_property(get)


class Inputs:
    def __init__(
        self, job: Job, runner: Runner | None = None, pins: Pins | None = None, trainer: Trainer | None = None
    ) -> None:
        self.job, self.settings, self.pins = job, job.settings, dict(pins or {})
        self._runner, self.trainer = runner or DirectRunner(job.store), trainer
        self.notes: list[str] = []
        self.used: list[str] = []

    def run(self, call: Call) -> Result:
        result = self._runner(call)
        self.used.append(result.address)
        self.tell(*result.notes)
        return result

    def tell(self, *notes: str) -> None:
        self.notes += notes
        for note in notes:
            console.print(note)

    def recorded_job(self) -> dict[str, Any]:
        """Without the passwords that its URLs may hold. Pins stand in for its inputs."""
        job = self.job.model_dump(mode="json", exclude={"settings": {"inputs"}})
        return job | {
            "taxonomy": self.job.taxonomy and str(self.job.taxonomy.absolute()),
            "corpus": [*map(without_secrets, self.job.corpus)],
        }

    def note_as_latest(self) -> None:
        """`gentaxo sql` opens this corpus and taxonomy when it is given none."""
        if "ingested" in self.pins:
            pins = {name: self.pins[name] for name in ("ingested", "taxonomy", "mined", "phrases") if name in self.pins}
            Storage(str(self.job.home / LATEST)).write(json.dumps({"job": self.recorded_job(), "pins": pins}).encode())

    def protect_inputs(self, outputs: Iterable[Path], *other_inputs: Path | None) -> None:
        corpus = (path for source in self.sources for path in source.local_paths)
        examples = Path(self.settings.focus.examples) if self.settings.focus.examples else None
        refuse_overwrite(outputs, filter(None, [self.job.taxonomy, examples, *other_inputs, *corpus]))

    @cached_property
    def device(self) -> str:
        return choose_device("auto" if self.trainer and self.settings.device == "cuda" else self.settings.device)

    @cached_property
    def taxonomy_file(self) -> InputFile:
        return InputFile.of(self.job.taxonomy_path)

    @pinned
    def source(self) -> Result:
        return self.run(reading.keep_file(file=self.taxonomy_file))

    @cached_property
    def sources(self) -> list[Source]:
        return [] if "ingested" in self.pins else find_sources(self.job.corpus, self.job.store)

    @pinned
    def taxonomy(self) -> Result:
        return self.run(reading.read_taxonomy(file=self.taxonomy_file, settings=self.settings.taxonomy))

    @cached_property
    def held_out(self) -> training.HeldOut:
        check_size(self.job.taxonomy_path, reading.load_hierarchy(self.taxonomy))
        return training.HeldOut(self.taxonomy, self.settings.seed)

    @pinned
    def ingested(self) -> Result:
        return self.run(reading.ingest_corpus(sources=self.sources, settings=self.settings.corpus))

    @cached_property
    def text(self) -> reading.CorpusText | None:
        if not self.job.corpus:
            self.tell("No corpus was given, so sentence mining and MCT pre-training are skipped.")
            return None
        return reading.CorpusText(self.ingested, self.settings.sentences)

    @pinned
    def mined(self) -> Result | None:
        taxonomy, settings = self.taxonomy, self.settings
        if not self.text:
            return None
        return self.run(
            mining.mine_sentences(taxonomy=taxonomy, text=self.text, settings=settings.mining, seed=settings.seed)
        )

    @pinned
    def phrases(self) -> Result | None:
        return self.run(mining.mine_phrases(text=self.text, settings=self.settings.phrases)) if self.text else None


def check_size(path: Path, hierarchy: Hierarchy) -> None:
    if (placed := sum(map(bool, hierarchy.parents))) < FEWEST_PLACED_CONCEPTS:
        problem = f"too small to learn from: {placed} concepts have a parent, and {FEWEST_PLACED_CONCEPTS} are needed"
        raise InputError(path, problem)
