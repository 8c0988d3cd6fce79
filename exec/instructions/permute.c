/* The instructions that move bits between lanes: shuffles, masks, and shifts of the whole register. */
#include "operation.h"
#include "uint128.h"

static Uint128 as_number(const Quadword *x)
{
    return (Uint128){quadword_doubleword(x, 0), quadword_doubleword(x, 1)};
}

static Quadword shift_left(const Quadword *x, uint32_t bits)
{
    Uint128 moved = uint128_shift_left(as_number(x), bits);
    return quadword_of_doublewords(moved.high, moved.low);
}

static Quadword shift_right(const Quadword *x, uint32_t bits)
{
    Uint128 moved = uint128_shift_right(as_number(x), bits);
    return quadword_of_doublewords(moved.high, moved.low);
}

static Quadword rotate(const Quadword *x, uint32_t bits)
{
    Uint128 left = uint128_shift_left(as_number(x), bits),
            right = uint128_shift_right(as_number(x), 128 - bits);
    return quadword_of_doublewords(left.high | right.high, left.low | right.low);
}

static Quadword shuffle(const Quadword *a, const Quadword *b, const Quadword *pattern)
{
    /* By a pattern byte's top three bits: 10x gives 0x00, 110 gives 0xff, and 111 gives 0x80. */
    static const uint8_t constants[8] = {[6] = 0xff, [7] = 0x80};
    uint8_t source[2 * QUADWORD_BYTES];
    quadword_store(source, *a);
    quadword_store(source + QUADWORD_BYTES, *b);
    Quadword result;
    for (size_t i = 0; i < QUADWORD_BYTES; i++) {
        uint8_t choice = pattern->byte[i];
        result.byte[i] = choice < 0x80 ? source[choice & 31] : constants[choice >> 5];
    }
    return result;
}

/* The shuffle pattern that puts a scalar of `size` bytes at an address's place in a quadword. */
static Quadword insertion_pattern(uint32_t address, uint32_t size)
{
    Quadword pattern = {{0x10111213, 0x14151617, 0x18191a1b, 0x1c1d1e1f}};
    uint32_t offset = address & (QUADWORD_BYTES - size), *word = &pattern.word[offset / 4];
    if (size == 8) {
        word[0] = 0x00010203;
        word[1] = 0x04050607;
        return pattern;
    }
    uint32_t scalar = UINT32_MAX >> (32 - 8 * size), shift = 8 * (4 - size - offset % 4);
    *word = (*word & ~(scalar << shift)) | (0x00010203 & scalar) << shift;
    return pattern;
}

/* One bit of `bits` for each lane of that width, the last lane's lowest. */
static Quadword expand_mask(uint32_t bits, uint32_t width)
{
    Quadword mask = {{0}};
    for (size_t i = 4; i-- > 0;)
        for (uint32_t shift = 0; shift < 32; shift += width, bits >>= 1)
            mask.word[i] |= (bits & 1) * (UINT32_MAX >> (32 - width)) << shift;
    return mask;
}

static Quadword gather_bits(const Quadword *x, uint32_t width)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < 4; i++)
        for (uint32_t end = 32; end > 0; end -= width)
            bits = bits << 1 | (x->word[i] >> (end - width) & 1);
    return (Quadword){{bits}};
}

static Quadword permute(const Operation *operation)
{
    const Quadword *a = operation->a;
    uint32_t n = operation->b->word[0];
    /* clang-format off */
    switch (operation->id) {
    case OP_SHUFB:                     return shuffle(a, operation->b, operation->c);
    case OP_CBD: case OP_CBX:          return insertion_pattern(a->word[0] + n, 1);
    case OP_CHD: case OP_CHX:          return insertion_pattern(a->word[0] + n, 2);
    case OP_CWD: case OP_CWX:          return insertion_pattern(a->word[0] + n, 4);
    case OP_CDD: case OP_CDX:          return insertion_pattern(a->word[0] + n, 8);

    case OP_FSM:                       return expand_mask(a->word[0], 32);
    case OP_FSMH:                      return expand_mask(a->word[0], 16);
    case OP_FSMB:                      return expand_mask(a->word[0], 8);
    case OP_FSMBI:                     return expand_mask(n, 8);
    case OP_GB:                        return gather_bits(a, 32);
    case OP_GBH:                       return gather_bits(a, 16);
    case OP_GBB:                       return gather_bits(a, 8);

    case OP_SHLQBI: case OP_SHLQBII:   return shift_left(a, n & 7);
    case OP_SHLQBY: case OP_SHLQBYI:   return shift_left(a, 8 * (n & 31));
    case OP_SHLQBYBI:                  return shift_left(a, 8 * (n >> 3 & 31));
    case OP_ROTQBI: case OP_ROTQBII:   return rotate(a, n & 7);
    case OP_ROTQBY: case OP_ROTQBYI:   return rotate(a, 8 * (n & 15));
    case OP_ROTQBYBI:                  return rotate(a, 8 * (n >> 3 & 15));
    case OP_ROTQMBI: case OP_ROTQMBII: return shift_right(a, -n & 7);
    case OP_ROTQMBY: case OP_ROTQMBYI: return shift_right(a, 8 * (-n & 31));
    case OP_ROTQMBYBI:                 return shift_right(a, 8 * (-(n >> 3) & 31));

    default: /* orx */
        return (Quadword){{a->word[0] | a->word[1] | a->word[2] | a->word[3]}};
    }
    /* clang-format on */
}

void perform_permute(const Operation *operation)
{
    *operation->result = permute(operation);
}
