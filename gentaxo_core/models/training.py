"""The one training loop. Budgets are in steps, not seconds, so a seed gives the same model on a busy machine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from gentaxo_core.models.checkpoints import History, Run
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints
from gentaxo_core.settings.models import Training

RESTART_EPOCHS = 5
LOWEST_SGD_SHARE = 0.2
BATCHES_SORTED_TOGETHER = 8
PRETRAINED_SHARE = 0.01
"""The share of the learning rate that a pretrained encoder gets."""


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def save_weights(model: nn.Module, path: Path) -> None:
    # On CUDA a GRU's weights share one buffer, which safetensors refuses; copies on the CPU do not.
    save_file({name: tensor.cpu().contiguous() for name, tensor in model.state_dict().items()}, path)


def load_weights[Model: nn.Module](model: Model, path: Path) -> Model:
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
    checkpoint: Path | None = None,
) -> History:
    """Train on the examples whose `sizes` are given, batching those of like size, and keep the best epoch's weights.

    An epoch is a sample of `epoch_size` examples, by default all. Each is saved to `checkpoint`, and a run that
    finds one goes on from there.
    """
    epoch_size = epoch_size or len(sizes)
    epoch_steps = math.ceil(epoch_size / settings.batch_size)
    steps = min(settings.max_steps, settings.epochs * epoch_steps)
    run = Run(model, _optimizer(model, settings), np.random.default_rng(seed))
    if checkpoint and checkpoint.exists():
        run.resume(checkpoint)
    history, random, optimizer = run.history, run.random, run.optimizer
    plan: list[Ints] = []
    losses: list[float] = []
    for step in progress(range(run.steps, steps), description):
        if not plan:
            model.train()
            groups = batches(random.permutation(len(sizes))[:epoch_size], BATCHES_SORTED_TOGETHER * settings.batch_size)
            alike = np.concatenate([group[np.argsort(sizes[group], kind="stable")] for group in groups])
            plan, losses = batches(alike, settings.batch_size), []
        for group in optimizer.param_groups:
            group["lr"] = group["highest"] * _rate_share(settings, step / steps, step / epoch_steps)
        loss = loss_of(plan.pop(random.integers(len(plan))))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
        run.steps = step + 1
        if plan and run.steps < steps:
            continue
        model.eval()
        history.loss.append(float(np.mean(losses)))
        if validate:
            with torch.no_grad():
                history.validation_loss.append(validate())
            waited = len(history.loss) - 1 - int(np.argmin(history.validation_loss))
            if waited == 0:
                run.best = deepcopy(model.state_dict())
            elif waited >= settings.patience:
                break
        if checkpoint:
            run.save(checkpoint)
    if run.best:
        model.load_state_dict(run.best)
    return history


def _optimizer(model: nn.Module, settings: Training) -> torch.optim.Optimizer:
    shares = {p: PRETRAINED_SHARE if ".pretrained." in name else 1 for name, p in model.named_parameters()}
    groups = [
        {"params": [p for p in shares if shares[p] == share], "highest": settings.learning_rate * share}
        for share in dict.fromkeys(shares.values())
    ]
    if settings.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=0.9)
    return torch.optim.Adam(groups, amsgrad=settings.optimizer == "amsgrad", fused=True)


def _rate_share(settings: Training, done: float, epochs: float) -> float:
    if settings.optimizer == "sgd":
        wave = (1 + math.cos(math.pi * (epochs / RESTART_EPOCHS % 1))) / 2
        return LOWEST_SGD_SHARE + (1 - LOWEST_SGD_SHARE) * wave
    return 1.0 if settings.optimizer == "amsgrad" else 1 - 0.95 * done
