"""The loop around both trainers: the run's folder, saving and resuming, curves and the progress bar."""

import math
import shlex
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from offjack.envs.rng import Stream
from offjack.eval.comparison import run_match
from offjack.eval.duplicate import Match
from offjack.runtime.errors import InputError
from offjack.runtime.folder import job_folder, read_manifest
from offjack.runtime.options import spell_pairs
from offjack.runtime.pool import one_torch_thread
from offjack.runtime.progress import progress_bar
from offjack.train.curves import Curves
from offjack.train.drift import Drift
from offjack.train.learner import Learner
from offjack.train.settings import changed_settings
from offjack.train.state import restore_state, save_state

NETWORK, STATE = "network.safetensors", "state.safetensors"


class DivergedError(RuntimeError):
    """Training ran into numbers that are not finite."""


def run(learner: Learner, out: Path, job: Mapping[str, Any], *, resume: bool, progress: bool) -> Path:
    """Train to the end in the folder `out`, and return the path of the network."""
    game, settings, learner.folder = learner.game, learner.settings, out
    if not resume and read_manifest(out) is not None:
        raise InputError(f"{out} already holds a run: add --resume to carry it on, or use a new folder")
    if resume and read_manifest(out) is None:
        warnings.warn(f"found no run to resume in {out}, so a new one starts there", stacklevel=3)
    command = _command(learner, job.get("model"))
    with job_folder(out, job), one_torch_thread():
        first = _resume(learner, out, command)
        curves, drift = Curves(out, first, settings.deals), Drift(learner.player(), learner.decides)
        with progress_bar(f"training {game.name} {learner.stage}", settings.updates, progress, first) as advance:
            for done in range(first + 1, settings.updates + 1):
                figures = _update(learner, done - 1, out)
                figures |= drift.since_last(learner.player())
                if done % settings.monitor_every == 0 or done == settings.updates:
                    figures |= _monitor(learner)
                curves.add(done, figures)
                if settings.snapshot_every and done % settings.snapshot_every == 0:
                    learner.snapshot_path(done).parent.mkdir(exist_ok=True)
                    learner.model.save(learner.snapshot_path(done), command)
                if done % settings.save_every == 0 or done == settings.updates:
                    curves.save()
                    save_state(learner, out / STATE, done)  # first, as the network can be made again from it
                    learner.model.save(out / NETWORK, command)
                advance(1)
    return out / NETWORK


def _update(learner: Learner, number: int, out: Path) -> dict[str, float]:
    for optimizer in learner.optimizers.values():
        optimizer.param_groups[0]["lr"] = learner.anneal(number, learner.settings.learning_rate, 0.0)
    figures = learner.update(number)
    finite = all(map(math.isfinite, figures.values()))
    if not (finite and all(weights.abs().max() < 1e6 for weights in learner.modules.parameters())):
        kept = f"the last good network is kept in {out / NETWORK}" if (out / NETWORK).exists() else "nothing was saved"
        raise DivergedError(f"training diverged at update {number + 1}, and {kept}: try a lower learning_rate")
    return figures


def _monitor(learner: Learner) -> dict[str, float]:
    rival = learner.rival()
    match = Match(learner.game, learner.agent(), rival, None, learner.settings.seed, Stream.MONITORING)
    result = run_match(match, learner.settings.monitor_deals, learner.pool)
    return {f"points_per_hand/against_{Path(rival.name).stem}": result.points_per_hand or 0.0}


def _resume(learner: Learner, out: Path, command: str) -> int:
    """How many updates are done."""
    if (out / STATE).exists():
        done = restore_state(learner, out / STATE)
        learner.model.save(out / NETWORK, command)
        return done
    if (out / NETWORK).exists():
        mend = f"restore {STATE}, or carry on in a new folder with --set start_from={out / NETWORK}"
        raise InputError(f"{out} has a network but no {STATE}, and starting again would overwrite it: {mend}")
    return 0


def _command(learner: Learner, model: str | None) -> str:
    game = learner.game
    words = ["offjack", "train", game.name, learner.stage, "--out", f"runs/{game.name}-{learner.stage}"]
    words += ["--model", model] if model else []
    for name, value in game.changed_rules.items():
        words += ["--rule", spell_pairs({name: value})]
    for pair in changed_settings(learner.settings):
        words += ["--set", pair]
    return shlex.join(words)
