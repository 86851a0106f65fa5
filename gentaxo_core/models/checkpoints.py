"""All that a training run needs to go on after a kill, in one safetensors file."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gentaxo_core.files import atomic_file


@dataclass
class History:
    """One value for each epoch."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)


@dataclass
class Run:
    """A training run between two epochs."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    random: np.random.Generator
    steps: int = 0
    history: History = field(default_factory=History)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The weights with the lowest validation loss."""

    @property
    def _on_gpu(self) -> bool:
        return next(self.model.parameters()).is_cuda

    def save(self, path: Path) -> None:
        parts = {"model": self.model.state_dict(), "best": self.best, "torch": {"random": torch.get_rng_state()}}
        if self._on_gpu:
            parts["torch"]["cuda"] = torch.cuda.get_rng_state()
        parts |= {str(number): state for number, state in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{part}/{name}": t.cpu().clone() for part, named in parts.items() for name, t in named.items()}
        rest = json.dumps([self.steps, asdict(self.history), self.random.bit_generator.state])
        with atomic_file(path) as scratch:
            save_file(tensors, scratch, {"run": rest})

    def resume(self, path: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(path).items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor
        self.model.load_state_dict(parts["model"])
        self.best = parts.get("best", {})
        torch.set_rng_state(parts["torch"]["random"])
        if self._on_gpu and "cuda" in parts["torch"]:
            torch.cuda.set_rng_state(parts["torch"]["cuda"])
        moments = {int(part): state for part, state in parts.items() if part.isdigit()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        with safe_open(path, "pt") as file:
            self.steps, history, self.random.bit_generator.state = json.loads(file.metadata()["run"])
        self.history = History(**history)
