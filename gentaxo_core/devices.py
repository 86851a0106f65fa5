"""Where the models run."""

from __future__ import annotations

from gentaxo_core.errors import SettingsError


def choose_device(wanted: str) -> str:
    if wanted == "cpu":
        return wanted
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        raise SettingsError("setting device: cuda was asked for, but torch finds no GPU here; use --device cpu")
    return "cpu"
