"""The steps that not every layer has, each of which is compiled when a layer first needs it.

Compiled code calls one like any other function, but finds its address in a variable. So its callers
are compiled without it.
"""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock

from .compiler import call, callback, in_llvm
from .settings import Settings
from .workspace import POINTERS

Step = TypeVar("Step", bound=Callable[..., Any])

_TYPES = {bool: numba.boolean, int: numba.int64, float: numba.float64}
_TYPES |= {np.ndarray: numba.float32[::1], type(None): numba.void, **POINTERS}

_STEPS: list[tuple[str, Any, ctypes.c_int64]] = []
"""Each step's setting, its `callback`, and the variable that has its address."""


def extra(setting: str) -> Callable[[Step], Step]:
    """Mark a step that may be called only for a layer in whose `Settings` that one is true.

    Its annotations give its types, and an array is a vector of float32. It returns an int or None.
    """

    def decorate(step: Step) -> Step:
        *kinds, result = (_TYPES[each] for each in get_type_hints(step).values())
        name, address = f"{step.__module__}.{step.__name__}.address", ctypes.c_int64()
        binding.add_symbol(name, ctypes.addressof(address))
        _STEPS.append((setting, callback(step, result(*kinds)), address))

        @in_llvm(result, *kinds)
        def call_step(builder: Any, *arguments: Any) -> Any:
            module = builder.module
            variable = module.globals.get(name) or ir.GlobalVariable(module, ir.IntType(64), name)
            return call(builder, builder.load(variable), *arguments)

        return call_step

    return decorate


@global_compiler_lock
def compile_extras(settings: Settings) -> None:
    """Make ready the steps that a layer has."""
    for setting, step, address in _STEPS:
        if getattr(settings, setting) and not address.value:
            step.compile()
            address.value = step.address
