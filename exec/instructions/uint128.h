/* Unsigned numbers of 128 bits, which C11 lacks. */
#ifndef EXEC_UINT128_H
#define EXEC_UINT128_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t high, low;
} Uint128;

/* The position of the highest one bit, in a number that is not 0. */
static inline int top_bit(uint64_t x)
{
    return 63 - __builtin_clzll(x);
}

static inline int uint128_top_bit(Uint128 x)
{
    return x.high ? 64 + top_bit(x.high) : top_bit(x.low);
}

static inline bool uint128_is_zero(Uint128 x)
{
    return !x.high && !x.low;
}

static inline bool uint128_less(Uint128 x, Uint128 y)
{
    return x.high != y.high ? x.high < y.high : x.low < y.low;
}

static inline Uint128 uint128_add(Uint128 x, Uint128 y)
{
    return (Uint128){x.high + y.high + (x.low + y.low < x.low), x.low + y.low};
}

static inline Uint128 uint128_subtract(Uint128 x, Uint128 y)
{
    return (Uint128){x.high - y.high - (x.low < y.low), x.low - y.low};
}

static inline Uint128 uint128_product(uint64_t x, uint64_t y)
{
    uint64_t x_high = x >> 32, x_low = (uint32_t)x, y_high = y >> 32, y_low = (uint32_t)y;
    uint64_t first = x_high * y_low, second = x_low * y_high;
    Uint128 middle = uint128_add((Uint128){first >> 32, first << 32}, (Uint128){second >> 32, second << 32});
    return uint128_add((Uint128){x_high * y_high, x_low * y_low}, middle);
}

/* Either shift takes any count. */
static inline Uint128 uint128_shift_left(Uint128 x, unsigned count)
{
    if (count >= 64)
        return (Uint128){count < 128 ? x.low << (count - 64) : 0, 0};
    return count ? (Uint128){x.high << count | x.low >> (64 - count), x.low << count} : x;
}

static inline Uint128 uint128_shift_right(Uint128 x, unsigned count)
{
    if (count >= 64)
        return (Uint128){0, count < 128 ? x.high >> (count - 64) : 0};
    return count ? (Uint128){x.high >> count, x.low >> count | x.high << (64 - count)} : x;
}

#endif
