"""The one training loop. Budgets are in steps, not seconds, so a seed gives the same model on a busy machine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints
from gentaxo_core.settings.models import Training

Model = TypeVar("Model", bound=nn.Module)
RESTART_EPOCHS = 5
LOWEST_SGD_SHARE = 0.2
BATCHES_SORTED_TOGETHER = 8


@dataclass
class History:
    """One value for each epoch."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def save_weights(model: nn.Module, path: Path) -> None:
    # On CUDA a GRU's weights share one buffer, which safetensors refuses; copies on the CPU do not.
    save_file({name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}, path)


def load_weights(model: Model, path: Path) -> Model:
    model.load_state_dict(load_file(path))
    return model


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller its own random state back afterwards."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def batches(rows: Ints, size: int) -> list[Ints]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def fit(
    model: nn.Module,
    loss_of: Callable[[Ints], Tensor],
    sizes: Ints,
    settings: Training,
    *,
    seed: int,
    description: str,
    validate: Callable[[], float] | None = None,
    epoch_size: int | None = None,
) -> History:
    """Train on the examples whose `sizes` are given, batching those of like size, and keep the best epoch's weights.

    An epoch is a sample of `epoch_size` examples, by default all.
    """
    random = np.random.default_rng(seed)
    epoch_size = epoch_size or len(sizes)
    epoch_steps = math.ceil(epoch_size / settings.batch_size)
    steps = min(settings.max_steps, settings.epochs * epoch_steps)
    optimizer, schedule = _optimizer(list(model.parameters()), settings, steps, epoch_steps)
    history, best = History(), None
    plan: list[Ints] = []
    losses: list[float] = []
    for step in progress(range(1, steps + 1), description):
        if not plan:
            model.train()
            groups = batches(random.permutation(len(sizes))[:epoch_size], BATCHES_SORTED_TOGETHER * settings.batch_size)
            alike = np.concatenate([group[np.argsort(sizes[group], kind="stable")] for group in groups])
            plan, losses = batches(alike, settings.batch_size), []
        loss = loss_of(plan.pop(random.integers(len(plan))))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if plan and step < steps:
            continue
        model.eval()
        history.loss.append(float(np.mean(losses)))
        if validate:
            with torch.no_grad():
                history.validation_loss.append(validate())
            waited = len(history.loss) - 1 - int(np.argmin(history.validation_loss))
            if waited == 0:
                best = deepcopy(model.state_dict())
            elif waited >= settings.patience:
                break
    if best:
        model.load_state_dict(best)
    return history


def _optimizer(
    parameters: Sequence[nn.Parameter], settings: Training, steps: int, epoch_steps: int
) -> tuple[torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler]:
    rate, schedules = settings.learning_rate, torch.optim.lr_scheduler
    if settings.optimizer == "sgd":
        sgd = torch.optim.SGD(parameters, rate, momentum=0.9)
        period = RESTART_EPOCHS * epoch_steps
        return sgd, schedules.CosineAnnealingWarmRestarts(sgd, period, eta_min=LOWEST_SGD_SHARE * rate)
    constant = settings.optimizer == "amsgrad"
    adam = torch.optim.Adam(parameters, rate, amsgrad=constant, fused=True)
    return adam, schedules.LinearLR(adam, 1.0, 1.0 if constant else 0.05, steps)
