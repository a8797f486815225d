"""The sigmoid on vectors, for kernels: within 3e-7 in float32, and 1e-15 in float64."""

import math
from typing import Any

from ...base.jit import inline
from .simd import clamp, fma, lanes, mantissa_to_exponent

TO_POWER = -1 / math.log(2)  # e^-z = 2^(z · TO_POWER)
SAFE_POWER = 120  # within ± this, `of_power` needs no clamp

_PADE = tuple(c * (-TO_POWER) ** (5 - k) for k, c in enumerate([30240, 15120, 3360, 420, 30]))


@inline
def of_power(power: Any) -> Any:
    """Return 1 / (1 + 2^power), which is g(z) for power = z · TO_POWER.

    Split the power into a whole n and an x within ±1/2. 2^x is very nearly
    (even + x·odd) / (even - x·odd) for two short polynomials, and the sigmoid's own division
    serves for that ratio too.
    """
    single = lanes(power, 8) == 2
    # Adding this rounds to a whole number, and leaves 2^n's exponent in the lowest bits.
    rounder = 1.5 * 2**23 + 127 if single else 1.5 * 2**52 + 1023
    rounded = power + rounder
    x = power - (rounded - rounder)
    if single:  # the [2/2] Padé approximant, refitted for the least worst error
        # With the square completed, one operation moves from the multipliers to the adders.
        below = fma(x - 4.338946, x - 4.338946, 6.2128098)
        above = fma(x, 4 * 4.338946, below)
    else:  # the [5/5] Padé approximant
        square = x * x
        even = (_PADE[4] * square + _PADE[2]) * square + _PADE[0]
        odd = (square + _PADE[3]) * square + _PADE[1]
        above, below = even + x * odd, even - x * odd
    return below / fma(mantissa_to_exponent(rounded), above, below)


@inline
def of_any_power(power: Any) -> Any:
    """Likewise for any power. At the top the denominator overflows, giving 0 and no denormal."""
    return of_power(clamp(power, -60.0, 127.0 if lanes(power, 8) == 2 else 1023.0))
