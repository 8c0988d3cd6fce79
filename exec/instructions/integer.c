/* Integer arithmetic, logic, comparisons and shifts: the instructions that treat every lane alike. */
#include "operation.h"
#include "uint128.h"

/* Sets each lane of `rt` to a formula in a, b and c: that lane of each operand, unsigned. */
#define LANES(lane, Type, formula)                                                                           \
    for (size_t i = 0; i < COUNT_OF(rt.lane); i++) {                                                         \
        uint32_t a = ra.lane[i], b = rb.lane[i], c = rc.lane[i];                                             \
        (void)a, (void)b, (void)c;                                                                           \
        rt.lane[i] = (Type)(formula);                                                                        \
    }
#define WORDS(formula) LANES(word, uint32_t, formula)
#define HALVES(formula) LANES(half, uint16_t, formula)
#define BYTES(formula) LANES(byte, uint8_t, formula)

static uint32_t all_if(bool condition)
{
    return condition ? UINT32_MAX : 0;
}

static int32_t signed_low(uint32_t x)
{
    return (int16_t)x;
}

static int32_t signed_high(uint32_t x)
{
    return (int16_t)(x >> 16);
}

static uint32_t shift_left(uint32_t x, uint32_t count)
{
    return count < 32 ? x << count : 0;
}

static uint32_t shift_right(uint32_t x, uint32_t count)
{
    return count < 32 ? x >> count : 0;
}

static int32_t shift_right_signed(int32_t x, uint32_t count)
{
    return x >> MINIMUM(count, 31U);
}

static uint32_t rotate(uint32_t x, uint32_t count, uint32_t width)
{
    return x << (count % width) | x >> (-count % width);
}

static uint32_t sum_of_bytes(uint32_t x)
{
    return (x >> 24) + (x >> 16 & 0xff) + (x >> 8 & 0xff) + (x & 0xff);
}

void perform_integer(const Operation *operation)
{
    const Quadword ra = *operation->a, rb = *operation->b, rc = *operation->c;
    Quadword rt = {{0}};
    /* clang-format off */
    switch (operation->id) {
    case OP_IL: case OP_ILA: case OP_ILH:     WORDS(b) break;
    case OP_ILHU:                             WORDS(b << 16) break;
    case OP_IOHL:                             WORDS(c | b) break;

    case OP_A: case OP_AI:                    WORDS(a + b) break;
    case OP_AH: case OP_AHI:                  HALVES(a + b) break;
    case OP_SF: case OP_SFI:                  WORDS(b - a) break;
    case OP_SFH: case OP_SFHI:                HALVES(b - a) break;
    case OP_ADDX:                             WORDS(a + b + (c & 1)) break;
    case OP_SFX:                              WORDS(b - a - 1 + (c & 1)) break;
    case OP_CG:                               WORDS(((uint64_t)a + b) >> 32) break;
    case OP_CGX:                              WORDS(((uint64_t)a + b + (c & 1)) >> 32) break;
    case OP_BG:                               WORDS(b >= a) break;
    case OP_BGX:                              WORDS((uint64_t)b + (c & 1) > a) break;

    case OP_MPY: case OP_MPYI:                WORDS(signed_low(a) * signed_low(b)) break;
    case OP_MPYA:                             WORDS((uint32_t)(signed_low(a) * signed_low(b)) + c) break;
    case OP_MPYU: case OP_MPYUI:              WORDS((a & 0xffff) * (b & 0xffff)) break;
    case OP_MPYH:                             WORDS((a >> 16) * (b & 0xffff) << 16) break;
    case OP_MPYS:                             WORDS(signed_low(a) * signed_low(b) >> 16) break;
    case OP_MPYHH:                            WORDS(signed_high(a) * signed_high(b)) break;
    case OP_MPYHHA:                           WORDS((uint32_t)(signed_high(a) * signed_high(b)) + c) break;
    case OP_MPYHHU:                           WORDS((a >> 16) * (b >> 16)) break;
    case OP_MPYHHAU:                          WORDS((a >> 16) * (b >> 16) + c) break;

    case OP_CLZ:                              WORDS(a ? 31 - top_bit(a) : 32) break;
    case OP_CNTB:                             BYTES(__builtin_popcount(a)) break;
    case OP_AVGB:                             BYTES((a + b + 1) >> 1) break;
    case OP_ABSDB:                            BYTES(a > b ? a - b : b - a) break;
    case OP_SUMB:                             WORDS(sum_of_bytes(b) << 16 | sum_of_bytes(a)) break;
    case OP_XSBH:                             HALVES((a & 0xff) | (all_if(a & 0x80) << 8)) break;
    case OP_XSHW:                             WORDS(signed_low(a)) break;
    case OP_XSWD:                             WORDS(i % 2 ? a : all_if(ra.word[i | 1] >> 31)) break;

    case OP_AND: case OP_ANDI: case OP_ANDHI: case OP_ANDBI: WORDS(a & b) break;
    case OP_OR: case OP_ORI: case OP_ORHI: case OP_ORBI:     WORDS(a | b) break;
    case OP_XOR: case OP_XORI: case OP_XORHI: case OP_XORBI: WORDS(a ^ b) break;
    case OP_ANDC:                             WORDS(a & ~b) break;
    case OP_ORC:                              WORDS(a | ~b) break;
    case OP_NAND:                             WORDS(~(a & b)) break;
    case OP_NOR:                              WORDS(~(a | b)) break;
    case OP_EQV:                              WORDS(~(a ^ b)) break;
    case OP_SELB:                             WORDS((b & c) | (a & ~c)) break;

    case OP_CEQ: case OP_CEQI:                WORDS(all_if(a == b)) break;
    case OP_CEQH: case OP_CEQHI:              HALVES(all_if(a == b)) break;
    case OP_CEQB: case OP_CEQBI:              BYTES(all_if(a == b)) break;
    case OP_CGT: case OP_CGTI:                WORDS(all_if((int32_t)a > (int32_t)b)) break;
    case OP_CGTH: case OP_CGTHI:              HALVES(all_if((int16_t)a > (int16_t)b)) break;
    case OP_CGTB: case OP_CGTBI:              BYTES(all_if((int8_t)a > (int8_t)b)) break;
    case OP_CLGT: case OP_CLGTI:              WORDS(all_if(a > b)) break;
    case OP_CLGTH: case OP_CLGTHI:            HALVES(all_if(a > b)) break;
    case OP_CLGTB: case OP_CLGTBI:            BYTES(all_if(a > b)) break;

    case OP_SHL: case OP_SHLI:                WORDS(shift_left(a, b & 63)) break;
    case OP_SHLH: case OP_SHLHI:              HALVES(a << (b & 31)) break;
    case OP_ROT: case OP_ROTI:                WORDS(rotate(a, b, 32)) break;
    case OP_ROTH: case OP_ROTHI:              HALVES(rotate(a, b, 16)) break;
    case OP_ROTM: case OP_ROTMI:              WORDS(shift_right(a, -b & 63)) break;
    case OP_ROTHM: case OP_ROTHMI:            HALVES(a >> (-b & 31)) break;
    case OP_ROTMA: case OP_ROTMAI:            WORDS(shift_right_signed((int32_t)a, -b & 63)) break;
    case OP_ROTMAH: case OP_ROTMAHI:          HALVES(signed_low(a) >> (-b & 31)) break;

    default: /* mfspr: no special register exists, and each reads as 0. */
        break;
    }
    /* clang-format on */
    *operation->result = rt;
}
