"""From a score for every action to a legal choice."""

import numpy as np

from offjack.envs.jit import kernel
from offjack.envs.rng import uniform
from offjack.envs.rows import Array, Rows


@kernel
def best_legal(scores: Array, masks: Array) -> Array:
    """The legal action with the highest score, and of equals the lowest."""
    best = np.full(len(scores), -1)
    for i in range(len(scores)):
        for action in range(scores.shape[1]):
            if masks[i, action] and (best[i] < 0 or scores[i, action] > scores[i, best[i]]):
                best[i] = action
    return best


@kernel
def legal_softmax(logits: Array, masks: Array) -> Array:
    chances = np.zeros(logits.shape, np.float32)
    for i, best in enumerate(best_legal(logits, masks)):
        total = 0.0
        for action in range(logits.shape[1]):
            if masks[i, action]:
                same = logits[i, action] == logits[i, best]  # even if both are infinite
                chances[i, action] = 1.0 if same else np.exp(logits[i, action] - logits[i, best])
                total += chances[i, action]
        for action in range(logits.shape[1]):
            chances[i, action] /= max(total, 1.0)
    return chances


@kernel
def draw_actions(chances: Array, rows: Rows) -> Array:
    """One action for each row of chances, drawn by the deal's luck and the turn."""
    actions = np.zeros(len(chances), np.int64)
    for i in range(len(chances)):
        left = uniform(rows[i].luck, rows[i].turn)
        for action in range(chances.shape[1]):
            if chances[i, action] > 0 and left >= 0:
                actions[i] = action
                left -= chances[i, action]
    return actions
