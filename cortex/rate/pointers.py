"""Passing a named tuple of arrays to compiled code as a single pointer.

Numba passes a tuple by value, as seven or more words for each array. For a workspace of fifty
arrays that makes every call slow to compile and slow to run. So `pack` writes down where the arrays
are, and compiled code reads ``work.drives`` from that description only where it uses the array.

A field may also be a number, which the compiler knows never changes; a NumPy record, for numbers
that do change; or another such tuple.
"""

from typing import Any, get_type_hints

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

from .compiler import in_llvm

_WORD = ir.IntType(64)


_NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}


class PointerType(types.Type):
    """The Numba type of a pointer to any packed named tuple that is like the `example`."""

    def __init__(self, example: Any) -> None:
        self.fields: dict[str, tuple[Any, int]] = {}
        """Each field's type, and its offset in words."""
        self.words = 0
        declared = get_type_hints(type(example))
        for name, value in zip(example._fields, example, strict=True):
            if isinstance(value, tuple):
                words = (field := PointerType(value)).words
            else:
                field = _NUMBERS.get(declared[name]) or numba.typeof(value)
                words = 1 + 2 * np.ndim(value)
            self.fields[name] = field, self.words
            self.words += words
        self._example = example
        super().__init__(f"{type(example).__module__}.{type(example).__name__}*")

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_example": None}

    def pack(self, item: tuple[Any, ...]) -> np.ndarray:
        """Return each number of `item`, and the address, shape and strides of each array, as int64.

        The caller must keep both `item` and the result alive while compiled code uses them.
        """
        return np.array(self._describe(item), np.int64)

    def _describe(self, item: tuple[Any, ...]) -> list[int]:
        words = []
        for (field, _), value, like in zip(self.fields.values(), item, self._example, strict=True):
            if isinstance(field, types.Array):
                if not (
                    value.flags.carray and (value.dtype, value.ndim) == (like.dtype, like.ndim)
                ):
                    raise TypeError(
                        "the rate engine needs writable, C-contiguous arrays of its own dtypes"
                    )
                words += [value.ctypes.data, *value.shape, *value.strides]
            elif isinstance(field, PointerType):
                words += field._describe(value)
            elif isinstance(field, types.Record):
                words.append(value.base.ctypes.data)
            else:
                words.append(
                    np.float64(value).view(np.int64) if field == types.float64 else int(value)
                )
        return words

    def caster(self) -> Any:
        """Return a compiled function that turns the address of a packed tuple into a pointer."""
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
