"""The decorators with which Numba compiles the engine. No part of the model is here.

No compiled function may allocate an array: each runs without reference counts, which in a small
sheet would cost more than the frame. This module reaches into Numba's internals, which is why
``pyproject.toml`` bounds Numba's version.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import config, types
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

if config.DISABLE_JIT:  # pyright: ignore[reportAttributeAccessIssue]
    raise ValueError(
        "NUMBA_DISABLE_JIT is set, but the rate engine exists only as compiled code, and the "
        "spiking engine uses it too: unset that variable, or choose the engine 'reference', "
        "which is plain NumPy"
    )

Result = TypeVar("Result")

_HERE = Path(__file__).parent
_FILES = [*sorted(_HERE.rglob("*.py")), *sorted(_HERE.parent.glob("*.py"))]
_FINGERPRINT = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()

# Rewrites only serve whole-array expressions and the like, which would allocate.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_rewrites": True}
_INTERNAL: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _LinkOnlyLibrary(JITCodeLibrary):
    """Code that is only ever linked into its callers, and is optimised there.

    Numba would optimise each function together with all that it calls, and make machine code of
    them, so a function five calls deep would be compiled six times.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code of these
        super()._finalize_final_module()


class _LinkOnlyCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), "kernel")


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a function that only other compiled functions call."""
    compiled: Any = numba.njit(pipeline_class=_LinkOnlyCompiler, **_INTERNAL)(function)
    template = compiled.get_call_template
    # Numba would compile it again for each number that a caller writes out as an argument.
    compiled.get_call_template = lambda kinds, named: template([*map(unliteral, kinds)], named)
    return compiled


def inlined(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a function into each of its callers. Only such a one can return a view."""
    return numba.njit(inline="always", **_INTERNAL)(function)


def reduction(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a sum whose terms may be reordered, so that it uses vector instructions.

    It is optimised on its own, so that every caller gets the same order and the same rounding.
    """
    return numba.njit(fastmath={"reassoc", "contract"}, **_INTERNAL)(function)


def entry_point(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a function that Python calls, and keep it in Numba's cache."""
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    _enable_cache(compiled)
    return compiled


def callback(function: Callable[..., Any], signature: Any) -> CFunc:
    """Prepare a function that is to be run by `call`, and kept in Numba's cache."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, _OPTIONS)
    _enable_cache(compiled)
    return compiled


def _enable_cache(compiled: Any) -> None:
    """Cache a function until any file of the engine changes. Numba watches only its own file."""
    compiled.enable_caching()
    index = compiled._cache._cache_file
    index._source_stamp = index._source_stamp, _FINGERPRINT


def in_llvm(result: Any, *kinds: Any) -> Callable[[Callable[..., Any]], Any]:
    """Mark a function that writes LLVM's instructions in place of each call from compiled code.

    It gets an `IRBuilder` and the call's arguments, and gives a value of the Numba type `result`.
    The arguments are first converted to any `kinds`. An array has `data`, `shape` and `nitems`.
    """

    def decorate(write: Callable[..., Any]) -> Any:
        class Typing(AbstractTemplate):
            key = write

            def generic(self, given: Any, _: Any) -> Any:
                return result(*(kinds or map(unliteral, given)))

        @lower_builtin(write, types.VarArg(types.Any))
        def _(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = (
                context.make_array(kind)(context, builder, value)
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            )
            value = write(builder, *arguments)
            return None if result == numba.void else value

        infer_global(write, types.Function(Typing))
        return write

    return decorate


@in_llvm(numba.int64)
def call(builder: Any, address: Any, *arguments: Any) -> Any:
    """Run the machine code at an address, on arguments of exactly the types that it takes."""
    values: Any = [each if isinstance(each, ir.Value) else each._getvalue() for each in arguments]
    kind = ir.FunctionType(ir.IntType(64), [value.type for value in values])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), values)
