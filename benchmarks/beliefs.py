"""How well `beliefs` places the unseen cards in games that people played.

    python benchmarks/beliefs.py PLOT.png GAME.egn...

The Brier score is summed over cards and seats, at each card played by someone whose view is known, in deals whose hands
all come to light. Only a person's temperature and share are fitted. Each game is scored by the fit to all the others.
"""

import sys
from copy import copy
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from offjack.agents import Search, load
from offjack.agents.search.opponents import OpponentModel
from offjack.envs import Game
from offjack.envs.rows import PLAY, SEATS, Array, Rows, join
from offjack.eval.plots import OURS, THEIRS, save_figure
from offjack.eval.records import read_record
from offjack.eval.records.knowledge import Knowledge
from offjack.eval.records.replay import replay
from offjack.eval.stats import Mean

TEMPERATURES, SHARES = (2.5, 5.0, 9.0), (0.35, 1.0)
FITTING_SAMPLES, SAMPLES = 200, 1000


def cases(paths: list[str]) -> tuple[Game, Rows, Array, Array, Array]:
    """Views; who truly held each card; and each view's game and deal."""
    views, truths, games, deals = [], [], [], []
    for number, record in enumerate(map(read_record, paths)):
        game = record.load_game()
        for place, played in enumerate(replay(record)):
            known = Knowledge(game, played, record.players)
            for turn, move in enumerate(played.moves):
                hands = [played.holding(game, turn, seat) for seat in range(SEATS)]
                shown = all(hand == game.engine.hand_names(played.positions[turn], s) for s, hand in enumerate(hands))
                if move.phase == PLAY and shown and len(found := known.views(turn)) == 1:
                    views.append(found[0])
                    truths.append([[card in hand for hand in hands] for card in game.cards])
                    games.append(number)
                    deals.append(1000 * number + place)
    return game, join(views), np.array(truths), np.array(games), np.unique(deals, return_inverse=True)[1]


def with_person(bot: Search, temperature: float, share: float) -> Search:
    (own, person, *others), changed = bot.opponent_model.open_types, copy(bot)
    types = [own, person._replace(temperature=temperature, share=share), *others]
    changed.opponent_model = OpponentModel(types, {})
    return changed


def calibration(probs: Array, truths: Array, deals: Array) -> tuple[Array, Array, Array]:
    """For each tenth: the mean probability, how often it came true, and the interval of their gap over deals."""
    unsure, sums = (probs > 0) & (probs < 1), np.zeros((3, deals.max() + 1, 10))
    cells = deals[np.nonzero(unsure)[0]], (10 * probs[unsure]).astype(int)
    for total, amounts in zip(sums, (1, probs[unsure], truths[unsure]), strict=True):
        np.add.at(total, cells, amounts)
    counts, said, happened = sums / sums[0].sum(axis=0)
    scatter = happened - said - counts * (happened - said).sum(axis=0)
    return said.sum(axis=0), happened.sum(axis=0), 1.96 * np.linalg.norm(scatter, axis=0)


def plot(beliefs: dict[str, Array], truths: Array, deals: Array, path: Path) -> None:
    figure = Figure((4.6, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#ccc", linewidth=0.8)
    for (name, probs), colour in zip(beliefs.items(), (OURS, THEIRS), strict=True):
        axes.errorbar(*calibration(probs, truths, deals), fmt="o-", color=colour, label=name, capsize=2)
    axes.set(xlabel="the probability given that a seat holds a card", ylabel="how often it did")
    axes.set_title("Beliefs in Euchre games between people")
    axes.legend(frameon=False)
    save_figure(figure, path)


if __name__ == "__main__":
    game, views, truths, games, deals = cases(sys.argv[2:])

    def believe(bot: Search, samples: int, which: Array | slice = slice(None)) -> Array:
        return np.array([list(found.values()) for found in bot.beliefs_in(views[which], samples)])

    def brier(probs: Array) -> Array:
        return np.square(probs - truths).sum(axis=(1, 2))

    fits = [with_person(load(game, "best"), *choice) for choice in product(TEMPERATURES, SHARES)]
    scores, ours = np.array([brier(believe(bot, FITTING_SAMPLES)) for bot in fits]), np.empty(truths.shape)
    print("fits:", dict(zip(product(TEMPERATURES, SHARES), scores.mean(axis=1).round(3).tolist(), strict=True)))
    for left_out in np.unique(games):
        fit = fits[scores[:, games != left_out].sum(axis=1).argmin()]
        ours[games == left_out] = believe(fit, SAMPLES, games == left_out)
    rivals = {name: believe(load(game, name), SAMPLES) for name in ("best:unsure=false", "best:inference=0")}
    for name, theirs in rivals.items():
        gain = Mean.of(np.bincount(deals, brier(theirs) - brier(ours)) * (deals.max() + 1) / len(deals))
        print(f"better than {name} by {gain.value:.3f} ± {gain.ci95:.3f}, in {len(views)} views of {gain.count} deals")
    plot({"best": ours, "best:unsure=false": rivals["best:unsure=false"]}, truths, deals, Path(sys.argv[1]))
