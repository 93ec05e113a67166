"""The scorebook of Pitch."""

from offjack.eval.records.pitch import deals, notation
from offjack.eval.records.scorebook import Scorebook

SCOREBOOK = Scorebook(
    file_type=notation.FILE_TYPE,
    suffix=".json",
    marks_skipped_turns=True,
    read=notation.read,
    write=notation.write,
    guesses=deals.guesses,
    check_typed=deals.check_typed,
    note_down=deals.note_down,
    goes_past_target=lambda game: bool(game.rules["bidder_goes_out"]),
)
