"""Sums of products of rows, for kernels that cannot call BLAS on their small pieces."""

from dbmine.kernels.compiling import Floats, summing

TILE = 3


@summing
def tile_products(left: Floats, right: Floats, down: int, across: int, size: int) -> tuple[float, ...]:
    """Three rows times three rows, so that the sums stay in registers."""
    ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
    for row in range(size):
        a, b, c = left[down, row], left[down + 1, row], left[down + 2, row]
        x, y, z = right[across, row], right[across + 1, row], right[across + 2, row]
        ax, ay, az = ax + a * x, ay + a * y, az + a * z
        bx, by, bz = bx + b * x, by + b * y, bz + b * z
        cx, cy, cz = cx + c * x, cy + c * y, cz + c * z
    return ax, ay, az, bx, by, bz, cx, cy, cz
