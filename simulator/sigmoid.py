"""The sigmoid on vectors, for kernels."""

import math
from typing import Any

from numba.extending import overload

from .simd import clamp, fma, mantissa_to_exponent


def sigmoid(z: Any) -> Any:
    """Return g(z) to within 3e-7 in float32 and 1e-15 in float64, without a call or a denormal.

    Write e^-z as 2^n · e^-x, with n whole and |x| ≤ ln(2)/2. There, e^-x is very nearly
    (even - x·odd) / (even + x·odd) for two short polynomials, and the sigmoid's own division serves
    for that ratio too. Far below zero the denominator overflows, which gives exactly 0.
    """
    raise TypeError("sigmoid can only be called inside a kernel")


@overload(sigmoid, jit_options={"forceinline": True})
def _sigmoid(z: Any) -> Any:
    single = z.dtype.bitwidth == 32
    lowest = -88.0 if single else -709.0
    # Adding this rounds to a whole number, and leaves 2^n's exponent in the lowest bits.
    rounder = 1.5 * 2**23 + 127 if single else 1.5 * 2**52 + 1023
    ln2 = math.log(2)

    def implementation(z: Any) -> Any:
        z = clamp(z, lowest, 40.0)
        rounded = fma(z, -1 / ln2, rounder)
        x = fma(rounded - rounder, ln2, z)
        if single:  # the [2/2] Padé approximant, refitted for the least worst error
            even, odd = x * x + 12.0301886, 6.0150565
        else:  # the [5/5] Padé approximant
            square = x * x
            even = (30 * square + 3360) * square + 30240
            odd = (square + 420) * square + 15120
        plus, minus = fma(x, odd, even), fma(x, 0 - odd, even)
        return plus / fma(mantissa_to_exponent(rounded), minus, plus)

    return implementation
