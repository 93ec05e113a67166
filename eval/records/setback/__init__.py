"""The scorebook of Setback: the general notation, and Trickster's logs."""

from dataclasses import replace

from offjack.eval.records.general import scorebook_for
from offjack.eval.records.setback import trickster

SCOREBOOK = replace(scorebook_for("setback"), read_log=trickster.read)
