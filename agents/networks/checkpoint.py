"""Networks on disk: safetensors, with all that is needed to use them inside. Nothing is unpickled."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field

from offjack.agents.networks.perceptron import Weights, shapes_of
from offjack.envs.game import Game
from offjack.envs.rows import Array
from offjack.runtime.documents import validate
from offjack.runtime.errors import InputError, blame, quote
from offjack.runtime.files import check_format, read_bytes, write_atomically

FORMAT = 1
MAX_NETWORK_BYTES = 500_000_000
_LOAD_IT_YOURSELF = "load your module in Python, or as package.module:object"
Layers = Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Field(min_length=1, max_length=16)]


class Architecture(BaseModel):
    kind: Literal["mlp"] = "mlp"
    hidden: Layers


class Label(BaseModel):
    """A checkpoint's metadata. In the file, each field is one entry, with tables written as JSON."""

    model_config = ConfigDict(frozen=True)

    format: int = Field(ge=1)
    game: str
    house_rules: dict[str, bool | int | str]
    encoding: int
    architecture: Architecture
    decides: Literal["bidding", "everything"]
    command: str


def label_for(game: Game, hidden: tuple[int, ...], decides: Literal["bidding", "everything"], command: str) -> Label:
    return Label(
        format=FORMAT,
        game=game.name,
        house_rules=game.rules,
        encoding=game.engine.features.version,
        architecture=Architecture(hidden=hidden),
        decides=decides,
        command=command,
    )


def save_network(path: Path, weights: Weights, label: Label) -> None:
    entries = {key: value if isinstance(value, str) else json.dumps(value) for key, value in label.model_dump().items()}
    write_tensors(path, weights, entries)


def load_network(path: Path, game: Game) -> tuple[Weights, Label]:
    tensors, entries = read_tensors(path)
    with blame(str(path)):
        label = _read_label(entries)
        if label.game != game.name:
            raise InputError(f"this network plays {quote(label.game)}, not {game.name}: use one for {game.name}")
        if label.encoding != game.engine.features.version:
            raise InputError(
                f"it reads observation encoding {label.encoding}, which this release lacks: upgrade offjack"
            )
        if {name: tensor.shape for name, tensor in tensors.items()} != shapes_of(game, label.architecture.hidden):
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
        found = safetensors.deserialize(data)
        tensors = {key: np.frombuffer(t["data"], "<f4").reshape(t["shape"]) for key, t in found if t["dtype"] == "F32"}
        header, body = _split(data)
    except (safetensors.SafetensorError, ValueError):
        raise InputError(f"{path} is damaged, or is not a safetensors file: fetch or train it again") from None
    if len(tensors) < len(found):
        raise InputError(f"{path} is not an offjack network or run, as it is not all float32: {_LOAD_IT_YOURSELF}")
    entries = header.get("__metadata__") or {}
    if entries.get("sha256") not in (None, hashlib.sha256(body).hexdigest()):
        raise InputError(f"{path} fails its checksum, so its weights were damaged or changed: fetch or train it again")
    return tensors, entries


def _split(data: bytes) -> tuple[dict, bytes]:
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), data[end:]


def _read_label(entries: dict[str, str]) -> Label:
    if "format" not in entries:
        raise InputError(f"it is not an offjack network: {_LOAD_IT_YOURSELF}")
    try:
        numbers_and_tables = entries.keys() & {"format", "encoding", "house_rules", "architecture"}
        fields = entries | {key: json.loads(entries[key]) for key in numbers_and_tables}
    except (ValueError, RecursionError):
        raise InputError("its metadata is damaged: fetch or train it again") from None
    check_format(fields["format"], FORMAT)
    return validate(Label, fields)
