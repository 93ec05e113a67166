"""A run's state on disk: every weight, and all that the optimizers remember."""

import re
from pathlib import Path

import torch

from offjack.agents.networks.checkpoint import read_tensors, write_tensors
from offjack.agents.networks.states import weights_of
from offjack.runtime.errors import InputError, blame
from offjack.runtime.files import check_format
from offjack.train.learner import Learner

STATE_FORMAT = 1
_MOMENT = re.compile(r"(?P<kind>\w+)\.(?P<place>[0-9]{1,4})\.(?P<moment>\w+)")


def save_state(learner: Learner, path: Path, done: int) -> None:
    tensors = dict(weights_of(learner.modules))
    for kind, optimizer in learner.optimizers.items():
        for place, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{kind}.{place}.{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
    write_tensors(path, tensors, {"state_format": str(STATE_FORMAT), "updates": str(done)})


def restore_state(learner: Learner, path: Path) -> int:
    """Returns how many updates are done."""
    arrays, entries = read_tensors(path)
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    states = {kind: optimizer.state_dict() for kind, optimizer in learner.optimizers.items()}
    for name in list(tensors):
        if (found := _MOMENT.fullmatch(name)) and found["kind"] in states:
            states[found["kind"]]["state"].setdefault(int(found["place"]), {})[found["moment"]] = tensors.pop(name)
    with blame(str(path)):
        if not (entries.get("state_format", "").isdigit() and entries.get("updates", "").isdigit()):
            raise InputError("it is not the state of a run: restore it, or use a new folder")
        check_format(int(entries["state_format"]), STATE_FORMAT)
        try:
            learner.modules.load_state_dict(tensors)
        except RuntimeError:
            raise InputError(
                "its weights do not fit this model and these settings: restore them, or use a new folder"
            ) from None
    for kind, optimizer in learner.optimizers.items():
        optimizer.load_state_dict(states[kind])
    return int(entries["updates"])
