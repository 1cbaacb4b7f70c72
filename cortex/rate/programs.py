"""Compiling a rule's `Program` to machine code, which takes some hundredths of a second.

LLVM gets one instruction for each of the program's, and no text of the user's. It rounds each as
NumPy would, and only the terms of a sum may be reordered.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from ..rules import Program
from ..rules.program import Instruction
from .compiler import call, kernel

_DOUBLE, _INT64 = ir.DoubleType(), ir.IntType(64)
_NAN = _DOUBLE(float("nan"))

_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_CHOICES = {"maximum": ">=", "minimum": "<="}
_COMPARISONS = {"less": "<", "less_equal": "<=", "equal": "==", "not_equal": "!="}
_FUNCTIONS = {"abs": "fabs", "power": "pow"} | {
    each: each for each in ("sqrt", "exp", "log", "floor")
}

_NUMBERS = count()


class Compiled(NamedTuple):
    """A program that `execute` can run."""

    address: int  # of its machine code, or 0 if it has no outputs
    scalars: np.ndarray  # its inputs that are the same in all lanes, and then its constants


def compile_program(
    program: Program, rows: Mapping[str, int], scalars: Sequence[str], dtype: type
) -> Compiled:
    """Compile a program that works in place on an array of (rows, lanes) of that type.

    Each output, and each input that is not among the `scalars`, has one of the `rows`.
    """
    uniform = [*(program.inputs.get(name, -1) for name in scalars), *program.constants]
    loads = tuple(
        (each, rows[name]) for name, each in program.inputs.items() if name not in scalars
    )
    stores = tuple((each, rows[name]) for name, each in program.outputs.items())
    address = 0
    if stores:
        address, _ = _machine_code(program.instructions, tuple(uniform), loads, stores, dtype)
    values = [*[0.0] * len(scalars), *program.constants.values()]
    return Compiled(address, np.array(values, float))


@kernel
def execute(program: Compiled, registers: np.ndarray, lanes: int) -> None:
    """Run a program in the first lanes of its (rows, lanes) registers."""
    first, scalars = np.int64(registers.ctypes.data), np.int64(program.scalars.ctypes.data)
    if program.address:
        call(program.address, first, scalars, registers.strides[0], np.int64(lanes))


_Places = tuple[tuple[int, int], ...]
"""Pairs of a program's register and a row of the array."""


@cache
@global_compiler_lock
def _machine_code(
    instructions: tuple[Instruction, ...],
    uniform: tuple[int, ...],
    loads: _Places,
    stores: _Places,
    dtype: type,
) -> tuple[int, Any]:
    """Return the address of the code, and the library that must be kept alive for it."""
    name = f"miln_rule_{next(_NUMBERS)}"
    library = cast(Any, cpu_target).target_context.codegen().create_library(name)
    module = library.create_ir_module(name)
    pointer = (ir.FloatType() if dtype is np.float32 else _DOUBLE).as_pointer()
    rows = sorted({row for _, row in (*loads, *stores)})

    # Each row is an argument of its own, to promise that none overlaps another.
    arguments = [_INT64, _DOUBLE.as_pointer(), *[pointer] * len(rows)]
    loops = ir.Function(module, ir.FunctionType(ir.VoidType(), arguments), f"{name}_loops")
    for argument in loops.args[1:]:
        argument.add_attribute("noalias")
    _build_loops(loops, Program({}, {}, instructions, {}), uniform, loads, stores, rows)

    entry = ir.Function(module, ir.FunctionType(_INT64, [_INT64] * 4), name)
    builder, (first, scalars, stride, lanes) = ir.IRBuilder(entry.append_basic_block()), entry.args
    starts = [builder.add(first, builder.mul(stride, _INT64(row))) for row in rows]
    pointers = map(builder.inttoptr, [scalars, *starts], arguments[1:])
    builder.call(loops, [lanes, *pointers])
    builder.ret(_INT64(0))
    loops.linkage = "internal"
    library.add_ir_module(module)
    return library.get_pointer_to_function(name), library


def _build_loops(
    function: Any,
    program: Program,
    uniform: tuple[int, ...],
    loads: _Places,
    stores: _Places,
    rows: list[int],
) -> None:
    """Build a loop over the lanes for each sum, and a last one that stores the outputs."""
    builder: Any = ir.IRBuilder(function.append_basic_block())
    lanes, scalars, *pointers = function.args
    known = {
        each: builder.load(builder.gep(scalars, [_INT64(i)])) for i, each in enumerate(uniform)
    }

    def element(row: int, lane: Any) -> Any:
        return builder.gep(pointers[rows.index(row)], [lane])

    def evaluate(registers: list[int], lane: Any) -> list[Any]:
        values = {
            each: builder.fpext(builder.load(element(row, lane)), _DOUBLE) for each, row in loads
        }
        values |= known
        for operation, target, left, right in program.leading_to(registers):
            values[target] = _operate(builder, operation, values[left], values[right])
        return [values[each] for each in registers]

    for operation, target, term, _ in program.reductions:
        total = cgutils.alloca_once_value(builder, _DOUBLE(0))
        with cgutils.for_range(builder, lanes) as loop:
            (value,) = evaluate([term], loop.index)
            builder.store(builder.fadd(builder.load(total), value, flags=["reassoc"]), total)
        known[target] = builder.load(total)
        if operation == "mean":
            known[target] = builder.fdiv(known[target], builder.sitofp(lanes, _DOUBLE))
    with cgutils.for_range(builder, lanes) as loop:
        results = evaluate([each for each, _ in stores], loop.index)
        for value, (_, row) in zip(results, stores, strict=True):
            place = element(row, loop.index)
            builder.store(builder.fptrunc(value, place.type.pointee), place)
    builder.ret_void()


def _operate(builder: Any, operation: str, a: Any, b: Any) -> Any:
    """Build one of `OPERATIONS`. Those that could hide a NaN pass it on."""
    if operation in _ARITHMETIC:
        return getattr(builder, _ARITHMETIC[operation])(a, b)
    if operation in _CHOICES:
        result = builder.select(builder.fcmp_ordered(_CHOICES[operation], a, b), a, b)
    elif operation in _COMPARISONS:
        result = builder.uitofp(builder.fcmp_ordered(_COMPARISONS[operation], a, b), _DOUBLE)
    else:
        arguments = [a, b] if operation == "power" else [a]
        kind = ir.FunctionType(_DOUBLE, [_DOUBLE] * len(arguments))
        function = builder.module.declare_intrinsic(
            f"llvm.{_FUNCTIONS[operation]}", [_DOUBLE], kind
        )
        result = builder.call(function, arguments)
        if len(arguments) == 1:
            return result
    return builder.select(builder.fcmp_unordered("uno", a, b), _NAN, result)
