"""Training in bfloat16, which is about twice as fast on processors that have it."""

import copy

import torch

from offjack.agents.network import Network


def choose_precision(setting: str, device: torch.device) -> torch.dtype:
    if setting != "auto":
        return getattr(torch, setting)
    abilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases of torch cannot tell
    has_it = device.type == "cpu" and (abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.bfloat16 if has_it else torch.float32


def copy_in(precision: torch.dtype, network: Network) -> Network:
    return Network(network.game, copy.deepcopy(network.module).to(precision).eval(), network.name)
