"""The scorebook of Euchre."""

from offjack.eval.records.euchre import deals, guesses, matches, notation, trickster
from offjack.eval.records.scorebook import MatchFormat, Scorebook

SCOREBOOK = Scorebook(
    file_type=notation.FILE_TYPE,
    suffix=".egn",
    max_deals=notation.MAX_DEALS,
    read=notation.read,
    write=notation.write,
    matches=MatchFormat(matches.FILE_TYPE, ".emn", matches.read),
    read_log=trickster.read,
    guesses=guesses.guesses,
    completions=deals.completions,
    from_typed=deals.from_typed,
    note_down=deals.note_down,
)
