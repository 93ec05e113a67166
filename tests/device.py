"""A simulated GPU, `sim`. It computes on the CPU, refuses mixed operands, and counts the traffic to and from it.

Importing this changes torch for good, so do it first, in a process of its own.
"""

from collections import Counter
from functools import partial

import torch
from torch.utils._pytree import tree_leaves, tree_map
from torch.utils.backend_registration import _DummyBackendModule, _setup_privateuseone_for_python_backend

aten = torch.ops.aten
traffic = Counter()
"""How many `uploads` and `downloads` there have been. Each download waits for the device."""
products = []
"""The rows and the type of each matrix product."""


class Backend(_DummyBackendModule):
    generator = torch.Generator()

    def manual_seed_all(self, seed):
        self.generator.manual_seed(seed)

    def get_rng_state(self, device=0):
        return self.generator.get_state()

    def set_rng_state(self, state, device=0):
        self.generator.set_state(state)

    def is_bf16_supported(self, including_emulation=True):
        return True

    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


_setup_privateuseone_for_python_backend("sim", Backend())
SIM = torch.device("sim", 0)


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        layout = {"strides": inner.stride(), "storage_offset": inner.storage_offset(), "dtype": inner.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, inner.shape, device=SIM, **layout)
        tensor.untyped_storage().inner = inner  # so that it follows an assignment to `data`
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, *args, **kwargs or {})


def _inner(each):
    return each.untyped_storage().inner if isinstance(each, torch.Tensor) and each.device == SIM else each


def _run(operation, *args, **kwargs):
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    on_cpu = [tensor for tensor in tensors if tensor.device != SIM and tensor.dim()]
    stays = kwargs.get("device") is None or torch.device(kwargs["device"]).type == "sim"
    if operation is aten.copy_.default:
        if args[0].device != args[1].device:
            traffic["uploads" if args[0].device == SIM else "downloads"] += 1
    elif on_cpu:
        raise RuntimeError(f"Expected all tensors to be on the same device, but {operation} found sim and cpu")
    if not stays or operation in (aten._local_scalar_dense.default, aten.nonzero.default, aten.equal.default):
        traffic["downloads"] += 1
    if operation in (aten.addmm.default, aten.mm.default):
        products.append((len(args[-2]), args[-1].dtype))

    wrappers = {id(_inner(tensor)): tensor for tensor in tensors if tensor.device == SIM}
    args, kwargs = tree_map(_inner, (args, kwargs))
    if "device" in kwargs:
        kwargs["device"] = "cpu"
    if operation is aten.randperm.default:
        operation, kwargs["generator"] = aten.randperm.generator, Backend.generator
    found = operation(*args, **kwargs)
    if not stays or (operation is aten.copy_.default and id(found) not in wrappers):
        return found

    def wrap(each):
        if not isinstance(each, torch.Tensor):
            return each
        return wrappers[id(each)] if operation._schema.is_mutable and id(each) in wrappers else OnDevice(each)

    return tree_map(wrap, found)


def _upload(source, target, non_blocking=False):
    return _run(aten.copy_.default, target, source)


def _in_bfloat16(operation, *tensors, **factors):
    with torch.autocast("sim", enabled=False):
        return operation(*(tensor if tensor is None else tensor.bfloat16() for tensor in tensors), **factors)


_others = torch.library.Library("_", "IMPL")
_others.fallback(torch.library.fallthrough_kernel, "AutocastPrivateUse1")
_library = torch.library.Library("aten", "IMPL")
for _product in aten.linear.default, aten.addmm.default:
    _library.impl(_product, partial(_in_bfloat16, _product), "AutocastPrivateUse1")
_library.impl(aten._copy_from.default, _upload, "PrivateUse1")
for _factory in aten.empty.memory_format, aten.empty_strided.default, aten.randperm.default:
    _library.impl(_factory, partial(_run, _factory), "PrivateUse1")
