/* Constant folding. */
#include "fold.h"

static Folded known(uint32_t word)
{
    return (Folded){true, word};
}

static uint32_t shift_right(uint32_t value, uint32_t bits, bool is_signed)
{
    uint32_t fill = is_signed && value >> 31 ? UINT32_MAX : 0;
    return bits > 31 ? fill : ((value ^ fill) >> bits) ^ fill;
}

Folded fold(OpcodeId id, uint32_t a, uint32_t b)
{
    switch (id) {
    case OP_AND:
    case OP_ANDI:
        return known(a & b);
    case OP_ANDC:
        return known(a & ~b);
    case OP_OR:
    case OP_ORI:
        return known(a | b);
    case OP_NOR:
        return known(~(a | b));
    case OP_XOR:
    case OP_XORI:
        return known(a ^ b);
    case OP_SHL:
        return known(b & 32 ? 0 : a << (b & 31));
    case OP_ROTM:
    case OP_ROTMI:
        return known(shift_right(a, -b & 63, false));
    case OP_ROTQMBII:
        return known(a >> (-b & 7));
    case OP_ROTMA:
    case OP_ROTMAI:
        return known(shift_right(a, -b & 63, true));
    case OP_CEQ:
    case OP_CEQI:
        return known(a == b ? UINT32_MAX : 0);
    case OP_CGT:
    case OP_CGTI:
        return known((int32_t)a > (int32_t)b ? UINT32_MAX : 0);
    case OP_CLGT:
    case OP_CLGTI:
        return known(a > b ? UINT32_MAX : 0);
    case OP_CLZ:
        return known(a ? (uint32_t)__builtin_clz(a) : 32);
    case OP_XSHW:
        return known((uint32_t)(int16_t)a);
    case OP_MPY:
    case OP_MPYI:
        return known((uint32_t)((int16_t)a * (int16_t)b));
    case OP_MPYU:
    case OP_MPYUI:
        return known((a & 0xffff) * (b & 0xffff));
    case OP_MPYH:
        return known((a >> 16) * b << 16);
    case OP_MPYHHU:
        return known((a >> 16) * (b >> 16));
    default:
        return (Folded){0};
    }
}
