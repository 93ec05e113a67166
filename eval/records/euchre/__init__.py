"""The scorebook of Euchre."""

from offjack.eval.records.euchre import deals, notation
from offjack.eval.records.scorebook import Scorebook

SCOREBOOK = Scorebook(
    file_type=notation.FILE_TYPE,
    suffix=".egn",
    max_deals=notation.MAX_DEALS,
    has_up_card=True,
    read=notation.read,
    write=notation.write,
    guesses=deals.guesses,
    completions=deals.completions,
    check_typed=deals.check_typed,
    note_down=deals.note_down,
)
