"""What all networks that another library runs have in common: their inputs, their outputs, and the checks on them."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from offjack.agents.base import AgentError
from offjack.agents.compiled import Random
from offjack.agents.networks.scorer import Scorer
from offjack.envs.game import Game
from offjack.envs.rng import Stream
from offjack.envs.rows import Array, Rows, join
from offjack.runtime.errors import InputError

PROBES = 7  # no power of two, and no game's number of actions, so that a mix-up of axes shows
EXACT, ROUGH = 1e-3, 3e-2  # how far rounding may move an output, as a share of the largest


class ForeignNetwork(Scorer):
    """`(observation[B, n], and history[B, turns + 1] if it asks) -> logits[B, actions], and value[B] if it has one`"""

    reads_history = False
    fixed_batch: int | None = None
    """The one batch size that it takes, if it was exported so."""

    @abstractmethod
    def run(self, *inputs: Array) -> Sequence[Array]:
        """The outputs, as float32."""

    def inputs(self, rows: Rows, which: Array) -> tuple[list[Array], Array]:
        """The arguments of `run`, and the action masks."""
        observations, masks = self.game.observe(rows, which, size=self.observation_size)
        return [observations, self.game.history(rows, which)] if self.reads_history else [observations], masks

    def score(self, rows: Rows, which: Array) -> tuple[Array, Array]:
        inputs, masks = self.inputs(rows, which)
        return self.outputs(inputs)[0], masks

    def value(self, rows: Rows, which: Array) -> Array:
        return self.outputs(self.inputs(rows, which)[0])[1]

    def outputs(self, inputs: Sequence[Array]) -> list[Array]:
        size = len(inputs[0])
        if self.fixed_batch not in (None, size):
            batches = np.resize(np.arange(size), (-(-size // self.fixed_batch), self.fixed_batch))
            parts = (self.outputs([array[batch] for array in inputs]) for batch in batches)
            return [np.concatenate(output)[:size] for output in zip(*parts, strict=True)]
        found = self.run(*inputs)
        logits = size, self.game.actions
        if [array.shape for array in found] not in ([logits], [logits, (size,)], [logits, (size, 1)]):
            raise self.misfit(f"returned {' and '.join(str(list(array.shape)) for array in found) or 'nothing'}")
        return [np.ascontiguousarray(found[0]), *(value.reshape(size) for value in found[1:])]

    def misfit(self, fault: str) -> AgentError:
        size, actions = self.game.observation_size, self.game.actions
        wanted = f"observations [B, {size}] to logits [B, {actions}] or (logits, value [B]), which may take `history`"
        return AgentError(f"{self.name} {fault}: for {self.game.name}, expected a module from {wanted}")

    def examine(self, tolerance: float) -> None:
        """Try it on a few positions: learn whether it has a value head, and refuse it if it mixes them up."""
        inputs = self.inputs(probe_positions(self.game, 2 * PROBES), np.arange(2 * PROBES))[0]
        first, again, moved = (
            self.outputs([array[order] for array in inputs])
            for order in (np.arange(PROBES), np.arange(PROBES), np.arange(2 * PROBES)[::-1])
        )
        self.has_values = len(first) > 1
        if not all(map(np.array_equal, first, again)):  # it draws random numbers, so nothing can be told
            return
        for ours, theirs in zip(first, moved, strict=True):
            sane = np.abs(ours) < 1e4  # a module may mask some logits itself
            if (
                np.abs(ours[sane] - theirs[::-1][:PROBES][sane]) > tolerance * np.abs(ours[sane]).max(initial=1e-3)
            ).any():
                fault = "answers for one position differently when the rest of its batch changes"
                raise InputError(f"{self.name} {fault}: keep the rows apart, and give a GRU or attention a batch axis")


def probe_positions(game: Game, count: int) -> Rows:
    """Positions from all stages of some hands played at random, each with a choice to make."""
    rows, player, found = game.deal(range(count), stream=Stream.MONITORING), Random(game), []
    while len(waiting := game.skip_forced(rows)):
        found.append(rows.take(waiting))
        game.step(rows, player.act_in(rows, waiting), waiting)
    every = join(found)
    return every.take(np.linspace(0, len(every) - 1, count).astype(int))
