"""The kernels' vector code, compiled for processors older than this one."""

import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite import binding

from offjack.agents import load
from offjack.envs import GAMES

PROGRAM = """
import sys, numpy, test_processors
numpy.savez(sys.argv[1], *test_processors.results())
"""


def results():
    """Observations and policies, before the auction and after it, in deals played at random."""
    for name in GAMES:
        net = load(name, "net")
        rows = net.game.deal(range(100))
        for until in (0, 1):
            load(name, "random").play(rows, until)
            yield from (*net.game.observe(rows), net.policy(rows))


@pytest.mark.parametrize(
    ("processor", "features", "tolerance"),
    [("haswell", "+avx2,+bmi2,+fma", 0), ("x86-64", "+sse2", 1e-4)],  # with no fused multiply-add, sums round otherwise
)
def test_an_older_processor_gives_the_same_results(tmp_path, processor, features, tolerance):
    if not set(features.split(",")) <= set(binding.get_host_cpu_features().flatten().split(",")):
        pytest.skip(f"this processor cannot run code for {processor}")
    settings = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", PROGRAM, tmp_path / "theirs.npz"], env=os.environ | settings, check=True)
    with np.load(tmp_path / "theirs.npz") as theirs:
        for ours, other in zip(results(), theirs.values(), strict=True):
            np.testing.assert_allclose(other, ours, rtol=0, atol=tolerance)
