"""Trickster Cards' logs of Pitch, which are refused by the name of their game."""

import re

from offjack.envs.game import Game
from offjack.eval.records.record import Record
from offjack.eval.records.trickster import Log, not_played
from offjack.runtime.errors import InputError, quote


def read(game: Game, log: Log) -> Record:
    variation = log.options().get("variation")
    if variation is None:
        raise not_played("4-point Pitch (Setback)")
    points = re.search(r"\b(\d\d?)-point", log.value("Event"))
    if points and points[1] == "10":
        raise InputError("offjack does not read Trickster's logs of 10-point Pitch: give a Pitch Game Record")
    raise not_played(f"{points[1]}-point Pitch" if points else f"Pitch in variation {quote(variation)}")
