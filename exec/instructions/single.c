/* Single precision. The fields are IEEE's, and the meaning is not: an exponent field of 0 is zero, 255 is an
 * ordinary exponent, and every result is cut toward zero. */
#include "operation.h"
#include "uint128.h"

enum { FRACTION_BITS = 23, FRACTION_MASK = (1 << FRACTION_BITS) - 1, BIAS = 127, TOP_EXPONENT = 255 };
enum { ONE = BIAS << FRACTION_BITS, LARGEST = 0x7fffffff };
#define SIGN 0x80000000U

/* Each slot's flags, in its own word of the FPSCR. DIFFERENT: IEEE arithmetic might have given another
 * result. */
enum { FLAG_DIFFERENT = 1, FLAG_UNDERFLOW = 2, FLAG_OVERFLOW = 4 };
/* Slot 0's, in word 3; the other slots' follow to its right. */
enum { FLAG_DIVIDE_BY_ZERO = 0x800 };

/* 13 bits of base and 10 of step, by the top five bits of the fraction. CellGov read them from a PS3
 * (github.com/RoyalAce22/CellGov, tests/micro/spu_estimate_readout). */
static const uint32_t reciprocals[32] = {0x7ffbe0, 0x7f87a6, 0x70ef72, 0x708b40, 0x638b12, 0x633aea, 0x5792c4,
                                         0x574aa0, 0x4cca7e, 0x4c9262, 0x430a44, 0x42d62a, 0x3a2e12, 0x39fdfa,
                                         0x3215e4, 0x31f1d2, 0x2aa9be, 0x2a85ac, 0x23d59a, 0x23bd8e, 0x1d8576,
                                         0x1d8576, 0x17ad5a, 0x17ad5a, 0x124543, 0x124543, 0x0d392d, 0x0d392d,
                                         0x08851a, 0x08851a, 0x041d07, 0x041d07};
static const uint32_t roots_of_odd_exponent[32] = {
    0x7ffdf4, 0x7fd1de, 0x7859c8, 0x783dba, 0x71559c, 0x71559c, 0x6ae57c, 0x6ae57c,
    0x64f561, 0x64f561, 0x5f7149, 0x5f7149, 0x5a4d33, 0x5a4d33, 0x55811f, 0x55811f,
    0x51050f, 0x51050f, 0x4cc8fe, 0x4cc8fe, 0x48d0f0, 0x48d0f0, 0x4510e4, 0x4510e4,
    0x4180d7, 0x4180d7, 0x3e24cc, 0x3e24cc, 0x3af4c3, 0x3af4c3, 0x37e8ba, 0x37e8ba};
static const uint32_t roots_of_even_exponent[32] = {
    0x350160, 0x34e954, 0x2f993d, 0x2f993d, 0x2aa523, 0x2aa523, 0x26190d, 0x26190d,
    0x21e4f9, 0x21e4f9, 0x1e00e9, 0x1e00e9, 0x1a5cd9, 0x1a5cd9, 0x16f8cb, 0x16f8cb,
    0x13ccc0, 0x13ccc0, 0x10ccb3, 0x10ccb3, 0x0e00aa, 0x0e00aa, 0x0b58a1, 0x0b58a1,
    0x08d498, 0x08d498, 0x067491, 0x067491, 0x043089, 0x043089, 0x020c83, 0x020c83};

/* significand * 2^exponent, with a sign of SIGN or 0. */
typedef struct {
    uint64_t significand;
    int exponent;
    uint32_t sign;
} ExactSingle;

static int exponent_field(uint32_t x)
{
    return (int)(x >> FRACTION_BITS & TOP_EXPONENT);
}

static uint32_t operand_flags(uint32_t x)
{
    int field = exponent_field(x);
    return field == TOP_EXPONENT || (field == 0 && (x & FRACTION_MASK)) ? FLAG_DIFFERENT : 0;
}

static ExactSingle unpack(uint32_t x)
{
    int field = exponent_field(x);
    return (ExactSingle){field ? (x & FRACTION_MASK) | 1U << FRACTION_BITS : 0, field - BIAS - FRACTION_BITS,
                         x & SIGN};
}

static inline uint32_t pack(ExactSingle x, uint32_t *flags)
{
    if (!x.significand)
        return 0;
    int top = top_bit(x.significand), field = x.exponent + top + BIAS;
    if (field < 1) {
        *flags |= FLAG_UNDERFLOW | FLAG_DIFFERENT;
        return 0;
    }
    if (field > TOP_EXPONENT) {
        *flags |= FLAG_OVERFLOW | FLAG_DIFFERENT;
        return x.sign | LARGEST;
    }
    if (field == TOP_EXPONENT)
        *flags |= FLAG_DIFFERENT;
    uint32_t fraction = (uint32_t)(x.significand << (63 - top) >> (63 - FRACTION_BITS)) & FRACTION_MASK;
    return x.sign | (uint32_t)field << FRACTION_BITS | fraction;
}

static ExactSingle product(uint32_t a, uint32_t b)
{
    ExactSingle x = unpack(a), y = unpack(b);
    return (ExactSingle){x.significand * y.significand, x.exponent + y.exponent, x.sign ^ y.sign};
}

/* Scales a significand to a larger exponent. What falls off leaves a one in the lowest bit, because even the
 * smallest term counts: 1 - 2^-60 is the number just below 1. */
static int64_t aligned(ExactSingle x, int exponent)
{
    int count = MINIMUM(exponent - x.exponent, 63);
    uint64_t kept = x.significand >> count;
    int64_t magnitude = (int64_t)(kept | (kept << count != x.significand));
    return x.sign ? -magnitude : magnitude;
}

static ExactSingle widened(ExactSingle x, int bits)
{
    return (ExactSingle){x.significand << bits, x.exponent - bits, x.sign};
}

/* a * b + c, cut once. Both terms are moved up to end by bit 61, which leaves room for the carry and the
 * sign. */
static inline uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c, uint32_t *flags)
{
    *flags |= operand_flags(a) | operand_flags(b) | operand_flags(c);
    ExactSingle x = widened(product(a, b), 14), y = widened(unpack(c), 38);
    if (!x.significand || !y.significand)
        return pack(x.significand ? x : y, flags);
    int exponent = MAXIMUM(x.exponent, y.exponent);
    int64_t sum = aligned(x, exponent) + aligned(y, exponent);
    return pack((ExactSingle){(uint64_t)(sum < 0 ? -sum : sum), exponent, sum < 0 ? SIGN : 0}, flags);
}

/* Integers that are in the same order as the numbers. */
static int32_t magnitude_rank(uint32_t x)
{
    return exponent_field(x) ? (int32_t)(x & LARGEST) : 0;
}

static int32_t rank(uint32_t x)
{
    return x & SIGN ? -magnitude_rank(x) : magnitude_rank(x);
}

static uint32_t to_integer(uint32_t a, int scale, int64_t lowest, int64_t highest)
{
    ExactSingle x = unpack(a);
    int shift = x.exponent + scale;
    uint64_t magnitude =
        shift >= 0 ? x.significand << MINIMUM(shift, 32) : x.significand >> MINIMUM(-shift, 32);
    int64_t value = x.sign ? -(int64_t)magnitude : (int64_t)magnitude;
    return (uint32_t)MAXIMUM(lowest, MINIMUM(value, highest));
}

static uint32_t from_integer(int64_t value, int scale, uint32_t *flags)
{
    return pack((ExactSingle){(uint64_t)(value < 0 ? -value : value), -scale, value < 0 ? SIGN : 0}, flags);
}

static uint32_t reciprocal_estimate(uint32_t a)
{
    int field = exponent_field(a), result = field ? MAXIMUM(253 - field, 0) : TOP_EXPONENT;
    return (a & SIGN) | (uint32_t)result << FRACTION_BITS | reciprocals[a >> 18 & 31];
}

static uint32_t root_estimate(uint32_t a)
{
    int field = exponent_field(a), result = field ? 190 - (field + 1) / 2 : TOP_EXPONENT;
    const uint32_t *table = field % 2 ? roots_of_odd_exponent : roots_of_even_exponent;
    return (uint32_t)result << FRACTION_BITS | table[a >> 18 & 31];
}

/* Goes down the estimate's step by the 19 bits of `a` that its table did not see. */
static uint32_t interpolate(uint32_t a, uint32_t estimate, uint32_t *flags)
{
    *flags |= operand_flags(estimate);
    int field = exponent_field(estimate);
    uint64_t base = 0x2000 + (estimate >> 10 & 0x1fff), step = estimate & 0x3ff;
    uint64_t significand = field ? (base << 19) - step * (a & 0x7ffff) : 0;
    return pack((ExactSingle){significand, field - BIAS - 32, estimate & SIGN}, flags);
}

static inline uint32_t slot_result(OpcodeId id, uint32_t a, uint32_t b, uint32_t c, uint32_t *flags)
{
    /* clang-format off */
    switch (id) {
    case OP_FA:    return multiply_add(a, ONE, b, flags);
    case OP_FS:    return multiply_add(a, ONE, b ^ SIGN, flags);
    case OP_FM:    return multiply_add(a, b, 0, flags);
    case OP_FMA:   return multiply_add(a, b, c, flags);
    case OP_FMS:   return multiply_add(a, b, c ^ SIGN, flags);
    case OP_FNMS:  return multiply_add(a ^ SIGN, b, c, flags);

    case OP_FCEQ:  return rank(a) == rank(b) ? UINT32_MAX : 0;
    case OP_FCGT:  return rank(a) > rank(b) ? UINT32_MAX : 0;
    case OP_FCMEQ: return magnitude_rank(a) == magnitude_rank(b) ? UINT32_MAX : 0;
    case OP_FCMGT: return magnitude_rank(a) > magnitude_rank(b) ? UINT32_MAX : 0;

    case OP_CFLTS: return to_integer(a, (int32_t)b, INT32_MIN, INT32_MAX);
    case OP_CFLTU: return to_integer(a, (int32_t)b, 0, UINT32_MAX);
    case OP_CSFLT: return from_integer((int32_t)a, (int32_t)b, flags);
    case OP_CUFLT: return from_integer(a, (int32_t)b, flags);

    case OP_FREST:   return reciprocal_estimate(a);
    case OP_FRSQEST: return root_estimate(a);
    default:         return interpolate(a, b, flags);
    }
    /* clang-format on */
}

void perform_single(const Operation *operation)
{
    const Quadword a = *operation->a, b = *operation->b, c = *operation->c;
    uint32_t *fpscr = operation->fpscr->word;
    OpcodeId id = operation->id;
    Quadword result;
    for (size_t i = 0; i < 4; i++) {
        result.word[i] = slot_result(id, a.word[i], b.word[i], c.word[i], &fpscr[i]);
        if ((id == OP_FREST || id == OP_FRSQEST) && !exponent_field(a.word[i]))
            fpscr[3] |= (uint32_t)FLAG_DIVIDE_BY_ZERO >> i;
    }
    *operation->result = result;
}
