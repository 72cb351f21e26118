"""A CUDA device simulated on the CPU, which refuses what a real one refuses.

Tensors are real and on the CPU, and a mark on a tensor's storage says that it is "on the GPU".
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

CPU, GPU = torch.device("cpu"), torch.device("cuda", 0)
PROPERTIES = {
    Tensor.device.__get__: (CPU, GPU),
    Tensor.is_cuda.__get__: (False, True),
    Tensor.is_cpu.__get__: (True, False),
}


def on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def tensors_in(*values):
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


class Kernels(TorchDispatchMode):
    """Results lie where their inputs do, and inputs must not be mixed."""

    def __init__(self):
        super().__init__()
        self.creating_on_gpu = False

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.overloadpacket.__name__
        inputs = tensors_in(args, kwargs)
        if name in ("copy_", "index", "index_put_", "_index_put_impl_") and on_gpu(args[0]):
            inputs = inputs[:1]  # A source or an index may be on the CPU.
        places = {on_gpu(each) for each in inputs if each.dim() or on_gpu(each)}
        if len(places) > 1 and name != "copy_":
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        result = function(*args, **kwargs)
        if name != "copy_" and (any(places) or (self.creating_on_gpu and not inputs)):
            if kwargs.get("generator"):
                raise RuntimeError(f"{name} got a generator of the CPU")
            for each in tensors_in(result):
                each.untyped_storage().on_gpu = True
        return result


class Devices(TorchFunctionMode):
    """Answers where a tensor is, and moves it."""

    def __init__(self, kernels):
        super().__init__()
        self.kernels = kernels

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in PROPERTIES:
            return PROPERTIES[function][on_gpu(args[0])]
        if function in (Tensor.numpy, Tensor.__array__) and on_gpu(args[0]):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if function is Tensor.cpu:
            return self.moved(args[0], False)
        if function is Tensor.to:
            device, dtype, *_ = torch._C._nn._parse_to(*args[1:], **kwargs)
            if device == torch.device("meta"):
                return function(*args, **kwargs)
            converted = args[0].to(dtype or args[0].dtype)
            if isinstance(args[-1], Tensor) and len(args) > 1:
                return self.moved(converted, on_gpu(args[1]))
            return self.moved(converted, device.type == "cuda") if device else converted
        if kwargs.get("device") is not None and torch.device(kwargs["device"]).type == "cuda":
            self.kernels.creating_on_gpu = True
            return self.moved(function(*args, **kwargs | {"device": CPU}), True)
        self.kernels.creating_on_gpu = any(map(on_gpu, tensors_in(args, kwargs)))
        return function(*args, **kwargs)

    def moved(self, tensor, to_gpu):
        if on_gpu(tensor) != to_gpu:
            tensor = tensor.clone()
            tensor.untyped_storage().on_gpu = to_gpu
        return tensor


@contextmanager
def simulated_cuda():
    kernels = Kernels()
    stand_ins = {
        "get_device_name": lambda device: "a simulated GPU",
        "is_bf16_supported": lambda including_emulation: False,
        "get_rng_state": lambda device: None,
        "set_rng_state": lambda state, device: None,
    }
    with ExitStack() as stack:
        for context in (patch.multiple(torch.cuda, **stand_ins), Devices(kernels), kernels):
            stack.enter_context(context)
        yield
