"""Passing an object that holds arrays to compiled code as a single pointer.

Numba passes a tuple by value, as seven or more words for each array. For a workspace of fifty
arrays that makes every call slow to compile and slow to run. So `pack` writes down where the arrays
are, and compiled code reads ``work.drives`` from that description only where it uses the array.

A field may also be a number, which the compiler knows never changes; a NumPy record, for numbers
that do change; another such object or a named tuple; or a list of those.
"""

import operator
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
)
from numba.np.numpy_support import as_dtype

from .compiler import in_llvm

_WORD = ir.IntType(64)

_dtype_of = cache(as_dtype)


class PointerType(types.Type):
    """The Numba type of a pointer to any packed object whose fields are like the `example`'s."""

    def __init__(self, example: Any) -> None:
        self.fields: dict[str, tuple[Any, int]] = {}
        """Each field's type, and its offset in words."""
        self.words = 0
        values = example._asdict() if hasattr(example, "_asdict") else vars(example)
        for name, value in values.items():
            if isinstance(value, list):
                field, words = types.Array(PointerType(value[0]), 1, "C"), 3
            elif isinstance(value, np.ndarray | np.void | int | float):
                field, words = numba.typeof(value), 1 + 2 * np.ndim(value)
            else:
                words = (field := PointerType(value)).words
            self.fields[name] = field, self.words
            self.words += words
        super().__init__(f"{type(example).__module__}.{type(example).__name__}*")

    def pack(self, item: Any, kept: list[np.ndarray]) -> int:
        """Write down each number of `item`, and where each array is. Return the address of that.

        What is written is added to `kept`. The caller must keep that list alive, and `item` with
        the same fields, while compiled code uses the address.
        """
        kept.append(np.array(self._describe(item, kept), np.int64))
        return kept[-1].ctypes.data

    def _describe(self, item: Any, kept: list[np.ndarray]) -> list[int]:
        words = []
        for name, (field, _) in self.fields.items():
            value = getattr(item, name)
            if isinstance(value, list):
                kept.append(np.array([field.dtype.pack(each, kept) for each in value], np.int64))
                words += [kept[-1].ctypes.data, len(value), kept[-1].itemsize]
            elif isinstance(field, types.Array):
                is_alike = value.dtype == _dtype_of(field.dtype) and value.ndim == field.ndim
                if not (is_alike and value.flags.carray):
                    raise TypeError(
                        "the rate engine needs writable, C-contiguous arrays of its own dtypes"
                    )
                words += [value.ctypes.data, *value.shape, *value.strides]
            elif isinstance(field, PointerType):
                words += field._describe(value, kept)
            elif isinstance(field, types.Record):
                words.append(value.base.ctypes.data)
            elif isinstance(field, types.Float):
                words.append(np.float64(value).view(np.int64))
            else:
                words.append(operator.index(value))
        return words

    def caster(self) -> Any:
        """Return a compiled function that turns the address of a packed object into a pointer."""
        return in_llvm(self)(lambda builder, address: builder.inttoptr(address, _WORD.as_pointer()))


@register_model(PointerType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer_type: PointerType) -> None:
        super().__init__(manager, pointer_type, _WORD.as_pointer())


@infer_getattr
class _Attributes(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer_type: PointerType, name: str) -> Any:
        return pointer_type.fields[name][0]


@lower_getattr_generic(PointerType)
def _get_field(context: Any, builder: Any, pointer_type: Any, pointer: Any, name: str) -> Any:
    field, offset = pointer_type.fields[name]
    if isinstance(field, PointerType):
        return builder.gep(pointer, [_WORD(offset)])

    def read(index: int, kind: Any = _WORD) -> Any:
        place = builder.gep(pointer, [_WORD(offset + index)])
        word = builder.load(builder.bitcast(place, kind.as_pointer()))
        # Tells LLVM that no store changes the word, so that loops need not read it again.
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word

    if field == types.boolean:
        return builder.icmp_unsigned("!=", read(0), _WORD(0))
    if not isinstance(field, types.Array):
        return read(0, context.get_value_type(field))
    array = context.make_array(field)(context, builder)
    context.populate_array(
        array,
        data=read(0, array.data.type),
        shape=[read(1 + axis) for axis in range(field.ndim)],
        strides=[read(1 + field.ndim + axis) for axis in range(field.ndim)],
        itemsize=context.get_abi_sizeof(context.get_data_type(field.dtype)),
        meminfo=None,
    )
    return array._getvalue()
