"""The sigmoid on vectors: within 3e-7 in float32, and 1e-15 in float64. The proof relies on it."""

import math

from .values import Value, bits_of, call, cast, clamp, floats_of, fma, minimum

TO_POWER = -1 / math.log(2)  # e^-z = 2^(z · TO_POWER)
SAFE_POWER = 120  # within ± this, a power needs no clamp

_PADE = tuple(c * (-TO_POWER) ** (5 - k) for k, c in enumerate([30240, 15120, 3360, 420, 30]))


def of_power(power: Value) -> Value:
    """Return 1 / (1 + 2^power), which is g(z) for power = z · TO_POWER.

    Split the power into a whole n and an x within ±1/2. 2^x is very nearly
    (even + x·odd) / (even - x·odd) for two short polynomials, and the sigmoid's own division
    serves for that ratio too.
    """
    digits = 23 if power.bits == 32 else 52
    # Adding this rounds to a whole number, and leaves 2^n's exponent in the lowest bits.
    rounder = 1.5 * 2**digits + top_power(power)
    rounded = power + rounder
    x = power - (rounded - rounder)
    if power.bits == 32:  # the [2/2] Padé approximant, refitted for the least worst error
        # With the square completed, one operation moves from the multipliers to the adders.
        below = fma(shifted := x - 4.338946, shifted, 6.2128098)
        above = fma(x, 4 * 4.338946, below)
    else:  # the [5/5] Padé approximant
        square = x * x
        even = fma(fma(square, _PADE[4], _PADE[2]), square, _PADE[0])
        odd = fma(square + _PADE[3], square, _PADE[1])
        above, below = fma(x, odd, even), fma(-x, odd, even)
    return below / fma(floats_of(bits_of(rounded) << digits), above, below)


def top_power(like: Value) -> int:
    """At this power the denominator overflows, giving 0 and no denormal."""
    return 127 if like.bits == 32 else 1023


def clamped(power: Value) -> Value:
    """Bring any power within what `of_power` takes. NaN goes to one end."""
    ends = -60, top_power(power)
    if power.bits == 64:
        return clamp(power, *ends)
    low, high = (bits_of(cast(end, power.element, power.lanes)) for end in ends)
    return floats_of(call("umin", minimum(bits_of(power), high), low))  # more units compare these
