"""Which stage feeds which. Each runs when it is first asked for, so a command pays only for what it needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from flows.job import Job
from gentaxo_core.devices import choose_device
from gentaxo_core.errors import GenTaxoError, InputError, SettingsError
from gentaxo_core.files import file_digest, refuse_overwrite
from gentaxo_core.folds import FEWEST_PLACED_CONCEPTS, folds_for
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.progress import console
from tasks.direct_runner import DirectRunner
from tasks.stage import Call, InputFile, Runner
from tasks.stages import backtesting, completing, mining, naming, placing, publishing, reading, training
from warehouse.sources import Source, find_sources
from warehouse.store import Result


class Pipeline:
    def __init__(self, job: Job, runner: Runner | None = None) -> None:
        self.job, self.settings = job, job.settings
        self._runner = runner or DirectRunner(job.store)
        self.notes: list[str] = []

    def run(self, call: Call) -> Result:
        result = self._runner(call)
        self.tell(*result.notes)
        return result

    def tell(self, *notes: str) -> None:
        self.notes += notes
        for note in notes:
            console.print(note)

    def protect_inputs(self, outputs: Iterable[Path], *other_inputs: Path | None) -> None:
        corpus = (path for source in self.sources for path in source.local_paths)
        refuse_overwrite(outputs, filter(None, [self.job.taxonomy, *other_inputs, *corpus]))

    @cached_property
    def device(self) -> str:
        return choose_device(self.settings.device)

    @cached_property
    def taxonomy_file(self) -> InputFile:
        if self.job.taxonomy is None:
            raise GenTaxoError("this needs a taxonomy")
        return InputFile.of(self.job.taxonomy)

    @cached_property
    def sources(self) -> list[Source]:
        return find_sources(self.job.corpus)

    @cached_property
    def taxonomy(self) -> Result:
        return self.run(reading.read_taxonomy(file=self.taxonomy_file, settings=self.settings.taxonomy))

    @cached_property
    def held_out(self) -> training.HeldOut:
        check_size(self.taxonomy_file.path, reading.load_hierarchy(self.taxonomy))
        return training.HeldOut(self.taxonomy, self.settings.seed)

    @cached_property
    def ingested(self) -> Result:
        return self.run(reading.ingest_corpus(sources=self.sources, settings=self.settings.corpus))

    @cached_property
    def text(self) -> reading.CorpusText | None:
        if not self.sources:
            self.tell("No corpus was given, so sentence mining and MCT pre-training are skipped.")
            return None
        return reading.CorpusText(self.ingested, self.settings.sentences)

    @cached_property
    def mined(self) -> Result | None:
        taxonomy, settings = self.taxonomy, self.settings
        if not self.text:
            return None
        return self.run(
            mining.mine_sentences(taxonomy=taxonomy, text=self.text, settings=settings.mining, seed=settings.seed)
        )

    @cached_property
    def phrases(self) -> Result | None:
        return self.run(mining.mine_phrases(text=self.text, settings=self.settings.phrases)) if self.text else None

    @cached_property
    def vectors(self) -> Result:
        taxonomy = self.held_out.taxonomy
        settings = self.settings.vectors.for_size(taxonomy.figures["concepts"])
        files = [file_digest(path) for path in sorted(Path(settings.model).glob("*")) if path.is_file()]
        return self.run(training.encode_concepts(taxonomy=taxonomy, settings=settings, files=files, device=self.device))

    @cached_property
    def pretrained(self) -> Result | None:
        if not self.mined or not self.settings.pretraining.enabled:
            return None
        return self.run(
            training.pretrain_mct(
                held_out=self.held_out,
                mined=self.mined,
                encoder=self.settings.encoder,
                settings=self.settings.pretraining,
                device=self.device,
            )
        )

    @cached_property
    def generator(self) -> Result:
        return self.run(
            training.train_gentaxo(
                held_out=self.held_out,
                subgraphs=self.run(training.build_subgraphs(held_out=self.held_out, settings=self.settings.contexts)),
                vectors=self.vectors,
                pretrained=self.pretrained,
                encoder=self.settings.encoder,
                settings=self.settings.generator,
                device=self.device,
            )
        )

    @cached_property
    def taxoexpan(self) -> Result:
        placer, settings, held_out = self.settings.placer, self.settings.taxoexpan, self.held_out
        folds = folds_for(reading.load_hierarchy(self.taxonomy), placer.examples if placer.method == "reranker" else 0)
        nets = self.run(training.build_ego_nets(held_out=held_out, folds=folds, children=settings.children))
        return self.run(
            training.train_taxoexpan(
                held_out=held_out, ego_nets=nets, vectors=self.vectors, settings=settings, device=self.device
            )
        )

    @cached_property
    def placing(self) -> placing.Placing:
        held_out, mined, settings = self.held_out, self.mined, self.settings
        described = self.run(placing.describe_concepts(taxonomy=self.taxonomy, vectors=self.vectors, mined=mined))
        placer = self.run(
            placing.train_placer(
                held_out=held_out,
                described=described,
                taxoexpan=self.taxoexpan,
                settings=settings.placer,
                device=self.device,
            )
        )
        return placing.Placing(held_out, described, self.taxoexpan, placer, self.text, settings.mining, self.device)

    @cached_property
    def generating(self) -> completing.Generating:
        settings = self.settings.candidates
        return completing.Generating(self.generator if settings.generation else None, settings, self.device)

    def _ranked(self, rehearsal: bool) -> Result | None:
        if not self.phrases:
            return None
        call = completing.rank_phrases(held_out=self.held_out, phrases=self.phrases, rehearsal=rehearsal)
        return self.run(replace(call, title=f"{call.title} for the rehearsal") if rehearsal else call)

    def _surveyed(self, rehearsal: bool) -> Result:
        call = completing.survey_names(
            generating=self.generating,
            placing=self.placing,
            ranked=self.rehearsal_ranked if rehearsal else self.ranked,
            vectors=self.vectors if rehearsal else self.rehearsal_survey,
            rehearsal=rehearsal,
        )
        return self.run(replace(call, title=f"{call.title} for the rehearsal") if rehearsal else call)

    @cached_property
    def ranked(self) -> Result | None:
        return self._ranked(rehearsal=False)

    @cached_property
    def rehearsal_ranked(self) -> Result | None:
        return self._ranked(rehearsal=True)

    @cached_property
    def survey(self) -> Result:
        return self._surveyed(rehearsal=False)

    @cached_property
    def rehearsal_survey(self) -> Result:
        return self._surveyed(rehearsal=True)

    @cached_property
    def rehearsed(self) -> Result:
        return self.run(
            completing.rehearse(
                survey=self.rehearsal_survey, placing=self.placing, placed=self.settings.candidates.extraction
            )
        )

    @cached_property
    def naming(self) -> naming.Naming:
        return naming.Naming(self.held_out, self.generator, self.vectors, self.device)

    @cached_property
    def namer(self) -> Result | None:
        if not self.settings.naming.pooled:
            return None
        return self.run(
            naming.train_namer(
                naming=self.naming,
                rehearsed=self.rehearsed,
                rehearsal=self.rehearsal_survey,
                ranked=self.rehearsal_ranked,
                survey=self.survey,
            )
        )

    def hold_out(self, later: Path | None) -> tuple[Result, Result]:
        """From here on the taxonomy lacks known concepts. Gives that split, and the names to offer."""
        settings, release = self.settings, None
        if later:
            release = self.run(reading.read_taxonomy(file=InputFile.of(later), settings=settings.taxonomy))
        self.taxonomy = split = self.run(
            backtesting.split_taxonomy(
                taxonomy=self.taxonomy, later=release, share=settings.backtest.share, seed=settings.seed
            )
        )
        return split, self.run(backtesting.offer_names(split=split, text=self.text, settings=settings.backtest))

    def complete(self, given: Result | None) -> Result:
        """Iterate until nothing is added or `max_iter` is reached, and give the last iteration."""
        if given and not self.settings.candidates.extraction and reading.load_given(given):
            raise SettingsError("setting candidates.extraction: with it off, nothing can place the given concepts")
        estimated = self.run(
            completing.estimate_missing(
                taxonomy=self.taxonomy,
                rehearsed=self.rehearsed,
                given=given,
                text=self.text,
                share=self.settings.loop.missing_share,
            )
        )
        latest = self.iterate(1, None, given, estimated)
        for number in range(2, self.settings.loop.max_iter + 1):
            if not latest.figures["inserted"]:
                break
            latest = self.iterate(number, latest, given, estimated)
        return latest

    def iterate(self, number: int, previous: Result | None, given: Result | None, estimated: Result) -> Result:
        call = completing.iteration(
            generating=self.generating,
            placing=self.placing,
            rehearsed=self.rehearsed,
            estimated=estimated,
            ranked=self.ranked,
            survey=self.survey,
            given=given,
            previous=previous,
            settings=self.settings.loop,
        )
        return self.run(replace(call, title=f"iteration {number}"))

    def publish(self, last_iteration: Result) -> Result:
        summary = {
            "Taxonomy": f"{self.taxonomy_file.path.name}, {self.taxonomy.figures['concepts']:,.0f} concepts",
            "Corpus": f"{self.ingested.figures['documents']:,.0f} documents" if self.text else "none",
            "Settings": f"preset {self.settings.preset}, seed {self.settings.seed}",
            "Cut-off": f"confidence {last_iteration.figures['cut_off']:.0%}",
        }
        return self.run(
            publishing.publish(
                file=self.taxonomy_file,
                settings=self.settings.taxonomy,
                taxonomy=self.taxonomy,
                last_iteration=last_iteration,
                phrases=self.phrases,
                text=self.text,
                summary=summary,
                notes=list(self.notes),
            )
        )


def check_size(path: Path, hierarchy: Hierarchy) -> None:
    if (placed := sum(map(bool, hierarchy.parents))) < FEWEST_PLACED_CONCEPTS:
        problem = f"too small to learn from: {placed} concepts have a parent, and {FEWEST_PLACED_CONCEPTS} are needed"
        raise InputError(path, problem)
