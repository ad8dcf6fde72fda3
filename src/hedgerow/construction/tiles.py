"""The innermost loop: the costs from one query row to a tile of 64 rows.

For the set pair distance, each value is replaced by its 16-bit rank within its block of rows, and
alpha and beta become two rank intervals for each query value. Whether a rank lies in an interval
is one wrapping subtraction and one comparison, so a column of a tile takes six vector operations
on 16-bit lanes. Blocks are small, so ranks stay exact however many values a column has.

The loop is written in LLVM's generic vector types because the auto-vectoriser keeps the counters
in memory; LLVM lowers these types to SSE, AVX2, AVX-512 or NEON registers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 64
_CHUNK = 2**15  # Columns that the 16-bit counters take before they are added to the costs.
_I16, _I32, _I64 = ir.IntType(16), ir.IntType(32), ir.IntType(64)


@intrinsic
def tile_costs(
    _: Any, panels: Any, tile: Any, queries: Any, query: Any, weights: Any, costs: Any
) -> Any:
    """Fill `costs` with the costs from `queries[query]` to the rows of `panels[tile]`.

    `panels` has shape (tiles, columns, 64). With int16 ranks, `queries` has shape (rows, columns,
    4): the start and the width of the S interval, then of the not-P interval, each stored in both
    halves of an int32, which x86 can broadcast straight from memory. With float coordinates,
    `queries` has shape (rows, columns, 1).
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        panel, _, bounds, _, factors, out = _arrays(context, builder, signature, arguments)
        columns = builder.extract_value(panel.shape, 1)
        tile_start = builder.mul(arguments[1], builder.mul(columns, _I64(TILE)))
        query_size = builder.mul(columns, builder.extract_value(bounds.shape, 2))
        start = builder.gep(panel.data, [tile_start])
        values = builder.gep(bounds.data, [builder.mul(arguments[3], query_size)])
        if isinstance(panels.dtype, types.Float):
            _squared_distances(builder, start, values, columns, out.data)
        else:
            kind = context.get_value_type(costs.dtype)
            _set_pair_costs(builder, start, values, columns, factors.data, kind, out.data)

    return types.void(panels, types.int64, queries, types.int64, weights, costs), emit


def _set_pair_costs(
    builder: Any, panel: Any, bounds: Any, columns: Any, weights: Any, kind: Any, out: Any
) -> None:
    lanes, wide = ir.VectorType(_I16, TILE), ir.VectorType(kind, TILE)
    *factors, greatest = (_splat(builder, _item(builder, weights, _I64(at))) for at in range(3))
    cost = cgutils.alloca_once_value(builder, greatest)
    with cgutils.for_range_slice(builder, _I64(0), columns, _I64(_CHUNK)) as (first, _):
        last = builder.add(first, _I64(_CHUNK))
        last = builder.select(builder.icmp_signed("<", last, columns), last, columns)
        counters = [cgutils.alloca_once_value(builder, lanes(None)) for _ in factors]
        with cgutils.for_range(builder, last, start=first) as column:
            ranks = _load(builder, panel, builder.mul(column.index, _I64(TILE)), lanes)
            row = builder.gep(bounds, [builder.mul(column.index, _I64(4))])
            for interval, counter in enumerate(counters):
                start, width = (
                    builder.bitcast(
                        _splat(builder, _item(builder, row, _I64(at)), TILE // 2), lanes
                    )
                    for at in (2 * interval, 2 * interval + 1)
                )
                inside = builder.icmp_signed("<", builder.sub(ranks, start), width)
                count = builder.sub(builder.load(counter), builder.sext(inside, lanes))
                builder.store(count, counter)
        for factor, counter in zip(factors, counters, strict=True):
            saved = builder.mul(factor, builder.zext(builder.load(counter), wide))
            builder.store(builder.sub(builder.load(cost), saved), cost)
    builder.store(builder.load(cost), builder.bitcast(out, wide.as_pointer()), align=1)


def _squared_distances(builder: Any, panel: Any, query: Any, columns: Any, out: Any) -> None:
    half = TILE // 2  # What fits in AVX2's registers.
    lanes = ir.VectorType(ir.DoubleType(), half)
    for first in (0, half):
        total = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, columns) as column:
            at = builder.add(builder.mul(column.index, _I64(TILE)), _I64(first))
            value = _splat(builder, _item(builder, query, column.index), half)
            gap = builder.fsub(_load(builder, panel, at, lanes), value)
            builder.store(builder.fadd(builder.load(total), builder.fmul(gap, gap)), total)
        target = builder.bitcast(builder.gep(out, [_I64(first)]), lanes.as_pointer())
        builder.store(builder.load(total), target, align=1)


@intrinsic
def lanes_to_check(_: Any, costs: Any, limit: Any, limits: Any, first: Any, farthest: Any) -> Any:
    """A bit for each cost within `limit` or `limits[first + lane]`, or above `farthest`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found, _, others, _, _ = _arrays(context, builder, signature, arguments)
        lanes = ir.VectorType(context.get_value_type(costs.dtype), TILE)
        floats = isinstance(costs.dtype, types.Float)
        compare = builder.fcmp_ordered if floats else builder.icmp_signed
        cost = _load(builder, found.data, _I64(0), lanes)
        own, other = _splat(builder, arguments[1]), _load(builder, others.data, arguments[3], lanes)
        near = compare("<=", cost, builder.select(compare(">", own, other), own, other))
        far = compare(">", cost, _splat(builder, arguments[4]))
        return builder.bitcast(builder.or_(near, far), _I64)

    return types.uint64(costs, costs.dtype, limits, types.int64, costs.dtype), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit of a non-zero uint64."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), emit


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    arrays = [kind for kind in signature.args if isinstance(kind, types.Array)]
    if any(kind.layout != "C" for kind in arrays):
        raise TypeError("tile loops index raw memory, so they need C-contiguous arrays")
    return [
        context.make_array(kind)(context, builder, value) if kind in arrays else None
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _item(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.load(builder.gep(pointer, [index]))


def _load(builder: Any, pointer: Any, index: Any, lanes: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(pointer, [index]), lanes.as_pointer()), align=1)


def _splat(builder: Any, value: Any, count: int = TILE) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    one = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(one, empty, ir.VectorType(_I32, count)(None))
