"""The playbook of Euchre."""

from pathlib import Path

from offjack.agents.euchre import bidding, play, solving
from offjack.agents.playbook import Playbook
from offjack.envs.euchre.layout import DEFENCE

PLAYBOOK = Playbook(
    folder=Path(__file__).with_name("rules"),
    published="better",
    facts=bidding.FACTS,
    bids=bidding.BIDS,
    answer=(DEFENCE, "defend"),
    styles=play.STYLES,
    suits=bidding.suits,
    read_facts=bidding.read_facts,
    bid_action=bidding.bid_action,
    decline=bidding.decline,
    play=play.play,
    objection=bidding.objection,
    bounds=solving.bounds,
    position_key=solving.position_key,
    distinct_moves=solving.distinct_moves,
    likely_best=solving.likely_best,
)
