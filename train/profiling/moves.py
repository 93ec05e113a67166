"""A player's real choices, from an agent or from recorded games."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from offjack.agents.base import Agent, take_one_turn
from offjack.agents.registry import load
from offjack.envs.game import Game, load_game
from offjack.envs.rng import Stream
from offjack.envs.rows import SEATS, Array, Rows, join
from offjack.eval.records.files import read_file, record_suffixes
from offjack.eval.records.knowledge import Knowledge
from offjack.eval.records.record import MatchRecord, Record
from offjack.eval.records.replay import Replay, replay, replay_deal
from offjack.runtime.errors import InputError, quote, unknown

AGENT_HANDS = 300
MAX_NAMES = 40  # listed in a message
_AGENT_SUFFIXES = ".toml", ".safetensors", ".onnx"


class Moves(NamedTuple):
    views: Rows
    actions: Array
    hands: Array
    """The number of each move's hand, from 0 with no gaps."""
    weights: Array
    """1, or a share of 1 for each of the views that the player may have had."""

    def where(self, chosen: Array) -> "Moves":
        return Moves(*(column.take(np.flatnonzero(chosen), axis=0) for column in self))


def moves_of(game: Game, source: Any, player: str | None, hands: int | None, seed: int) -> tuple[str, Moves | None]:
    """A name for the player, and their moves if there are any."""
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("there is nothing to learn from: give an agent, or one or more records")
    if all(map(_is_record, sources)):
        records = [record for given in sources for record in _records(game, given)]
        return player or "all four seats", _recorded(game, records, player, hands)
    if len(sources) > 1:
        odd = next(given for given in sources if not _is_record(given))
        raise InputError(f"{quote(odd)} is no record: give one agent, or records alone")
    if player is not None:
        raise InputError(f"{quote(sources[0])} is no record, so it has no players to choose from: leave the player out")
    agent = load(game, sources[0])
    return agent.name, _played(agent, hands or AGENT_HANDS, seed)


def _is_record(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Record | MatchRecord)
    path = Path(source)
    usual = path.suffix.lower() in record_suffixes()
    return usual or (path.suffix.lower() not in _AGENT_SUFFIXES and os.path.isfile(path))  # noqa: PTH113 (Path's raises)


def _records(game: Game, source: Any) -> Sequence[Record]:
    found = source if isinstance(source, Record | MatchRecord) else read_file(source, [game])
    records = found.games if isinstance(found, MatchRecord) else [found]
    if other := {record.game for record in records} - {game.name}:
        what = "one of the records" if found is source else source
        raise InputError(f"{what} is a game of {other.pop()}, not of {game.name}: give records of one game only")
    return records


def _played(agent: Agent, hands: int, seed: int) -> Moves:
    """The agent sits in all four seats."""
    game, log = agent.game, []
    rows = game.deal(range(hands), seed=seed, stream=Stream.TRAINING)
    waiting = game.skip_forced(rows)
    while len(waiting):
        views, asked = game.view(rows, waiting), waiting
        waiting = take_one_turn(rows, waiting, [agent], np.zeros(len(waiting), np.int8))
        log.append((views, rows["history"][asked, views["turn"]].astype(np.int64), asked, np.ones(len(asked))))
    return Moves(*map(join, zip(*log, strict=True)))


def _recorded(game: Game, records: Sequence[Record], player: str | None, hands: int | None) -> Moves | None:
    """From the last `hands` deals in which the player had a choice that the record shows."""
    names = list(dict.fromkeys(name for record in records for name in record.players))
    wanted = names if player is None else [player] if player in names else [n for n in names if _same(n, player)]
    if not wanted:
        raise unknown("player", player, names[:MAX_NAMES])
    log: list[tuple[Rows, Array, Array, Array]] = []
    used = 0
    for record, played in _latest_first([record for record in records if set(wanted) & set(record.players)]):
        seats = [seat for seat in range(SEATS) if record.players[seat] in wanted]
        choices = list(_choices(game, Knowledge(record.load_game(), played, record.players), seats))
        log += [(view, np.array([action]), np.array([used]), np.array([weight])) for view, action, weight in choices]
        used += bool(choices)
        if used == hands:
            break
    return Moves(*map(join, zip(*log, strict=True))) if log else None


def _same(name: str, typed: str) -> bool:
    return name.casefold().split() == typed.casefold().split()


def _latest_first(records: Sequence[Record]) -> Iterator[tuple[Record, Replay]]:
    return ((record, played) for record in reversed(records) for played in reversed(replay(record)))


def _choices(game: Game, known: Knowledge, seats: Sequence[int]) -> Iterator[tuple[Rows, int, float]]:
    """Only those that a network at this table can score, and tell from others."""
    if known.game.actions > game.actions:
        if known.game.cards != game.cards or max(known.played.actions, default=0) >= game.actions:
            return
        known = _without_new_moves(known)
    for turn, move in enumerate(known.played.moves):
        foreign = known.played.positions["subphase"][turn] and known.game.observation_size > game.observation_size
        views = known.views(turn) if move.seat in seats and not foreign else []
        if views and known.game.legal(views[0]).sum() > 1:
            yield from ((view, known.played.actions[turn], 1 / len(views)) for view in views)


def _without_new_moves(known: Knowledge) -> Knowledge:
    """A deal in which nobody made a move that a house rule adds, as it would have gone with those rules off."""
    played, start = known.played, known.played.positions[0]
    game = load_game(known.game, **{rule.name: rule.default for rule in known.game.engine.house_rules if rule.actions})
    made = zip(played.guess.moves, played.positions, strict=False)
    calls = tuple(move.name for move, row in made if not row["subphase"] and move.name not in game.cards)
    again = replay_deal(game, replace(played.deal, calls=calls), known.players, start["score"], start["target"])
    return Knowledge(game, again, known.players)
