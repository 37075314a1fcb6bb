"""Array types and the few array helpers that several layers need."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Scalar = TypeVar("_Scalar", bound=np.generic)
_Part = TypeVar("_Part")


def frozen(values: Any, dtype: type[_Scalar]) -> NDArray[_Scalar]:
    """A read-only copy."""
    array = np.array(values, dtype=dtype)
    array.flags.writeable = False
    return array


def normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def distinct_rows(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """The position of one example of each distinct row, and for every row which of them it equals."""
    packed = np.ascontiguousarray(rows)
    # Comparing rows as bytes is many times faster than np.unique(axis=0).
    keys = packed.view(np.dtype((np.void, packed.itemsize * packed.shape[1]))).ravel()
    _, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return examples, inverse


def chunks(length: int, size: int) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, length, size))


def map_chunks(work: Callable[[slice], _Part], length: int, size: int) -> list[_Part]:
    """Uses several cores, which NumPy's loops allow."""
    if length <= size:
        return [work(slice(0, length))]
    with one_blas_thread(), ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(work, chunks(length, size)))


def one_blas_thread() -> AbstractContextManager[Any]:
    """Our products are small. Extra BLAS threads only spin, and take cores from the chains."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the loaded libraries takes milliseconds
