"""The scorebook of Pitch."""

from offjack.eval.records.pitch import deals, notation, trickster
from offjack.eval.records.scorebook import Scorebook

SCOREBOOK = Scorebook(
    file_type=notation.FILE_TYPE,
    marks_skipped_turns=True,
    read=notation.read,
    write=notation.write,
    read_log=trickster.read,
    guesses=deals.guesses,
    from_typed=deals.from_typed,
    note_down=deals.note_down,
)
