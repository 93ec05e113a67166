"""Networks on disk: safetensors, with all that is needed to use them inside. Nothing is unpickled."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field

from offjack.agents.networks.perceptron import Weights, shapes_of
from offjack.envs.game import Game
from offjack.envs.observation import observation_sizes
from offjack.envs.rows import Array
from offjack.runtime.documents import validate
from offjack.runtime.errors import InputError, blame, quote
from offjack.runtime.files import check_format, read_bytes, write_atomically

FORMAT = 3
"""Formats 1 and 2 give the observation's size as an `encoding`. Format 1 has only the `mlp`, with no value head."""
MAX_NETWORK_BYTES = 500_000_000
MAX_LAYERS, MAX_WIDTH = 16, 8192
_LOAD_IT_YOURSELF = "load your module in Python, and store it with save_checkpoint"
_TYPES = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "I64": "<i8",
    "I32": "<i4",
    "I16": "<i2",
    "I8": "i1",
    "U8": "u1",
    "BOOL": "?",
}
Decides = Literal["bidding", "everything"]


class Architecture(BaseModel):
    """Our `mlp`, or a `module` of the user's. A file never names that one's code: the user does, each time."""

    kind: Literal["mlp", "module"] = "mlp"
    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_WIDTH)], ...], Field(max_length=MAX_LAYERS)] = ()
    value_head: bool = False


class Label(BaseModel):
    """A checkpoint's metadata. In the file, each field is one entry, with tables written as JSON."""

    model_config = ConfigDict(frozen=True)

    format: int = Field(ge=1)
    game: str
    house_rules: dict[str, bool | int | str]
    observation_size: int = Field(ge=1, le=2**20)
    architecture: Architecture
    decides: Decides
    command: str
    value_leaf: Literal["any", "own"] = "any"
    pools_equals: bool = True
    mixed_rules: bool = False
    """Whether it learned under every mix of house rules, and not under `house_rules` alone."""

    @property
    def trained_under(self) -> dict[str, bool | int | str]:
        return {} if self.mixed_rules else self.house_rules

    @property
    def habits(self) -> dict[str, object]:
        """How its outputs are to be used: attributes of the agent, and of a module that is to play alike."""
        return {
            "bids_only": self.decides == "bidding",
            "value_leaf": self.value_leaf,
            "pools_equals": self.pools_equals,
        }


def label_for(game: Game, architecture: Architecture, size: int, decides: Decides, command: str = "") -> Label:
    return Label(
        format=FORMAT,
        game=game.name,
        house_rules=game.rules,
        observation_size=size,
        architecture=architecture,
        decides=decides,
        command=command,
    )


def entries_of(label: Label) -> dict[str, str]:
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in label.model_dump().items()}


def save_network(path: Path, weights: Weights, label: Label) -> None:
    write_tensors(path, weights, entries_of(label))


def load_network(path: Path, game: Game) -> tuple[Weights, Label]:
    tensors, entries = read_tensors(path)
    with blame(str(path)):
        label = read_label(entries, game)
        if label.architecture.kind == "mlp":
            if any(tensor.dtype != np.float32 for tensor in tensors.values()):
                raise InputError(f"it is not all float32, as our networks are: {_LOAD_IT_YOURSELF}")
            hidden, outputs = label.architecture.hidden, game.actions + label.architecture.value_head
            shapes = {name: tensor.shape for name, tensor in tensors.items()}
            if not hidden or shapes != shapes_of(label.observation_size, *hidden, outputs):
                raise InputError("its weights do not fit its stated architecture: fetch or train it again")
            if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
                raise InputError("its weights are not all finite numbers: fetch or train it again")
    return tensors, label


def write_tensors(path: Path, tensors: Weights, entries: dict[str, str]) -> None:
    """Write a safetensors file with a checksum. The same content always gives the same bytes."""
    header, body = _split(safetensors.numpy.save(dict(tensors)))
    header["__metadata__"] = entries | {"sha256": hashlib.sha256(body).hexdigest()}
    text = json.dumps(header, sort_keys=True).encode()
    text += b" " * (-len(text) % 8)
    write_atomically(path, len(text).to_bytes(8, "little") + text + body)


def read_tensors(path: Path) -> tuple[dict[str, Array], dict[str, str]]:
    data = read_bytes(path, MAX_NETWORK_BYTES)
    try:
        found = sorted(safetensors.deserialize(data))  # it gives them in a new order each time
        tensors = {key: _array(**tensor) for key, tensor in found if tensor["dtype"] in _TYPES}
        header, body = _split(data)
    except (safetensors.SafetensorError, ValueError):
        raise InputError(f"{path} is damaged, or is not a safetensors file: fetch or train it again") from None
    if len(tensors) < len(found):
        raise InputError(f"{path} is not an offjack network or run, as it is not all float32: {_LOAD_IT_YOURSELF}")
    entries = header.get("__metadata__") or {}
    if entries.get("sha256") not in (None, hashlib.sha256(body).hexdigest()):
        raise InputError(f"{path} fails its checksum, so its weights were damaged or changed: fetch or train it again")
    return tensors, entries


def _array(data: bytes, dtype: str, shape: list[int]) -> Array:
    return np.frombuffer(data, _TYPES[dtype]).reshape(shape)


def _split(data: bytes) -> tuple[dict, bytes]:
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), data[end:]


def read_label(entries: dict[str, str], game: Game) -> Label:
    """The label of a network that must be for this game."""
    if "format" not in entries:
        raise InputError(f"it is not an offjack network: {_LOAD_IT_YOURSELF}")
    try:
        numbers_and_tables = entries.keys() & {
            "format",
            "observation_size",
            "house_rules",
            "architecture",
            "mixed_rules",
            "pools_equals",
        }
        fields: dict[str, Any] = entries | {key: json.loads(entries[key]) for key in numbers_and_tables}
    except (ValueError, RecursionError):
        raise InputError("its metadata is damaged: fetch or train it again") from None
    check_format(fields["format"], FORMAT)
    if fields["format"] < 3:
        sizes = dict(zip("12", observation_sizes(game.engine), strict=False))
        fields["observation_size"] = sizes.get(entries.get("encoding", ""))
    label = validate(Label, fields)
    if label.game != game.name:
        raise InputError(f"this network plays {quote(label.game)}, not {game.name}: use one for {game.name}")
    return label
