"""Typed settings: a preset, then an optional TOML file, then single overrides."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, ValidationError
from pydantic_core import ErrorDetails

from gentaxo_core.errors import InputError, SettingsError
from gentaxo_core.settings.completion import (
    BacktestSettings,
    CandidateSettings,
    LoopSettings,
    MiningSettings,
    NamingSettings,
    PhraseSettings,
    PlacerSettings,
    SentenceSettings,
)
from gentaxo_core.settings.corpus import CorpusSettings
from gentaxo_core.settings.models import (
    AbstractorSettings,
    ContextSettings,
    EncoderSettings,
    GeneratorSettings,
    PretrainingSettings,
    TaxoExpanSettings,
    VectorSettings,
)
from gentaxo_core.settings.operations import FocusSettings, InputSettings, ScheduleSettings, WorkerSettings
from gentaxo_core.settings.relevance import RelevanceSettings
from gentaxo_core.settings.section import Section
from gentaxo_core.settings.taxonomy import TaxonomySettings

UNLIMITED = 10**9
PATHS = ("home", "storage", "inputs.taxonomy", "inputs.corpus", "inputs.concepts", "focus.examples")
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "encoder": {"width": 200, "layers": 3, "dropout": 0.3, "min_word_count": 1, "short_templates": False},
        "pretraining": {"max_steps": UNLIMITED, "window": 64},
        "contexts": {"relatives": 50, "fan_out": 50, "thinned_copies": 0},
        "generator": {
            "graph_width": 100,
            "pretrained_nodes": False,
            "copying": False,
            "epochs": 50,
            "max_steps": UNLIMITED,
            "optimizer": "sgd",
            "learning_rate": 0.25,
            "patience": 10,
        },
        "taxoexpan": {
            "width": 500,
            "output_width": 500,
            "role_width": 50,
            "children": 50,
            "negatives": 31,
            "max_steps": UNLIMITED,
            "optimizer": "amsgrad",
            "learning_rate": 0.001,
        },
        "placer": {"method": "taxoexpan"},
        "candidates": {"tau": 0.8, "max_analogies": 0},
        "relevance": {"enabled": False, "method": "hicfl"},
        "naming": {"pooled": False},
    },
}


class Settings(Section):
    preset: Literal["default", "paper"] = "default"
    """`paper` has the published methods and sizes."""
    seed: NonNegativeInt = 0
    """Seeds every random choice."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where models train. `auto` takes CUDA when there is one."""
    project: str | None = Field(default=None, pattern=r"^\w([\w .-]{0,78}\w)?$")
    """The name that verdicts are kept under. By default, that of an earlier run on much the same taxonomy."""
    home: str | None = None
    """The folder for this machine's state, unless GENTAXO_HOME is set."""
    storage: str | None = None
    """A folder or an S3 URL that a team shares, for verdicts, runs and results. By default, the home."""
    register_models: bool = True
    """Put each refresh's models into MLflow's registry."""
    inputs: InputSettings = InputSettings()
    focus: FocusSettings = FocusSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    taxonomy: TaxonomySettings = TaxonomySettings()
    corpus: CorpusSettings = CorpusSettings()
    sentences: SentenceSettings = SentenceSettings()
    mining: MiningSettings = MiningSettings()
    phrases: PhraseSettings = PhraseSettings()
    vectors: VectorSettings = VectorSettings()
    encoder: EncoderSettings = EncoderSettings()
    pretraining: PretrainingSettings = PretrainingSettings()
    contexts: ContextSettings = ContextSettings()
    generator: GeneratorSettings = GeneratorSettings()
    taxoexpan: TaxoExpanSettings = TaxoExpanSettings()
    placer: PlacerSettings = PlacerSettings()
    candidates: CandidateSettings = CandidateSettings()
    relevance: RelevanceSettings = RelevanceSettings()
    naming: NamingSettings = NamingSettings()
    abstractor: AbstractorSettings = AbstractorSettings()
    loop: LoopSettings = LoopSettings()
    backtest: BacktestSettings = BacktestSettings()
    workers: WorkerSettings = WorkerSettings()


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """`overrides` has dotted keys, such as "loop.max_iter". They win over the file, which wins over the preset."""
    from_file, overrides = flatten(_read_toml(Path(config))) if config else {}, flatten(overrides or {})
    chosen = _anchored(from_file, Path(config or ".").parent) | _anchored(overrides, Path())
    nested: dict[str, Any] = {}
    for key, value in (flatten(PRESETS.get(str(chosen.get("preset")), {})) | chosen).items():
        *sections, field = key.split(".")
        table = nested
        for section in sections:
            table = table.setdefault(section, {})
            if not isinstance(table, dict):
                raise SettingsError(f"setting {key}: {section} is given both a value and settings of its own")
        table[field] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        fault = error.errors()[0]
        start = ".".join(map(str, fault["loc"]))
        key = next((key for key in chosen if f"{key}.".startswith(f"{start}.")), start)
        if config and key not in overrides:
            raise InputError(config, _explain(key, fault), f"setting {key}") from None
        raise SettingsError(f"setting {key}: {_explain(key, fault)}") from None


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With absolute paths, so that they mean the same to a worker that starts elsewhere."""

    def absolute(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(absolute, value))
        is_path = isinstance(value, Path) or (isinstance(value, str) and value and "://" not in value)
        return str(folder.absolute() / Path(value).expanduser()) if is_path else value

    return {key: absolute(value) if key in PATHS else value for key, value in values.items()}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(path, error.strerror or "can't be read") from error
    except ValueError as error:
        raise InputError(path, f"not valid TOML: {error}") from error


def _explain(key: str, fault: ErrorDetails) -> str:
    if fault["type"] != "extra_forbidden":
        return f"{fault['msg']}, not {fault['input']!r}"
    known = flatten(Settings().model_dump())
    close = [name for name in known if name.endswith(f".{key}")] or get_close_matches(key, known, n=1)
    return f"unknown setting; did you mean {close[0]}?" if close else "unknown setting"
