"""An ONNX file as an agent, on onnxruntime. It may come from any framework."""

from pathlib import Path
from typing import Any

import numpy as np

from offjack.agents.networks.checkpoint import MAX_NETWORK_BYTES, read_label
from offjack.agents.networks.foreign import ROUGH, ForeignNetwork
from offjack.envs.game import Game
from offjack.envs.observation import observation_sizes
from offjack.envs.rows import Array
from offjack.runtime.errors import InputError, blame, needs_extra, quote
from offjack.runtime.files import read_bytes

PREFIX = "offjack."  # of the metadata that holds a checkpoint's label
_FLOATS = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class OnnxNetwork(ForeignNetwork):
    """Names do not matter. The input of floats is the observation, and one of integers is the history."""

    def __init__(self, game: Game, model: bytes, name: str) -> None:
        self.model, self._session = model, _open(model, name)
        self._inputs = sorted(self._session.get_inputs(), key=lambda given: given.type not in _FLOATS)
        metadata = self._session.get_modelmeta().custom_metadata_map
        entries = {key.removeprefix(PREFIX): value for key, value in metadata.items() if key.startswith(PREFIX)}
        with blame(name):
            label = read_label(entries, game) if entries else None
            size = self._check_inputs(game, label.observation_size if label else None)
        super().__init__(game, name, size, label.trained_under if label else None)
        if label:
            vars(self).update(label.habits)
        self.reads_history, batch = len(self._inputs) > 1, self._inputs[0].shape[0]
        self.fixed_batch = batch if isinstance(batch, int) and batch > 0 else None
        self.examine(ROUGH)

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxNetwork, (self.game, self.model, self.name)

    def run(self, *inputs: Array) -> list[Array]:
        types: dict[str, Any] = _FLOATS | _INTEGERS
        feed = {
            given.name: x.astype(types[given.type], copy=False) for given, x in zip(self._inputs, inputs, strict=True)
        }
        try:
            outputs = [np.asarray(output, np.float32) for output in self._session.run(None, feed)]
        except Exception as error:  # onnxruntime's errors share no base
            raise self.misfit(f"raised {quote(error, 300)}") from error
        return sorted(outputs, key=lambda output: -output.size)

    def _check_inputs(self, game: Game, stated: int | None) -> int:
        """Returns how many features it reads."""
        kinds = ["floats" if i.type in _FLOATS else "integers" if i.type in _INTEGERS else i.type for i in self._inputs]
        if kinds not in (["floats"], ["floats", "integers"]) or len(self._inputs[0].shape) != 2:
            given = ", ".join(f"{i.type} {i.shape}" for i in self._inputs) or "nothing"
            raise InputError(f"it takes {given}: export it to take observations [B, n], and at most a history besides")
        width = self._inputs[0].shape[1]
        if not isinstance(width, int):
            return stated or game.observation_size
        if width not in ([stated] if stated else observation_sizes(game.engine)):
            fault = f"it reads {width} features, but {game.name} has {game.observation_size}"
            raise InputError(f"{fault}: use a network for this game")
        return width


def read_onnx(path: Path) -> bytes:
    """The model in one piece, with any weights that its exporter left in files beside it."""
    data = read_bytes(path, MAX_NETWORK_BYTES)
    with needs_extra("onnx", "an ONNX file"):
        import onnx
    try:
        model = onnx.load_model_from_string(data)
        onnx.load_external_data_for_model(model, str(path.parent))
        return model.SerializeToString()
    except Exception as error:
        raise _unreadable(str(path), error) from None


def _open(model: bytes, name: str) -> Any:
    """With one thread, as our workers bring their own."""
    with needs_extra("onnx", "an ONNX file"):
        import onnxruntime
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> InputError:
    return InputError(
        f"cannot open {name} as ONNX ({quote(str(error), 200)}): export it again, or bring its .data file"
    )
