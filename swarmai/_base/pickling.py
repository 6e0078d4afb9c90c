"""Sends users' functions to other processes."""

import io
import marshal
from types import CodeType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, item: Any) -> Any:
        """cloudpickle would drop the name of a function's file, which its errors need."""
        if isinstance(item, CodeType):
            return marshal.loads, (marshal.dumps(item),)
        return super().reducer_override(item)


def pickle_by_value(item: object) -> bytes:
    with io.BytesIO() as file:
        _Pickler(file).dump(item)
        return file.getvalue()
