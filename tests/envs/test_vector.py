"""The vector envs, held equal to Gymnasium's own `SyncVectorEnv` and run under its wrappers."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers

from offjack.envs import InputError

SIZE = 5


def make(game, **settings):
    return gymnasium.make_vec(f"offjack/{game.name.title()}-v1", SIZE, **settings)


def reference(game, autoreset_mode, **settings):
    makers = [lambda: gymnasium.make(f"offjack/{game.name.title()}-v1", **settings)] * SIZE
    return SyncVectorEnv(makers, autoreset_mode=autoreset_mode)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("seed", "settings"), [(7, {"illegal": "forfeit"}), ([3, 1, 4, 1, 5], {"episode": "game", "target": 3})]
)
def test_each_autoreset_mode_plays_as_gymnasiums_own(game, mode, seed, settings):
    ours, theirs = make(game, autoreset_mode=mode, render_mode=None, **settings), reference(game, mode, **settings)
    seen, rng, ends = ours.reset(seed=seed)[0], np.random.default_rng(0), 0
    assert data_equivalence(seen, theirs.reset(seed=seed)[0], exact=True)
    assert ours.metadata["autoreset_mode"] == mode and ours.observation_space.contains(seen)
    for _ in range(60):
        assert (ours.action_masks() == seen["action_mask"]).all()
        slips = ("illegal" in settings) * (rng.random((SIZE, 1)) < 0.1)
        actions = (rng.uniform(1, 2, seen["action_mask"].shape) * (seen["action_mask"] | slips)).argmax(axis=1)
        (seen, *results, infos), expected = ours.step(actions), theirs.step(actions)
        assert data_equivalence((seen, *results), expected[:4], exact=True)
        assert ("final_obs" in infos) == ("final_obs" in expected[4])
        ends += results[1].sum()
        if mode == AutoresetMode.DISABLED and results[1].any():
            seen, expected = (env.reset(options={"reset_mask": results[1].copy()})[0] for env in (ours, theirs))
            assert data_equivalence(seen, expected, exact=True)
    assert ends > SIZE


def test_gymnasiums_wrappers_give_right_results_by_default(game):
    bare = make(game)
    assert bare.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP
    flat = wrappers.FlattenObservation(wrappers.RecordEpisodeStatistics(bare))
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(flat))
    envs.reset(seed=0)
    lengths, resetting, episodes = np.zeros(SIZE, int), np.zeros(SIZE, bool), 0
    for _ in range(60):
        _, _, ended, _, infos = envs.step(bare.action_masks().argmax(axis=1))
        lengths = np.where(resetting, 0, lengths + 1)
        if ended.any():
            assert infos["episode"]["r"][ended].tolist() == game.rewards(bare.positions)[ended].tolist()
            assert infos["episode"]["l"][ended].tolist() == lengths[ended].tolist()
        resetting, episodes = ended, episodes + ended.sum()
    assert episodes > 2 * SIZE


def test_a_reset_mask_leaves_the_other_envs_alone(game):
    envs, mask = make(game, render_mode="ansi"), np.arange(SIZE) == 2
    with pytest.raises(InputError, match="reset"):
        envs.reset(options={"reset_mask": mask})
    envs.reset(seed=0)
    before = envs.render()
    envs.reset(seed=[None, None, 9, None, None], options={"reset_mask": mask})
    assert [old != new for old, new in zip(before, envs.render(), strict=True)] == mask.tolist()


@pytest.mark.parametrize(
    ("settings", "reset", "message"),
    [
        ({"autoreset_mode": "NextSteps"}, {}, "unknown autoreset_mode"),
        ({}, {"seed": [1, 2]}, "need 5 seeds"),
        ({}, {"options": {"reset_mask": [1, 0]}}, "5 booleans"),
        ({"autoreset_mode": AutoresetMode.DISABLED}, {}, "has ended: reset it first"),
    ],
)
def test_a_slip_names_the_remedy(game, settings, reset, message):
    with pytest.raises(InputError, match=message):
        envs = make(game, **settings)
        envs.reset(**reset)
        for _ in range(20):
            envs.step(envs.action_masks().argmax(axis=1))
