"""Several runs side by side. Those that differ only in their seed are one group, with an interval across seeds."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from offjack.eval.stats import Mean, rounded
from offjack.runtime.errors import InputError, unknown
from offjack.runtime.folder import MANIFEST, read_manifest
from offjack.train.curves import CSV, read_curves

FORMAT = 1
_NO_EFFECT = "save_every", "monitor_every", "monitor_deals"

Curve = dict[int, float]
"""A figure, by the number of deals learned from."""


def summarise(folders: Sequence[Path], figure: str | None = None) -> dict[str, Any]:
    """Each group's mean curve, where all its runs have a point. By default it is of the monitor's points per hand."""
    groups: dict[str, dict[int, Curve]] = {}
    runs = [(run, _recipe(run), read_curves(run)) for folder in folders for run in _runs_in(folder)]
    for folder, (recipe, seed), rows in runs:
        names = list(dict.fromkeys(name for row in rows for name in row))
        figure = figure or next((name for name in names if name.startswith("points_per_hand")), None)
        if not rows or figure is None:
            raise InputError(f"{folder} has no {CSV} with a match in it yet: train further, or name another --figure")
        if figure not in names:
            raise unknown(f"figure of {folder}:", figure, names)
        seeds = groups.setdefault(json.dumps(recipe, sort_keys=True), {})
        if seed in seeds:
            raise InputError(f"{folder} has the settings and the seed of another run, so it adds nothing: leave it out")
        seeds[seed] = {int(row["deals"]): row[figure] for row in rows if figure in row}
    names = _names(list(map(json.loads, groups)))
    return {"format": FORMAT, "figure": figure, "groups": list(map(_group, names, groups.values()))}


def _runs_in(folder: Path) -> list[Path]:
    """A folder of sibling runs stands for them all."""
    return sorted(path.parent for path in folder.glob(f"seed-*/{MANIFEST}")) or [folder]


def _names(recipes: list[dict[str, Any]]) -> list[str]:
    """What sets each recipe apart. A model's layers are mentioned only if nothing else does."""
    differing = sorted({key for r in recipes for key in r if any(other.get(key) != r[key] for other in recipes)})
    for keys in [key for key in differing if key != "layers"], differing:
        names = [", ".join(f"{key}={recipe.get(key, 'default')}" for key in keys) for recipe in recipes]
        if len(set(names)) == len(names):
            break
    return [name or f"{recipe['game']} {recipe['job']}" for name, recipe in zip(names, recipes, strict=True)]


def _recipe(folder: Path) -> tuple[dict[str, Any], int]:
    """All that makes a run what it is, and its seed."""
    job = read_manifest(folder, ("house_rules", "settings"))
    if job is None:
        raise InputError(f"{folder} is no run: name folders that were given to train as --out")
    settings = {name: value for name, value in job.pop("settings").items() if name not in _NO_EFFECT}
    return job.pop("house_rules") | job | settings | {"seed": None}, settings.get("seed", 0)


def _group(name: str, seeds: dict[int, Curve]) -> dict[str, Any]:
    deals = sorted(set.intersection(*map(set, seeds.values())))
    if not deals:
        raise InputError(f"the runs of {name} have no point in common: give them the same monitor_every")
    means = [Mean.of([curve[point] for curve in seeds.values()]) for point in deals]
    figures = {"mean": [rounded(mean.value) for mean in means], "ci95": [rounded(mean.ci95) for mean in means]}
    return {"name": name, "seeds": sorted(seeds), "deals": deals} | figures
