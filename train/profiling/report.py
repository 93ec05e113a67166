"""How well a profile predicts its player, and how the player's bidding differs from ours."""

import re
from collections import Counter
from typing import Any

import numpy as np

from offjack.agents.networks.perceptron import Perceptron
from offjack.envs.rows import AUCTION
from offjack.eval.stats import Mean, rounded
from offjack.train.profiling.fitting import log_likelihoods
from offjack.train.profiling.moves import Moves


def predictions(profile: Perceptron, default: Perceptron, moves: Moves) -> dict[str, Any]:
    """For each model, the share of moves that were its favourite, and its mean log loss. Equal cards count as one."""
    equals, everyone = profile.game.equals(moves.views), np.arange(len(moves.actions))
    losses = {"profile": -log_likelihoods(profile, moves), "default": -log_likelihoods(default, moves)}
    found: dict[str, Any] = {"hands": len(np.unique(moves.hands)), "moves": round(moves.weights.sum())}
    for name, model in ("profile", profile), ("default", default):
        right = equals[everyone, model.act(moves.views)] == equals[everyone, moves.actions]
        figures = {"accuracy": right, "log_loss": losses[name]}
        found[name] = {key: rounded(np.average(values, weights=moves.weights)) for key, values in figures.items()}
    by_hand = np.bincount(
        np.unique(moves.hands, return_inverse=True)[1], (losses["default"] - losses["profile"]) * moves.weights
    )
    gain = Mean.of(by_hand * len(by_hand) / moves.weights.sum())
    return found | {"log_loss_gain": rounded(gain.value), "ci95": rounded(gain.ci95)}


def bidding_differences(ours: Perceptron, moves: Moves) -> dict[str, Any]:
    """Counts of the player's calls, by how each differs from what we would call with those cards."""
    calls, counts, examples = moves.where(moves.views["phase"] == AUCTION), Counter[str](), dict[str, Any]()
    for view, theirs, own in zip(calls.views, calls.actions, ours.act(calls.views), strict=True):
        if theirs != own:
            names, hand = ours.game.engine.action_names(view), ours.game.engine.hand_names(view, view["seat"])
            counts[kind := _difference(names[theirs], names[own])] += 1
            examples.setdefault(kind, {"hand": " ".join(hand), "player": names[theirs], "net": names[own]})
    kinds = [{"difference": kind, "count": count, "example": examples[kind]} for kind, count in counts.most_common()]
    return {"calls": len(calls.actions), "same": len(calls.actions) - counts.total(), "differences": kinds}


def _difference(theirs: str, ours: str) -> str:
    """From the names of two calls, such as `pass`, `bid 5`, `hearts` or `hearts alone`."""
    if "pass" in (theirs, ours):
        return "passes where net bids" if theirs == "pass" else "bids where net passes"
    their_number, our_number = (re.search(r"\d+", name) for name in (theirs, ours))
    if their_number and our_number:
        return "bids higher than net" if int(their_number[0]) > int(our_number[0]) else "bids lower than net"
    if theirs.removesuffix(" alone") != ours.removesuffix(" alone"):
        return "makes another bid than net"
    return "goes alone where net does not" if "alone" in theirs else "takes partner along where net goes alone"
