"""`train`: the way in to both trainers."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from offjack.agents.base import Agent
from offjack.agents.networks.modules import Factory
from offjack.agents.registry import import_object, importing_nothing, load, split_factory
from offjack.envs.engine import Engine
from offjack.envs.game import Game, game_for
from offjack.runtime.cluster import open_pool
from offjack.runtime.errors import InputError, quote, unknown
from offjack.runtime.folder import read_manifest
from offjack.train.bidding import BiddingLearner
from offjack.train.loop import STATE, run
from offjack.train.play.schedule import PlayLearner
from offjack.train.settings import AGENT_SETTINGS, BiddingSettings, PlaySettings, make_settings

STAGES: dict[str, tuple[Any, Any]] = {"bidding": (BiddingLearner, BiddingSettings), "play": (PlayLearner, PlaySettings)}


def train(
    game: str | Engine | Game,
    stage: str,
    out: str | os.PathLike[str],
    settings: BiddingSettings | PlaySettings | Mapping[str, Any] | None = None,
    *,
    model: Factory | str | None = None,
    resume: bool = False,
    device: str = "cpu",
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **house_rules: object,
) -> Path:
    """Train a network for the `bidding`, or for the whole hand's `play`, in the folder `out`. Returns its path.

    `settings` is the stage's dataclass, or a dict of those to change. In a dict, an agent may be any that `load` takes.
    `model` is `make(observation_size, actions) -> nn.Module`, or its name as `package.module:make`. The module
    maps `observation[B, n]` to `logits[B, actions]` or to `(logits, value[B])`, and may take a `history` too.
    With `resume`, a run already in `out` carries on under its own settings and house rules, and ends as it
    would have without the break. Its model, and any agent that is code, must be given again.
    """
    if stage.lower() not in STAGES:
        raise unknown("training stage", stage, STAGES)
    (learner, kind), folder, game = STAGES[stage.lower()], Path(out), game_for(train, game, house_rules)
    if not (settings is None or isinstance(settings, kind | Mapping)):
        raise InputError(f"the stage {stage} takes {kind.__name__} or a dict, not {quote(settings)}")
    given, objects = _with_names(game, asdict(settings) if isinstance(settings, kind) else settings or {})
    model = model or split_factory(str(given.get("start_from", "")))[0] or None

    job: dict[str, Any] = {"job": f"train {learner.stage}", "game": game.name}
    stored = (read_manifest(folder, ("house_rules", "settings")) if resume else None) or {}
    if not job.items() <= stored.items():
        stored = {}
    elif "model" in stored and model is None:
        raise InputError(f"{folder} trains a model of your own, {quote(stored['model'])}: name it again, with --model")
    else:
        game = Game(game.engine, stored["house_rules"] | game.changed_rules | house_rules)
        _check_imports_nothing(game, {name: value for name, value in stored["settings"].items() if name not in given})
    chosen = make_settings(kind, stored.get("settings", {}) | given)
    job |= {"house_rules": game.rules, "settings": asdict(chosen)}
    if stored and chosen == make_settings(kind, stored["settings"]):
        job["settings"] = stored["settings"]  # an earlier release had fewer settings
    if model is not None:
        job["model"] = stored.get("model") or _name_of(model)
    make = import_object(model) if isinstance(model, str) else model
    state = folder / STATE if stored and (folder / STATE).exists() else None
    trainer = learner(game, chosen, open_pool(workers, ray), device, make, objects, state)
    return run(trainer, folder, job, resume=resume, progress=progress)


def _with_names(game: Game, settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Agent]]:
    """Settings that can be stored, with a name for each agent that came as an object; and those agents by name."""
    objects: dict[str, Agent] = {}

    def name(agent: Any) -> Any:
        if isinstance(agent, list | tuple):
            return list(map(name, agent))
        if isinstance(agent, Agent) or callable(agent):
            loaded = load(game, agent)
            objects[text := f"{loaded.name} ({len(objects) + 1})"] = loaded
            return text
        return os.fspath(agent) if isinstance(agent, os.PathLike) else agent

    return {key: name(v) if key in (*AGENT_SETTINGS, "start_from") else v for key, v in settings.items()}, objects


def _check_imports_nothing(game: Game, stored: Mapping[str, Any]) -> None:
    """A run's folder may have come from anyone."""
    for setting in AGENT_SETTINGS:
        names = stored.get(setting) or []
        for name in names if isinstance(names, list) else [names]:
            try:
                with importing_nothing():
                    if ":" in str(name):
                        load(game, name)
            except InputError as error:
                raise InputError(f"the run's {setting}: {error}; give it again, with --set {setting}=...") from None


def _name_of(model: Factory | str) -> str:
    if isinstance(model, str):
        return model
    if hasattr(model, "forward") and not isinstance(model, type):
        raise InputError("model must be a factory, not a module: pass make(observation_size, actions) that returns one")
    return f"{getattr(model, '__module__', '')}:{getattr(model, '__qualname__', type(model).__name__)}"
