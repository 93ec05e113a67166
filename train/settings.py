"""Every setting of the two trainers."""

import json
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, field, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from pydantic.dataclasses import dataclass
from pydantic_core import ArgsKwargs

from offjack.agents.networks.label import MAX_LAYERS, MAX_WIDTH
from offjack.envs.rng import MAX_SEED
from offjack.runtime.documents import MAX_TOML_BYTES, explain, parse_toml
from offjack.runtime.errors import InputError, blame, unknown
from offjack.runtime.files import check_format, decode, read_bytes

FORMAT = 1

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Deals = Annotated[int, Field(ge=1, le=2**20)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=MAX_WIDTH)], ...],
    Field(min_length=1, max_length=MAX_LAYERS),
    BeforeValidator(lambda given: re.findall(r"[^][(),\s]+", str(given)) if isinstance(given, str | int) else given),
]
_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)
AGENT_SETTINGS = "play", "teacher", "opponent", "partners", "opponents"


def _agent_names(given: Any) -> Any:
    """From JSON, or from names with commas between. A `KEY=VALUE` after a comma belongs to the name before it."""
    if not isinstance(given, str):
        return given
    if given.startswith('["'):
        return json.loads(given)
    return [name.strip() for name in re.split(r",(?!\s*\w+=)", given.strip("[] ")) if name.strip()]


Agents = Annotated[tuple[str, ...], Field(max_length=64), BeforeValidator(_agent_names)]


@dataclass(frozen=True, config=_STRICT)
class Settings:
    """What both trainers share."""

    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    """Keys the deals, the first weights and every random choice."""
    updates: Count = 1
    """How many batches of deals to learn from. Rates are annealed over this many."""
    deals: Deals = 2048
    """Deals in a batch."""
    hidden: Widths = (128, 128)
    """The widths of the network's hidden layers."""
    learning_rate: Positive = 2e-3
    """At the start. It falls in a straight line to zero."""
    minibatch: Count = 2048
    """Decisions in one step of the optimizer."""
    game_share: Share = 0.25
    """The share of hands played at a random score, for the chance of winning the game instead of for points."""
    save_every: Count = 50
    """Updates between saves."""
    monitor_every: Count = 100
    """Updates between duplicate matches against the published rules."""
    monitor_deals: Count = 10_000
    """Deals in each of those matches."""
    _: KW_ONLY
    encoding: Annotated[int, Field(ge=1, le=2)] = 1
    """The version of the observation. An `mlp` in `start_from` is widened to it."""
    mixed_rules: Share = 0.0
    """The share of deals played under a random mix of house rules. It needs encoding 2, which shows them."""
    value_head: bool = False
    """Give the default model a value head. Your own model has one if it returns `(logits, value)`."""
    value_weight: Amount = 0.1
    """The weight of a value head's squared error, in variances of a hand's reward."""
    partners: Agents = ()
    """Each deal draws the learner's partner from these agents. `self` is the learner, and `past` a snapshot."""
    opponents: Agents = ()
    """The same for its opponents. With none, it plays itself."""
    crowd_share: Share = 0.0
    """The share of deals in which members of the `crowd` take the partner's seat, the opponents', or all three."""
    restart: Annotated[int, Field(ge=0)] = 0
    """Anneal the rates over so many updates, and then again over the rest, from 40% of their start; 0 for never."""
    snapshot_every: Annotated[int, Field(ge=0)] = 0
    """Keep a copy of the network in `snapshots/` after so many updates; 0 for never."""

    fine_tuning: ClassVar[dict[str, Any]] = {}
    """With `start_from`, these replace the defaults, so that a trained network is improved and not torn down."""

    @classmethod
    def defaults_beside(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that these values change. A teacher needs its warm-up."""
        changed = cls.fine_tuning if values.get("start_from") else {}
        return {name: value for name, value in changed.items() if not (name == "warm_up" and values.get("teacher"))}

    @model_validator(mode="before")
    @classmethod
    def _fine_tune(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return cls.defaults_beside(given) | given
        return ArgsKwargs(given.args, cls.defaults_beside(given.kwargs or {}) | (given.kwargs or {}))


@dataclass(frozen=True, config=_STRICT)
class BiddingSettings(Settings):
    """Learning the value of every bid from contract tables."""

    updates: Count = 1200
    game_share: Share = 0.4
    play: str = "basic"
    """Who plays the cards. It must not heed the bids that did not win."""
    temperature: Positive = 0.15
    """Of the softmax over bid values at the start, in standard deviations of a hand's reward."""
    last_temperature: Positive = 0.01
    """The same at the end."""
    exploration: Share = 0.15
    """The share of attention that goes to auctions that the network would not choose."""
    start_from: str = ""
    """A network (`learned`, or a checkpoint) whose weights to begin with. Its shape replaces `hidden`."""

    fine_tuning: ClassVar[dict[str, Any]] = {"learning_rate": 2e-4, "temperature": 0.02}


@dataclass(frozen=True, config=_STRICT)
class PlaySettings(Settings):
    """Self-play over the whole hand: a warm-up that copies a teacher, a little PPO, and then mostly look-ahead."""

    updates: Count = 4500
    deals: Deals = 4096
    hidden: Widths = (192, 128, 128)
    learning_rate: Positive = 1.5e-3
    minibatch: Count = 4096
    critic_hidden: Widths = (128, 64)
    """The widths of the critic's hidden layers."""
    start_from: str = ""
    """A network (`net`, or a checkpoint) whose weights to begin with. Its shape replaces `hidden`."""
    teacher: str = "learned"
    """The agent to imitate during the warm-up: any agent, a search included. With none, only the critic learns."""
    warm_up: Annotated[int, Field(ge=0)] = 40
    """How many of the updates are the warm-up."""
    look_ahead: Share = 0.95
    """The share of updates, at the end, that play out every likely action instead of asking the critic."""
    idle_share: Annotated[float, Field(gt=0, le=1)] = field(default=0.2, kw_only=True)
    """In looking ahead, the share that is learned from of the positions in which no other action changed the result."""
    exploration: Share = field(default=0.01, kw_only=True)
    """In looking ahead, a bid is learned from as if it were at least this likely, so that none dies out."""
    opponent: str = ""
    """One frozen agent to play against, and to be monitored against."""
    gae_lambda: Share = 0.85
    """How far advantages look ahead. There is no discount."""
    clip: Positive = 0.2
    """PPO's bound on the change in an action's probability."""
    entropy: Amount = 0.03
    """The weight of the entropy bonus at the start, in standard deviations of a hand's reward."""
    last_entropy: Amount = 0.002
    """The same at the end."""
    max_gradient: Positive = 1.0
    """Gradients are cut back to this length."""
    weight_decay: Share = 0.03
    """Each step shrinks the weights by this share of the learning rate."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` takes bfloat16 for an `mlp`, and plays its hands in 8 bits, each where the processor is fast at it."""

    fine_tuning: ClassVar[dict[str, Any]] = {
        "teacher": "",
        "warm_up": 0,
        "look_ahead": 1.0,
        "learning_rate": 1e-4,
        "entropy": 0.002,
    }


Kind = TypeVar("Kind", bound=BiddingSettings | PlaySettings)


def make_settings(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """Settings from values as they are typed or stored."""
    names = [setting.name for setting in fields(kind)]
    for name in sorted(values.keys() - names):
        raise unknown("setting", name, names)
    try:
        return TypeAdapter(kind).validate_python(dict(values))
    except ValidationError as error:
        raise explain(error) from None


def read_settings_file(path: Path) -> dict[str, Any]:
    """The values in a TOML file of settings."""
    data = read_bytes(path, MAX_TOML_BYTES)
    with blame(str(path)):
        values = parse_toml(decode(data))
        version = values.pop("format", FORMAT)
        check_format(version, FORMAT)
        if version != FORMAT:
            raise InputError(f"format must be {FORMAT}")
    return values


def changed_settings(settings: Settings) -> list[str]:
    """`KEY=VALUE` for each setting that is not at its default."""
    defaults = asdict(type(settings)()) | settings.defaults_beside(asdict(settings))
    changed = {name: value for name, value in asdict(settings).items() if value != defaults[name]}
    return [
        f"{name}={v if isinstance(v, str) else json.dumps(v, separators=(',', ':'))}" for name, v in changed.items()
    ]
