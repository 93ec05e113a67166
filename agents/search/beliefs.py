"""Where the cards are, by a set of weighed deals."""

import numpy as np

from offjack.envs.game import Game
from offjack.envs.rows import NO_SUIT, Array, Rows


def holdings(game: Game, positions: Rows, weights: Array) -> dict[str, list[float]]:
    """For each card of the deck, the share of the weight in which each seat holds it now.

    The positions are those of one view. Until trump is named, a hand is the cards dealt.
    """
    positions, shares, engine = positions[weights > 0], weights[weights > 0] / weights.sum(), game.engine
    as_dealt = positions["trump"][0] == NO_SUIT and "dealt" in positions.dtype.fields  # type: ignore[operator]
    names = engine.cards if as_dealt else engine.action_names(positions[0])[: engine.card_actions]
    held = positions["dealt" if as_dealt else "hands"][:, None, :] >> np.arange(len(names))[:, None] & 1
    found = dict(zip(names, np.tensordot(shares, held, 1).round(6).tolist(), strict=True))
    return {card: found.get(card, [0.0] * held.shape[2]) for card in engine.cards}
