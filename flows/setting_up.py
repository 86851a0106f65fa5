"""`gentaxo init`: a commented settings file, and the deployments that read it."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel

from flows.api import check_inputs
from flows.job import Job
from gentaxo_core.errors import InputError
from gentaxo_core.settings import Settings
from gentaxo_core.settings.operations import ScheduleSettings
from warehouse.readers.locations import expand

OFFERED = {
    "": ("project", "home", "storage", "seed", "device"),
    "inputs": ("taxonomy", "corpus", "concepts"),
    "schedule": ("cron", "timezone"),
    "focus": ("domain",),
    "loop": ("max_iter", "max_proposals"),
    "workers": ("gpu_pool", "wait_minutes"),
}
EXAMPLES = {
    "storage": "s3://bucket/gentaxo",
    "concepts": "wanted.csv",
    "domain": "a concept's name",
    "max_proposals": 500,
}


def write_settings(settings: Settings, target: Path) -> list[Path]:
    """Check the inputs, and write the settings file, and `prefect.yaml` beside it if there is none."""
    if target.exists():
        raise InputError(target, "this file exists; edit it, or choose another name with --out")
    check_inputs(job := Job.configured(settings))
    for pattern in job.corpus:
        expand(pattern)
    chosen: dict[str, Any] = settings.model_dump(exclude_defaults=True) | {
        "project": job.project(),
        "home": str(job.home),
    }
    chosen["schedule"] = settings.schedule.model_dump()
    document = tomlkit.document().add(tomlkit.comment("GenTaxo's settings. The page docs/settings.md lists them all."))
    _describe(document, settings, chosen, OFFERED[""])
    for name, section in settings:
        if isinstance(section, BaseModel) and (name in OFFERED or name in chosen):
            _describe(table := tomlkit.table(), section, chosen.get(name, {}), OFFERED.get(name, ()))
            document.add(name, table)
    written = {
        target: tomlkit.dumps(document),
        target.with_name("prefect.yaml"): deployments(target, settings.schedule),
    }
    written = {path: text for path, text in written.items() if not path.exists()}
    target.parent.mkdir(parents=True, exist_ok=True)
    for path, text in written.items():
        path.write_text(text, encoding="utf-8")
    return list(written)


def _describe(table: Any, section: BaseModel, chosen: dict[str, Any], offered: Sequence[str]) -> None:
    """What was chosen is set, and what else is on offer is commented out."""
    for name, value in section:
        if not isinstance(value, BaseModel) and (name in chosen or name in offered):
            line = tomlkit.dumps({name: EXAMPLES.get(name, "") if value is None else value}).strip()
            table.add(tomlkit.nl()).add(tomlkit.comment(_description(section, name)))
            table.add(*((name, chosen[name]) if name in chosen else (tomlkit.comment(line),)))


def _description(section: BaseModel, name: str) -> str:
    """A field that only changes its default is described where it was first declared."""
    declared = (getattr(kind, "model_fields", {}).get(name) for kind in type(section).__mro__)
    return next(field.description for field in declared if field and field.description)


def deployments(config: Path, schedule: ScheduleSettings) -> str:
    """`prefect.yaml` for that settings file and schedule."""
    text = files("flows").joinpath("prefect.yaml").read_text(encoding="utf-8")
    default, quoted = ScheduleSettings(), lambda value: tomlkit.string(str(value)).as_string()
    changes = {
        default.cron: schedule.cron,
        default.timezone: schedule.timezone,
        "{{ $GENTAXO_CONFIG }}": config.absolute(),
    }
    for old, new in changes.items():
        text = text.replace(quoted(old), quoted(new))
    return text.replace("GENTAXO_CONFIG is", "`config` is")
