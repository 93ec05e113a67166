"""Train a small Pitch network by self-play, and measure it."""

import tempfile

from offjack.eval import compare
from offjack.train import PlaySettings, train

settings = PlaySettings(updates=40, deals=1024, warm_up=10, teacher="ladder", hidden=(64, 64), minibatch=1024)

with tempfile.TemporaryDirectory() as folder:  # name a real folder to keep the run and its curves
    network = train("pitch", "play", folder, settings, progress=True)
    for rival in ("random", "ladder"):
        result = compare("pitch", network, rival, play="own", deals=5_000)
        print(f"against {rival}: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")
