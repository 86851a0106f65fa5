"""Which stage feeds which. Each runs when it is first asked for, so a command pays only for what it needs."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from flows.pipeline.candidates import Candidates
from gentaxo_core.curation.verdicts import Standing
from gentaxo_core.errors import SettingsError
from tasks.stage import InputFile
from tasks.stages import backtesting, completing, iterating, publishing, reading
from warehouse.store import Result


class Pipeline(Candidates):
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
        self.pins["taxonomy"] = split.address
        return split, self.run(backtesting.offer_names(split=split, text=self.text, settings=settings.backtest))

    def complete(self, given: Result | None, standing: Standing | None = None, everywhere: bool = False) -> Result:
        """Iterate until nothing is added or `max_iter` is reached, and give the last iteration.

        It goes on from the pinned `last_iteration`, if there is one.
        """
        if given and not self.settings.candidates.extraction and reading.load_given(given):
            raise SettingsError("setting candidates.extraction: with it off, nothing can place the given concepts")
        least = self.settings.relevance.min_topic if self.settings.focus.examples else 0.0
        focus = iterating.Focus(self.settings.focus.domain, self.focus_relevance, least)
        held = list(standing or ())
        verdicts = self.run(iterating.read_verdicts(verdicts=held)) if held else None
        judging = iterating.Judging(self.rehearsed, self._estimated(given), self.ranked, self.field_relevance)
        latest = self.job.store.at(address) if (address := self.pins.get("last_iteration")) else None
        first = 1 + int(latest.figures["number"]) if latest else 1
        for number in range(first, self.settings.loop.max_iter + 1):
            call = iterating.iteration(
                generating=self.generating,
                placing=self.placing,
                judging=judging,
                focus=focus,
                survey=self.survey,
                previous=latest,
                given=given if number == first else None,
                verdicts=verdicts,
                begins=number == first,
                everywhere=everywhere and number == first,
                settings=self.settings.loop,
            )
            latest = self.run(replace(call, title=f"iteration {number}"))
            if not latest.figures["inserted"]:
                break
        assert latest
        self.pins["last_iteration"] = latest.address
        return latest

    def _estimated(self, given: Result | None) -> Result:
        if address := self.pins.get("estimated"):
            return self.job.store.at(address)
        estimated = self.run(
            completing.estimate_missing(
                taxonomy=self.taxonomy,
                rehearsed=self.rehearsed,
                given=given,
                text=self.text,
                share=self.settings.loop.missing_share,
            )
        )
        self.pins["estimated"] = estimated.address
        return estimated

    def publish(self, last_iteration: Result, project: str = "", previous: dict[str, str] | None = None) -> Result:
        summary = {
            "Taxonomy": f"{self.job.taxonomy_path.name}, {self.taxonomy.figures['concepts']:,.0f} concepts",
            "Corpus": f"{self.ingested.figures['documents']:,.0f} documents" if self.text else "none",
            "Settings": f"preset {self.settings.preset}, seed {self.settings.seed}",
            "Cut-off": f"confidence {last_iteration.figures['cut_off']:.0%}",
        }
        if any(focus := [self.settings.focus.domain, self.settings.focus.examples and "the topic of the examples"]):
            summary["Only for"] = ", ".join(filter(None, focus))
        published = self.run(
            publishing.publish(
                source=self.source,
                settings=self.settings.taxonomy,
                taxonomy=self.taxonomy,
                last_iteration=last_iteration,
                phrases=self.phrases,
                text=self.text,
                project=project,
                summary=summary,
                notes=list(self.notes),
                previous=previous,
            )
        )
        self.pins["published"] = published.address
        return published
