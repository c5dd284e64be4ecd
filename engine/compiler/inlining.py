"""How one kernel calls another: the callee is typed and lowered once, then inlined.

numba's own way optimises and assembles each callee as well, which makes a first launch several
times slower. This module uses private parts of numba, so pyproject.toml bounds its version.
"""

import inspect
import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba.core import compiler, ir, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.imputils import impl_ret_borrowed
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonTypeInference
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import intrinsic, lower_builtin

from engine.compiler import instructions  # noqa: F401 (importing it tells numba)
from engine.compiler.elementary import IN_PLACE_OF
from engine.compiler.kernels import CHECKING_BOUNDS, Function
from engine.compiler.lowering import StructType, tag_access
from engine.compiler.structs import STRUCTS

_OPTIONS = {"error_model": "numpy", "boundscheck": CHECKING_BOUNDS}
_templates: dict[Function, Any] = {}


@register_pass(mutates_CFG=False, analysis_only=False)
class _OwnElementaryFunctions(FunctionPass):  # type: ignore[misc]
    """Calls `elementary.exp` where the source says `math.exp` or `np.exp`, and so on."""

    _name = "own_elementary_functions"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                access = statement.value
                if getattr(access, "op", "") == "getattr" and access.attr in IN_PLACE_OF:
                    owner = guard(get_definition, state.func_ir, access.value)
                    if isinstance(owner, ir.Global) and owner.value in (math, np):
                        statement.value = ir.Global(
                            access.attr, IN_PLACE_OF[access.attr], access.loc
                        )
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


def _as_unsigned(_typing: Any, index: Any) -> Any:
    def unsigned(kind: Any) -> Any:
        return types.uint64 if isinstance(kind, types.Integer) else kind

    several = isinstance(index, types.BaseTuple)
    result = types.Tuple([unsigned(kind) for kind in index]) if several else unsigned(index)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return impl_ret_borrowed(context, builder, result, values[0])  # it may be an array

    return result(result), emit


_UNSIGNED = intrinsic(_as_unsigned)


@register_pass(mutates_CFG=True, analysis_only=False)
class _IndexesFromTheStart(FunctionPass):  # type: ignore[misc]
    """Only a constant index may count from the end. Allowing it for all costs a tenth of a run."""

    _name = "indexes_from_the_start"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                access = statement.value if isinstance(statement, ir.Assign) else statement
                if isinstance(access, ir.SetItem) or getattr(access, "op", "") == "getitem":
                    place = statement.loc
                    cast, index = (block.scope.redefine("$index", place) for _ in range(2))
                    block.append(ir.Assign(ir.Global("unsigned", _UNSIGNED, place), cast, place))
                    call = ir.Expr.call(cast, [access.index], (), place)
                    block.append(ir.Assign(call, index, place))
                    access.index = index
                block.append(statement)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        typing = [step for step, _ in pipeline.passes].index(NopythonTypeInference)
        pipeline.passes[typing:typing] = [
            (step, step.name()) for step in (_IndexesFromTheStart, _OwnElementaryFunctions)
        ]
        pipeline.finalize()
        return [pipeline]


def _instructions(module: Any) -> Iterator[Any]:
    for function in module.functions:
        for block in function.blocks:
            yield from block.instructions


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for step in _instructions(module):
            if isinstance(step, llvm.LoadInstr | llvm.StoreInstr) and not step.metadata:
                tag_access(step, "arrays")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """The entry point is optimised as a whole."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def specialise(function: Function, parameters: tuple[Any, ...], returning: Any = None) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {**_OPTIONS, "nopython": True, "forceinline": True})
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _LinkOnlyLibrary(target.codegen(), function.__name__)
    result = compiler.compile_extra(
        typing, target, function, parameters, returning, flags, {}, library, _Pipeline
    )
    library.finalize()
    return result


def _widened(kind: Any) -> Any:
    """Every kind of whole number is passed as one type, so that a kernel is compiled once."""
    whole = isinstance(kind, types.Integer | types.IntEnumMember)
    return types.int64 if whole else types.unliteral(kind)


def declare(function: Function) -> None:
    """Make a kernel known to numba. It is compiled when another one first calls it."""
    if function in _templates:
        return
    python_signature = inspect.signature(function)
    defaults = [parameter.default for parameter in python_signature.parameters.values()]

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, _keywords: Any) -> Any:
            owner = getattr(self, "this", None)  # set when it is called as a method
            passed = [owner, *given] if owner else list(given)
            passed += map(self.context.resolve_value_type, defaults[len(passed) :])
            signature = specialise(function, tuple(map(_widened, passed))).signature
            signature = signature.replace(pysig=python_signature)
            return signature.as_method() if owner else signature

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = specialise(function, tuple(signature.args))
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, values)

    _templates[function] = Template
    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(emit)


@infer_getattr
class _StructMethods(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        method = getattr(STRUCTS[struct.name], name, None)
        return types.BoundFunction(_templates[method], struct) if method in _templates else None
