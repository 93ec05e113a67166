"""`train`: the way in to both trainers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from offjack.envs.engine import Engine
from offjack.envs.game import Game, game_for
from offjack.runtime.cluster import open_pool
from offjack.runtime.errors import InputError, quote, unknown
from offjack.runtime.folder import read_manifest
from offjack.train.bidding import BiddingLearner
from offjack.train.loop import run
from offjack.train.play.schedule import PlayLearner
from offjack.train.settings import BiddingSettings, PlaySettings, make_settings

STAGES: dict[str, tuple[Any, Any]] = {"bidding": (BiddingLearner, BiddingSettings), "play": (PlayLearner, PlaySettings)}


def train(
    game: str | Engine | Game,
    stage: str,
    out: str | os.PathLike[str],
    settings: BiddingSettings | PlaySettings | Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    device: str = "cpu",
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **house_rules: object,
) -> Path:
    """Train a network for the `bidding`, or for the whole hand's `play`, in the folder `out`. Returns its path.

    `settings` is the stage's dataclass, or a dict of those to change. With `resume`, a run already in `out`
    carries on under its own settings and house rules, and ends as it would have without the break.
    """
    if stage.lower() not in STAGES:
        raise unknown("training stage", stage, STAGES)
    (learner, kind), folder = STAGES[stage.lower()], Path(out)
    game = game_for(train, game, house_rules)
    stored = (read_manifest(folder, ("house_rules", "settings")) if resume else None) or {}
    if stored.get("job") == f"train {learner.stage}" and stored.get("game") == game.name:
        game = Game(game.engine, stored["house_rules"] | game.changed_rules | house_rules)
        if settings is None or isinstance(settings, Mapping):
            settings = stored["settings"] | dict(settings or {})
    if settings is None or isinstance(settings, Mapping):
        settings = make_settings(kind, settings or {})
    if not isinstance(settings, kind):
        raise InputError(f"the stage {stage} takes {kind.__name__} or a dict, not {quote(settings)}")
    return run(learner(game, settings, open_pool(workers, ray), device), folder, resume=resume, progress=progress)
