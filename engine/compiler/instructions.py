"""What the compiler emits for the functions of `engine.compiler.words`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import lower_builtin

from engine.compiler import words
from engine.compiler.lowering import WORD, typed_as


def _either_type(_condition: Any, first: Any, second: Any) -> Any:
    common = types.int64 if isinstance(first, types.Integer) else first
    return common(types.boolean, common, common)


typed_as(words.either, _either_type)


@lower_builtin(words.either, types.boolean, types.Any, types.Any)
def _either(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    choice = builder.select(*values)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, signature.return_type, choice)


typed_as(words.copy_words, lambda target, source: types.none)


@lower_builtin(words.copy_words, types.Array, types.Array)
def _copy_words(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, values, strict=True)
    )
    with builder.if_else(builder.icmp_unsigned("==", target.nitems, WORD(1))) as (short, long):
        with short:
            builder.store(builder.load(source.data), target.data)
        with long:
            cgutils.raw_memmove(builder, target.data, source.data, target.nitems, 8)
    return context.get_dummy_value()


typed_as(
    words.add_where_set,
    lambda counts, word, amount: types.none(counts, types.int64, counts.dtype),
)


@lower_builtin(words.add_where_set, types.Array, types.int64, types.Integer)
def _add_where_set(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    counts = context.make_array(signature.args[0])(context, builder, values[0])
    lanes = ir.VectorType(values[2].type, 64)
    zeros = ir.Constant(lanes, None)
    firsts = ir.Constant(ir.VectorType(cgutils.int32_t, 64), [0] * 64)
    amounts = builder.shuffle_vector(
        builder.insert_element(zeros, values[2], WORD(0)), zeros, firsts
    )
    chosen = builder.bitcast(values[1], ir.VectorType(ir.IntType(1), 64))
    address = builder.bitcast(counts.data, lanes.as_pointer())
    total = builder.add(builder.load(address, align=1), builder.select(chosen, amounts, zeros))
    builder.store(total, address, align=1)
    return context.get_dummy_value()


typed_as(words.prefetch, lambda array, place: types.none(array, types.int64))


@lower_builtin(words.prefetch, types.Array, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
    flag = cgutils.int32_t
    prototype = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    hint = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
    builder.call(hint, [address, flag(0), flag(3), flag(1)])  # to read, into every level, as data
    return context.get_dummy_value()


def _instruction(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    word = types.boolean if function is words.rarely else types.int64
    arity = function.__code__.co_argcount
    typed_as(function, (lambda a: word(word)) if arity == 1 else (lambda a, b: word(word, word)))
    lower_builtin(function, *[word] * arity)(lambda _c, builder, _s, values: emit(builder, *values))


def _multiply_high(builder: Any, first: Any, second: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(first, wide), builder.zext(second, wide))
    return builder.trunc(builder.lshr(product, wide(64)), WORD)


def _expect_false(builder: Any, condition: Any) -> Any:
    bit = ir.IntType(1)
    expect = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1"
    )
    return builder.call(expect, [condition, bit(0)])


_instruction(words.popcount, lambda builder, word: builder.ctpop(word))
_instruction(words.trailing_zeros, lambda builder, word: builder.cttz(word, cgutils.false_bit))
_instruction(words.reverse_bits, lambda builder, word: builder.bitreverse(word))
_instruction(words.shift_right, lambda builder, word, places: builder.lshr(word, places))
_instruction(words.wrapping_add, lambda builder, first, second: builder.add(first, second))
_instruction(words.multiply_high, _multiply_high)
_instruction(words.rarely, _expect_false)


def _reinterpretation(function: Callable[..., Any], given: Any, result: Any) -> None:
    typed_as(function, lambda value: result(given))
    lower_builtin(function, given)(
        lambda context, builder, _s, values: builder.bitcast(
            *values, context.get_value_type(result)
        )
    )


_reinterpretation(words.bits_of, types.float64, types.int64)
_reinterpretation(words.float_of, types.int64, types.float64)
