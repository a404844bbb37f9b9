"""Plain values as JSON, which is all that crosses between the judge and a student's process."""

from collections.abc import Callable
from typing import Any

import numpy as np

COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
DTYPES = {"b": bool, "i": int, "u": int, "f": float}


def pack(value: Any, refer: Callable[[Any], int]) -> Any:
    """Anything that is not plain stays where it is, and crosses as the number `refer` gives it."""
    kind = type(value)
    if issubclass(kind, np.generic) and value.dtype.kind in "biufU":
        return ["scalar", value.item()]
    if value is None or kind in (bool, int, float, str):
        return value
    if issubclass(kind, np.ndarray) and (array := np.asarray(value)).dtype.kind in DTYPES:
        return ["array", [array.dtype.kind, array.shape, array.ravel().tolist()]]
    if issubclass(kind, dict):
        return ["dict", [pack(item, refer) for item in value.items()]]
    for name, collection in COLLECTIONS.items():
        if issubclass(kind, collection):
            return [name, [pack(item, refer) for item in value]]
    return ["object", refer(value)]


def unpack(packed: Any, find: Callable[[int], Any], writeable: bool) -> Any:
    if packed is None or isinstance(packed, bool | int | float | str):
        return packed
    name, content = packed
    if name == "object":
        return find(int(content))
    if name == "scalar" and isinstance(content, bool | int | float | str):
        return np.array(content)[()]
    if name == "array":
        kind, shape, items = content
        array: np.ndarray = np.array(items, dtype=DTYPES[kind]).reshape(shape)
        if max(array.shape, default=0) > max(array.size, 1000):
            raise ValueError("an empty array with a huge shape")
        array.flags.writeable = writeable
        return array
    items = [unpack(item, find, writeable) for item in content]
    return dict(items) if name == "dict" else COLLECTIONS[name](items)
