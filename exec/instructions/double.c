/* Double precision: IEEE 754 in two lanes, each with its own rounding mode and flags in the FPSCR.
 * On cell a denormal operand is a zero, and every NaN result is the same one. celledp has neither departure.
 */
#include "operation.h"
#include "uint128.h"

enum {
    FLAG_DENORMAL = 0x100,
    FLAG_NAN = 0x200,
    FLAG_INVALID = 0x400,
    FLAG_INEXACT = 0x800,
    FLAG_UNDERFLOW = 0x1000,
    FLAG_OVERFLOW = 0x2000,
};
#define SIGN (UINT64_C(1) << 63)
#define ONE UINT64_C(0x3ff0000000000000)

typedef enum { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_UP, ROUND_DOWN } RoundingMode;

typedef struct {
    March march;
    RoundingMode rounding;
    uint32_t flags;
} DoubleLane;

typedef struct {
    int fraction_bits, exponent_bits;
} IeeeFormat;

static const IeeeFormat binary32 = {23, 8}, binary64 = {52, 11};

typedef enum { CLASS_FINITE, CLASS_INFINITE, CLASS_NAN } IeeeClass;

/* If finite, significand * 2^exponent. A NaN keeps its payload at the top of significand.high. */
typedef struct {
    IeeeClass kind;
    bool is_negative;
    int exponent;
    Uint128 significand;
} IeeeNumber;

static int top_field(IeeeFormat format)
{
    return (1 << format.exponent_bits) - 1;
}

/* The exponent of the lowest bit of a denormal. */
static int least_exponent(IeeeFormat format)
{
    return 1 - top_field(format) / 2 - format.fraction_bits;
}

static uint64_t infinity(IeeeFormat format)
{
    return (uint64_t)top_field(format) << format.fraction_bits;
}

static bool is_zero(IeeeNumber x)
{
    return x.kind == CLASS_FINITE && uint128_is_zero(x.significand);
}

static IeeeNumber unpack(uint64_t bits, IeeeFormat format, DoubleLane *lane)
{
    uint64_t unit = UINT64_C(1) << format.fraction_bits, fraction = bits % unit;
    int field = (int)(bits >> format.fraction_bits) & top_field(format);
    bool is_negative = bits >> (format.fraction_bits + format.exponent_bits);
    if (field == top_field(format) && !fraction)
        return (IeeeNumber){.kind = CLASS_INFINITE, .is_negative = is_negative};
    if (field == top_field(format)) {
        bool is_signalling = fraction < unit / 2;
        lane->flags |= FLAG_NAN | (is_signalling ? FLAG_INVALID : 0);
        return (IeeeNumber){CLASS_NAN, is_negative, 0, {fraction << (64 - format.fraction_bits), 0}};
    }
    if (field)
        return (IeeeNumber){
            CLASS_FINITE, is_negative, least_exponent(format) + field - 1, {0, unit | fraction}};
    if (fraction && lane->march == MARCH_CELL) {
        lane->flags |= FLAG_DENORMAL;
        fraction = 0;
    }
    return (IeeeNumber){CLASS_FINITE, is_negative, least_exponent(format), {0, fraction}};
}

/* The significand for another exponent. What falls off leaves a one in the lowest bit. */
static Uint128 scaled(IeeeNumber x, int exponent)
{
    if (exponent <= x.exponent)
        return uint128_shift_left(x.significand, (unsigned)(x.exponent - exponent));
    unsigned count = (unsigned)(exponent - x.exponent);
    Uint128 kept = uint128_shift_right(x.significand, count);
    kept.low |= uint128_less(uint128_shift_left(kept, count), x.significand);
    return kept;
}

static int top_exponent(IeeeNumber x)
{
    return x.exponent + uint128_top_bit(x.significand);
}

/* The exponent and fraction fields of a finite number that is not zero. */
static uint64_t round_magnitude(IeeeNumber x, IeeeFormat format, DoubleLane *lane)
{
    int exponent = top_exponent(x) - format.fraction_bits;
    bool is_tiny = exponent < least_exponent(format);
    exponent = MAXIMUM(exponent, least_exponent(format));

    /* Two more bits tell what is cut off: 0 nothing, 1 under a half, 2 a half, 3 more. */
    uint64_t extended = scaled(x, exponent - 2).low, kept = extended >> 2, rest = extended & 3;
    bool is_outward = lane->rounding == (x.is_negative ? ROUND_DOWN : ROUND_UP);
    if (lane->rounding == ROUND_NEAREST ? rest == 3 || (rest == 2 && kept % 2) : rest && is_outward)
        kept++;
    if (rest)
        lane->flags |= FLAG_INEXACT | (is_tiny ? FLAG_UNDERFLOW : 0);

    /* The leading one, and a carry from rounding, add to the exponent field. */
    int field = MINIMUM(exponent - least_exponent(format), top_field(format));
    uint64_t bits = ((uint64_t)field << format.fraction_bits) + kept;
    if (bits < infinity(format))
        return bits;
    lane->flags |= FLAG_OVERFLOW | FLAG_INEXACT;
    return lane->rounding == ROUND_NEAREST || is_outward ? infinity(format) : infinity(format) - 1;
}

static uint64_t pack(IeeeNumber x, IeeeFormat format, DoubleLane *lane)
{
    uint64_t sign = x.is_negative ? UINT64_C(1) << (format.fraction_bits + format.exponent_bits) : 0;
    uint64_t quiet_nan = infinity(format) | UINT64_C(1) << (format.fraction_bits - 1);
    if (x.kind == CLASS_NAN)
        return lane->march == MARCH_CELL
                   ? quiet_nan
                   : sign | quiet_nan | x.significand.high >> (64 - format.fraction_bits);
    if (x.kind == CLASS_INFINITE)
        return sign | infinity(format);
    return is_zero(x) ? sign : sign | round_magnitude(x, format, lane);
}

static IeeeNumber invalid(DoubleLane *lane)
{
    lane->flags |= FLAG_INVALID;
    return (IeeeNumber){.kind = CLASS_NAN};
}

static IeeeNumber product(uint64_t a, uint64_t b, DoubleLane *lane)
{
    IeeeNumber x = unpack(a, binary64, lane), y = unpack(b, binary64, lane);
    bool is_negative = x.is_negative != y.is_negative;
    if (x.kind == CLASS_NAN || y.kind == CLASS_NAN)
        return x.kind == CLASS_NAN ? x : y;
    if (x.kind == CLASS_INFINITE || y.kind == CLASS_INFINITE)
        return is_zero(x) || is_zero(y) ? invalid(lane)
                                        : (IeeeNumber){.kind = CLASS_INFINITE, .is_negative = is_negative};
    return (IeeeNumber){CLASS_FINITE, is_negative, x.exponent + y.exponent,
                        uint128_product(x.significand.low, y.significand.low)};
}

static IeeeNumber sum(IeeeNumber x, IeeeNumber y, DoubleLane *lane)
{
    bool signs_differ = x.is_negative != y.is_negative;
    IeeeNumber cancelled = {.kind = CLASS_FINITE, .is_negative = lane->rounding == ROUND_DOWN};
    if (x.kind == CLASS_INFINITE && y.kind == CLASS_INFINITE && signs_differ)
        return invalid(lane);
    if (x.kind != CLASS_FINITE || y.kind != CLASS_FINITE)
        return x.kind >= y.kind ? x : y;
    if (is_zero(x) && is_zero(y) && signs_differ)
        return cancelled;
    if (is_zero(x) || is_zero(y))
        return is_zero(x) ? y : x;

    /* The larger term's top bit goes to bit 125, which leaves room for the carry. */
    int exponent = MAXIMUM(top_exponent(x), top_exponent(y)) - 125;
    Uint128 p = scaled(x, exponent), q = scaled(y, exponent);
    if (!signs_differ)
        return (IeeeNumber){CLASS_FINITE, x.is_negative, exponent, uint128_add(p, q)};
    if (uint128_less(p, q))
        return (IeeeNumber){CLASS_FINITE, y.is_negative, exponent, uint128_subtract(q, p)};
    if (uint128_less(q, p))
        return (IeeeNumber){CLASS_FINITE, x.is_negative, exponent, uint128_subtract(p, q)};
    return cancelled;
}

static bool is_nan(uint64_t x)
{
    return (x & ~SIGN) > infinity(binary64);
}

static uint64_t negated(uint64_t x)
{
    return is_nan(x) ? x : x ^ SIGN;
}

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c, DoubleLane *lane)
{
    IeeeNumber addend = unpack(c, binary64, lane);
    return pack(sum(product(a, b, lane), addend, lane), binary64, lane);
}

/* An integer that is in the same order as the number. */
static int64_t rank(uint64_t x)
{
    return x & SIGN ? -(int64_t)(x & ~SIGN) : (int64_t)x;
}

static uint64_t equal(uint64_t a, uint64_t b)
{
    return !is_nan(a) && !is_nan(b) && rank(a) == rank(b) ? UINT64_MAX : 0;
}

static uint64_t greater(uint64_t a, uint64_t b)
{
    return !is_nan(a) && !is_nan(b) && rank(a) > rank(b) ? UINT64_MAX : 0;
}

/* The bit that stands for a number's class in dftsv's immediate. The negative class is one to the right. */
static uint64_t class_bit(uint64_t x)
{
    uint64_t magnitude = x & ~SIGN;
    unsigned is_negative = (unsigned)(x >> 63);
    if (is_nan(x))
        return 0x40;
    if (magnitude == infinity(binary64))
        return 0x20U >> is_negative;
    if (magnitude == 0)
        return 8U >> is_negative;
    return magnitude >> binary64.fraction_bits ? 0 : 2U >> is_negative;
}

static uint64_t lane_result(OpcodeId id, uint64_t a, uint64_t b, uint64_t t, DoubleLane *lane)
{
    /* clang-format off */
    switch (id) {
    case OP_DFA:    return multiply_add(a, ONE, b, lane);
    case OP_DFS:    return multiply_add(a, ONE, negated(b), lane);
    case OP_DFM:    return pack(product(a, b, lane), binary64, lane);
    case OP_DFMA:   return multiply_add(a, b, t, lane);
    case OP_DFMS:   return multiply_add(a, b, negated(t), lane);
    case OP_DFNMA:  return negated(multiply_add(a, b, t, lane));
    case OP_DFNMS:  return negated(multiply_add(a, b, negated(t), lane));
    case OP_FESD:   return pack(unpack(a >> 32, binary32, lane), binary64, lane);
    case OP_FRDS:   return pack(unpack(a, binary64, lane), binary32, lane) << 32;

    case OP_DFCEQ:  return equal(a, b);
    case OP_DFCGT:  return greater(a, b);
    case OP_DFCMEQ: return equal(a & ~SIGN, b & ~SIGN);
    case OP_DFCMGT: return greater(a & ~SIGN, b & ~SIGN);
    default:        return class_bit(a) & b ? UINT64_MAX : 0; /* dftsv */
    }
    /* clang-format on */
}

void perform_double(const Operation *operation)
{
    static const Quadword writable = {{0x0f07, 0x3f07, 0x3f07, 0x0f07}};
    uint32_t *fpscr = operation->fpscr->word;
    if (operation->id == OP_FSCRWR) {
        for (size_t i = 0; i < 4; i++)
            fpscr[i] = operation->a->word[i] & writable.word[i];
        return;
    }
    if (operation->id == OP_FSCRRD) {
        *operation->result = *operation->fpscr;
        return;
    }
    uint64_t results[2];
    for (size_t i = 0; i < 2; i++) {
        DoubleLane lane = {operation->march, (RoundingMode)(fpscr[0] >> (10 - 2 * i) & 3), 0};
        results[i] =
            lane_result(operation->id, quadword_doubleword(operation->a, i),
                        quadword_doubleword(operation->b, i), quadword_doubleword(operation->c, i), &lane);
        fpscr[1 + i] |= lane.flags;
    }
    *operation->result = quadword_of_doublewords(results[0], results[1]);
}
