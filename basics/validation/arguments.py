"""Checking a constructor's arguments against its annotations, with pydantic.

A limit is declared once, as in ``size: Annotated[int, Field(ge=2, le=1024)]``. Nothing is guessed:
"5" and True are not numbers, and 1 is not true. NumPy's scalars and arrays count as Python's.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, wraps
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from pydantic import ConfigDict, Strict, TypeAdapter, ValidationError

from .errors import explain

T = TypeVar("T")
Constructor = TypeVar("Constructor", bound=Callable[..., None])

Pair = Annotated[tuple[T, T], Strict(False)]
"""Two values, in a tuple or a list."""


def validated(constructor: Constructor) -> Constructor:
    """Make a constructor check its keyword-only arguments against their annotations."""
    parameters = inspect.signature(constructor).parameters.values()
    types = {each.name: each.annotation for each in parameters if each.kind is each.KEYWORD_ONLY}

    @wraps(constructor)
    def construct(self: object, *leading: Any, **arguments: Any) -> None:
        for name, value in arguments.items():
            if types.get(name, Any) is not Any:
                arguments[name] = check_value(name, types[name], value)
        constructor(self, *leading, **arguments)

    return cast(Constructor, construct)


def takes_settings_of(*classes: type) -> Callable[[Constructor], Constructor]:
    """Replace a constructor's ``**settings``, in its signature, by the arguments of `classes`.

    The constructor must pass those on, and its own are `validated`. Scenarios read their keys and
    defaults from the signature.
    """

    def spell_out(constructor: Constructor) -> Constructor:
        signature, constructor = inspect.signature(constructor), validated(constructor)
        *own, _ = signature.parameters.values()
        shared = [each for kind in classes for each in inspect.signature(kind).parameters.values()]
        parameters = [*own, *(each.replace(kind=each.KEYWORD_ONLY) for each in shared)]
        constructor.__signature__ = signature.replace(parameters=parameters)  # pyright: ignore[reportFunctionMemberAccess]
        constructor.__annotations__ = {
            each.name: each.annotation for each in parameters if each.annotation is not each.empty
        }
        return constructor

    return spell_out


def check_value(name: str, annotation: Any, value: Any) -> Any:
    """Return `value` in Python's own types, or raise `ValueError` if it does not fit `annotation`.

    A number keeps its type: the 30 given for a float stays an int, and prints as it was typed.
    """
    value, adapter = to_builtin(value), _adapter(annotation)
    try:
        adapter.validate_python(value)
    except ValidationError as error:
        message = _explain_range(error, value, adapter, name)
        raise ValueError(message or explain(error, value, adapter, name)) from None
    return value


def check_needs(needed: str, is_there: object, **settings: object) -> None:
    """Raise if any of these settings is true, unless what they need `is_there`."""
    for name, is_set in settings.items():
        if is_set and not is_there:
            raise ValueError(f"{name} has no effect without {needed}")


@lru_cache(maxsize=256)
def _adapter(annotation: Any) -> TypeAdapter:
    return TypeAdapter(annotation, config=ConfigDict(strict=True))


def to_builtin(value: Any) -> Any:
    """Turn NumPy's values into Python's, and any collection but a tuple or mapping into a list."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {key: to_builtin(each) for key, each in value.items()}
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        items = map(to_builtin, value)
        return tuple(items) if isinstance(value, tuple) else list(items)
    return value


def _explain_range(error: ValidationError, value: Any, adapter: TypeAdapter, name: str) -> str:
    """State a number's whole range, where pydantic would give one end. Return "" if it has none."""
    schema = adapter.json_schema()
    schema = schema.get("anyOf", [schema])[0]
    number = schema.get("prefixItems", [schema])[0]
    if not {"minimum", "maximum"} <= number.keys():
        return ""
    noun, form = ("whole number", ",") if number["type"] == "integer" else ("number", "g")
    wanted = f"a {noun}" if number is schema else f"a pair of {noun}s"
    span = f"from {number['minimum']:{form}} to {number['maximum']:{form}}"
    if isinstance(value, dict):  # A table of such numbers: name the entry that is wrong.
        for key in (step for each in error.errors() for step in each["loc"] if step in value):
            return f"`{key}` in {name} must be {wanted} {span}, not {value[key]!r:.80}"
    return f"{name} must be {wanted} {span}, not {value!r:.80}"
