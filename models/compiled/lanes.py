"""Sixteen float32 numbers as one value in compiled code, with + − × / and a few functions.

LLVM maps them to whatever vector registers the processor has. Every lane is rounded the same way
on each, which its automatic vectoriser would not promise. `load` and `store` check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model

from amodal.models.compiled.kernels import helper

WIDTH = 16
# Whether one register holds all the lanes, on the processor that numba compiles for.
WIDE = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
intrinsic: Any = extending.intrinsic  # its stubs do not know that it drops the first parameter
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Lanes as they are; a number in every lane."""
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_vector(context, builder, *pair) for pair in pairs))

    return _LANES(*kinds), generate


def _call(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, values)

    return emit


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, a, b: _lanewise(emit, a, b))


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _define(operation: Any, emit: Callable[..., Any]) -> None:
    apply = _binary(emit)
    overload(operation, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None
    )


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)

lesser = _binary(_pick("<"))  # the second operand wherever the first is NaN
greater = _binary(_pick(">"))
spread = intrinsic(lambda typing, a: _lanewise(lambda builder, value: value, a))
fma = intrinsic(lambda typing, a, b, c: _lanewise(_call("fma"), a, b, c))  # a × b + c


@intrinsic
def if_above(typing: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where a > b, `no` in the others."""

    def emit(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return _lanewise(emit, a, b, yes, no)


@intrinsic
def any_above(typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        above = builder.fcmp_ordered(">", values[0], _vector(context, builder, values[1], b))
        return builder.icmp_unsigned("!=", builder.bitcast(above, mask), mask(0))

    mask = ir.IntType(WIDTH)
    return types.boolean(a, b), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    assert signature.args[0].dtype == types.float32 and signature.args[0].layout == "C"
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Sixteen elements of a contiguous float32 array, from this flat index on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_VECTOR)

    return _LANES(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, _LANES), generate


@helper
def zeros(size: int) -> np.ndarray:
    """A float32 array that starts on a cache line, where loads and stores are quickest."""
    room = np.empty(size + WIDTH, np.float32)
    for i in range(len(room)):
        room[i] = 0
    skip = -np.intp(room.ctypes.data) // 4 % WIDTH
    return room[skip : skip + size]
