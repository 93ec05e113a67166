"""From whatever names an agent to the agent."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from offjack.agents.base import Agent
from offjack.agents.compiled import Random
from offjack.agents.functions import FunctionAgent
from offjack.agents.population.families import POPULATIONS, Crowd, member
from offjack.agents.rules.agent import RuleAgent
from offjack.agents.search.bot import SamplingBot
from offjack.agents.search.rollouts import Evaluator
from offjack.agents.search.solver import open_hand
from offjack.agents.shipped import from_network_file, from_onnx_file, from_rule_file, network_files, rule_files, seated
from offjack.agents.wrappers import Blind, Sampled
from offjack.envs.engine import Engine
from offjack.envs.game import Game, load_game
from offjack.runtime.errors import InputError, blame, quote, unknown
from offjack.runtime.options import Option, parse_pairs

MAX_NAME = 1000
SEARCHES: dict[str, dict[str, Any]] = {
    "search": {},
    "expert": {"rollout": "basic", "samples": 64, "heed_score": False},
    "best": {
        "rollout": "net",
        "samples": 128,
        "inference": 5,
        "caution": 1.0,
        "race": True,
        "unsure": True,
        "prune": 1e-3,
        "shrink": 10,
        "bidding_effort": 0.25,
    },
}
# net's own choice counts for less then, as it was learned at another table.
_BEST_TOLD_OF_OTHERS = {"samples": 256, "inference": 3, "caution": 0.4, "prune": 0, "shrink": 20, "bidding_effort": 1}
_BEST_WITH_ANOTHER_PLAYER = {"samples": 160, "inference": 4, "caution": 1.0, "race": True}  # its policy may mean little
_SEARCH_SETTINGS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("rollout", "partner", "opponents", "evaluator", "leaf"), str),
    **dict.fromkeys(("samples", "inference", "depth", "seed"), int),
    "sampler": lambda text: import_object(text),
    **dict.fromkeys(("caution", "prune", "shrink", "bidding_effort"), float),
    **{name: Option(name, True).read for name in ("race", "heed_score", "unsure")},
}
_ABOUT = {
    "random": "Any legal action, each as likely as the next.",
    "basic": "The rule-based player: the best published bidding rules and card play.",
    "learned": "The shipped bidding network. Plays its cards as basic.",
    "net": "The shipped self-play network: bidding and play, with no search.",
    "expert": "The sampling bot with basic rollouts, as the Pitch study describes it.",
    "best": "The sampling bot with net's rollouts. It reads the cards, and the other players, from their moves.",
    "open-hand": "CHEATS: bids as basic, then sees every card and plays perfectly.",
}
_OBJECT = re.compile(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)")
_MAY_IMPORT = ContextVar("may_import", default=True)
_READERS: dict[str, Callable[[Game, Path, str], Agent]] = {
    ".toml": from_rule_file,
    ".safetensors": from_network_file,
    ".onnx": from_onnx_file,
}


class Search(SamplingBot):
    """One search for both games and every kind of decision.

    `rollout` plays the sampled deals out: an agent, an agent's name, or a torch module from observations to
    logits. `partner` and `opponents` take its place in their seats, if given.

    `inference=n` draws n times as many deals, and keeps those that best explain what the other seats did.
    `caution=z` leaves the rollout player's own choice only for a gain of more than z standard errors.
    `race` takes the samples in heats, and spends no more on a candidate once it is hopeless.
    `unsure` does not assume that the other seats play as `rollout` does, but weighs kinds of player with the deals.
    `prune=p` tries no action that the rollout player finds less than p times as likely as its own choice.
    `shrink=n` pulls each measured gain towards what its policy expects, which counts for as much as n hands would.
    `bidding_effort=x` spends only that share of the samples on choices before the play, where they gain least.
    In a whole game, results are valued by the chance of winning it, unless `heed_score` is off.

    `depth=n` stops a rollout after n more real choices, and asks the rollout player's value head for the rest.
    With `leaf="own"` it goes on from there to the searcher's next choice, so that the head knows the searcher's cards.
    That is far stronger, and the default for a network that `train` made. Otherwise it is `"any"`.
    `evaluator` replaces that head: another network, or `f(positions[B]) -> points[B]` to the team about to act.
    `sampler(views[B], samples, seed) -> positions[B, samples]`, or `(positions, weights)`, replaces `Game.sample`.

    The method is perfect-information Monte Carlo (Ginsberg, 2001), but each rollout player sees only its own view.
    """

    def _load(self, player: object) -> Agent:
        return load(self.game, player)

    def _load_evaluator(self, evaluator: Any) -> Agent | Evaluator:
        if isinstance(evaluator, str) and _OBJECT.fullmatch(evaluator) and not evaluator.startswith("sampled:"):
            evaluator = import_object(evaluator)
        return evaluator if callable(evaluator) and not hasattr(evaluator, "forward") else self._load(evaluator)


def load(game: str | Engine | Game, agent: object, **house_rules: object) -> Agent:
    """An agent for a game.

    `agent` is a name (`offjack agents` lists them); the path of a `.toml` rule file, a `.safetensors`
    checkpoint or an `.onnx` file; `package.module:make@CHECKPOINT`; `package.module:object`;
    `search:rollout=AGENT,samples=N`; `blind:AGENT`; `sampled:AGENT`; `crowd:N`; `stranger:N`; or an `Agent`,
    a torch module, or a function of an observation and a mask, or of a `Turn`.
    """
    game = load_game(game, **house_rules)
    if isinstance(agent, str | os.PathLike):
        return _from_text(game, os.fsdecode(agent).strip())
    return _from_object(game, agent, None)


def describe_agents(game: Game) -> dict[str, str]:
    """Each agent's name, and a line about it."""
    files = {name: from_rule_file(game, path, name) for name, path in rule_files(game).items()}
    own = {name: agent.rule_set.about for name, agent in files.items() if rule_files(game)[name].stem == name}
    return {name: own.get(name) or _ABOUT[name] for name in _names(game)}


def quick_agents(game: Game) -> list[str]:
    """The names of the agents that do not search, each agent once."""
    own_files = [name for name, path in rule_files(game).items() if path.stem == name]
    return ["random", *own_files, *network_files(game)]


def load_rules(game: Game, agent: object) -> RuleAgent:
    """An agent that must be a rule file's."""
    loaded = load(game, agent)
    if not isinstance(loaded, RuleAgent):
        raise InputError(f"{loaded.name} has no rule file: use a .toml file, or {', '.join(rule_files(game))}")
    return loaded


def rule_text(game: Game, agent: str) -> str:
    """An agent's rule file. A shipped one keeps its remarks."""
    rules, shipped = load_rules(game, agent), rule_files(game)
    return shipped[rules.name].read_text("utf-8") if rules.name in shipped else rules.rule_set.to_toml()


def _names(game: Game) -> list[str]:
    return ["random", *rule_files(game), *network_files(game), "expert", "best", "open-hand"]


def _from_text(game: Game, text: str) -> Agent:
    if len(text) > MAX_NAME or text.count(":") > 8:
        raise InputError(f"the agent {quote(text)} is too long, or nested too deeply: build it in Python")
    if "\0" in text:
        raise InputError(f"the agent {quote(text)} holds a null character: take it out")
    head, colon, rest = text.partition(":")
    name, suffix = head.strip().lower().replace("_", "-"), Path(text).suffix.lower()
    if name == "blind" and colon:
        return Blind(_from_text(game, rest.strip()))
    if name == "sampled" and colon:
        return Sampled(_from_text(game, rest.strip()))
    if name in POPULATIONS and rest.strip().isdecimal():
        return member(game, name, int(rest))
    if name == "crowd" and not colon:
        return Crowd(game)
    if name in SEARCHES and ("=" in rest or not rest):
        with blame(quote(text)):
            return Search(game, **_with_defaults(name, _search_settings(rest)), name=text if colon else name)
    if name in rule_files(game) and ("=" in rest or not rest):
        return from_rule_file(game, rule_files(game)[name], text if colon else name, _settings(rest))
    if (parts := split_factory(text))[0]:
        return from_network_file(game, network_path(game, parts[1]), text, import_object(parts[0]))
    if suffix in _READERS:
        return _READERS[suffix](game, _path(text), text)
    if _OBJECT.fullmatch(text):
        return _from_object(game, import_object(text), text)
    if not colon and name in network_files(game):
        return from_network_file(game, network_files(game)[name], name)
    if not colon and name in ("random", "open-hand"):
        return Random(game) if name == "random" else open_hand(game)
    if suffix in (".pt", ".pth", ".pkl", ".zip"):
        raise InputError(
            f"{quote(text)} would be unpickled, which is unsafe: load it yourself and pass package.module:object"
        )
    raise unknown(f"{game.name} agent", text, _names(game))


def _settings(text: str) -> dict[str, str]:
    return parse_pairs(filter(str.strip, text.split(",")))


def _with_defaults(name: str, given: dict[str, Any]) -> dict[str, Any]:
    if name != "best":
        return SEARCHES[name] | given
    if "rollout" in given:
        return _BEST_WITH_ANOTHER_PLAYER | given
    defaults = SEARCHES[name] | (_BEST_TOLD_OF_OTHERS if given.keys() & {"partner", "opponents"} else {})
    if given.get("samples", 0) > 0:  # a smaller search leans harder on its network
        defaults["shrink"] *= defaults["samples"] / given["samples"]
    return defaults | given


def _search_settings(text: str) -> dict[str, Any]:
    settings = {}
    for key, value in _settings(text).items():
        if key not in _SEARCH_SETTINGS:
            raise unknown("search setting", key, _SEARCH_SETTINGS)
        try:
            settings[key] = _SEARCH_SETTINGS[key](value)
        except InputError:
            raise
        except ValueError:
            raise InputError(f"{key} cannot be {quote(value)}: use a plain number") from None
    return settings


def split_factory(text: str) -> tuple[str, str]:
    """The two halves of `package.module:make@CHECKPOINT`. The first is empty if the text is not of that form."""
    factory, at, rest = text.partition("@")
    return (factory, rest) if at and _OBJECT.fullmatch(factory) else ("", text)


def network_path(game: Game, text: str) -> Path:
    """The file of a checkpoint, or of a shipped network."""
    return network_files(game).get(text.strip().lower()) or _path(text)


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on an unknown user)


def import_object(text: str) -> Any:
    """What `package.module:object` names. The text must be the user's own, never a file's or a request's."""
    if not (match := _OBJECT.fullmatch(text)):
        raise InputError(f"{quote(text)} names no object: write package.module:object")
    if not _MAY_IMPORT.get():
        raise InputError(f"it names the code {text}, and a file never causes an import")
    try:
        return attrgetter(match[2])(import_module(match[1]))
    except Exception as error:
        raise InputError(f"cannot load {text} ({error!r}): check that Python can import it from here") from error


@contextmanager
def importing_nothing() -> Iterator[None]:
    """For loading names that came from a file."""
    token = _MAY_IMPORT.set(False)
    try:
        yield
    finally:
        _MAY_IMPORT.reset(token)


def _from_object(game: Game, agent: Any, name: str | None) -> Agent:
    if isinstance(agent, Agent):
        if agent.game.name != game.name:
            raise InputError(f"{agent.name} plays {agent.game.name}, not {game.name}: load an agent for {game.name}")
        return agent
    if "torch.export" in sys.modules and isinstance(agent, sys.modules["torch.export"].ExportedProgram):
        agent = agent.module()
    if "torch" in sys.modules and isinstance(agent, sys.modules["torch"].nn.Module):
        from offjack.agents.networks.modules import Network

        return seated(Network(game, agent, name))
    if inspect.isclass(agent):
        raise InputError(f"{name or agent.__name__} is a class: pass an instance of it")
    if callable(agent):
        return FunctionAgent(game, agent, name)
    raise InputError(f"{name or quote(agent)} is not an agent: pass a name, a path, a torch module or a function")
