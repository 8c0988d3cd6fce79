/* Where each bit of a result comes from one bit of an operand, running the instruction again with those bits
 * flipped shows where they go. Otherwise they spread over their element. */
#include "trails.h"

#include <string.h>

#include "alloc.h"

static const Quadword NO_BITS = {{0}};

static bool has_bits(Quadword bits)
{
    return bits.word[0] | bits.word[1] | bits.word[2] | bits.word[3];
}

static Quadword flipped(Quadword value, Quadword bits)
{
    for (size_t i = 0; i < COUNT_OF(value.word); i++)
        value.word[i] ^= bits.word[i];
    return value;
}

static Quadword bits_in(const Trails *trails, unsigned trail, unsigned number)
{
    return trails->holders[number] & trail_set_of(trail) ? trails->items[trail].bits[number] : NO_BITS;
}

void trails_mark(Trails *trails, unsigned trail, unsigned number, Quadword bits)
{
    trails->items[trail].register_count -= (trails->holders[number] & trail_set_of(trail)) != 0;
    trails->holders[number] &= ~trail_set_of(trail);
    if (!has_bits(bits))
        return;
    trails->items[trail].register_count++;
    trails->items[trail].bits[number] = bits;
    trails->holders[number] |= trail_set_of(trail);
}

void trails_erase(Trails *trails, unsigned trail)
{
    for (unsigned number = 0; trails->items[trail].register_count; number++)
        trails_mark(trails, trail, number, NO_BITS);
}

/* Computing */

static Quadword result_with(const Operation *operation, const Quadword operands[3])
{
    Quadword result, fpscr = *operation->fpscr;
    Operation trial = *operation;
    trial.a = &operands[0];
    trial.b = &operands[1];
    trial.c = &operands[2];
    trial.result = &result;
    trial.fpscr = &fpscr;
    trial.perform(&trial);
    return result;
}

static Quadword flip_operands(const Trails *trails, unsigned trail, const Instruction *instruction,
                              const Operation *operation)
{
    const Quadword *sources[] = {operation->a, operation->b, operation->c};
    Quadword real[3], other[3];
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        real[i] = other[i] = *sources[i];
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            if (sources[i] == trails->registers + instruction->reads[k])
                other[i] = flipped(real[i], bits_in(trails, trail, instruction->reads[k]));
    }
    return flipped(result_with(operation, real), result_with(operation, other));
}

static size_t element_bytes(const Opcode *opcode)
{
    switch (opcode->id) {
    case OP_CEQB:
    case OP_CEQBI:
    case OP_CGTB:
    case OP_CGTBI:
    case OP_CLGTB:
    case OP_CLGTBI:
        return 1;
    case OP_AH:
    case OP_AHI:
    case OP_SFH:
    case OP_SFHI:
    case OP_CEQH:
    case OP_CEQHI:
    case OP_CGTH:
    case OP_CGTHI:
    case OP_CLGTH:
    case OP_CLGTHI:
        return 2;
    default:
        if (opcode->unit == UNIT_SHUF && !(opcode->flags & OPCODE_FLOATING))
            return QUADWORD_BYTES;
        return opcode->unit == UNIT_FPD ? 8 : 4;
    }
}

static Quadword spread(Quadword bits, size_t element)
{
    Quadword all = NO_BITS;
    for (size_t i = 0; i < QUADWORD_BYTES; i++)
        if (bits.byte[i])
            memset(all.byte + i / element * element, 0xff, element);
    return all;
}

/* Whether it only moves or masks bits, in a way that the trail has no say in. */
static bool moves_bits(const Instruction *instruction, const Quadword bits[3])
{
    const Opcode *opcode = instruction->opcode;
    if (opcode->flags & OPCODE_BITWISE)
        return has_bits(bits[0]) + has_bits(bits[1]) + has_bits(bits[2]) == 1;
    if (opcode->id == OP_SHUFB)
        return !has_bits(bits[2]);
    if (opcode->id == OP_XSBH || opcode->id == OP_XSHW || opcode->id == OP_XSWD)
        return true;
    if (opcode->unit == UNIT_FX3)
        return !has_bits(bits[1]);
    return opcode->unit == UNIT_SHUF && opcode->id != OP_ORX &&
           !(opcode->flags & (OPCODE_FLOATING | OPCODE_INSERTION)) && !bits[1].word[0];
}

static Quadword bits_of_result(const Trails *trails, unsigned trail, const Instruction *instruction,
                               const Operation *operation)
{
    const Opcode *opcode = instruction->opcode;
    Quadword bits[3], all = NO_BITS;
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        bits[i] = bits_in(trails, trail, instruction->reads[i]);
        for (size_t k = 0; k < COUNT_OF(all.word); k++)
            all.word[k] |= bits[i].word[k];
    }
    if (opcode->kind == KIND_LOAD || opcode->flags & OPCODE_INSERTION)
        return quadword_splat(all.word[0] ? UINT32_MAX : 0);
    if (trails->exact & trail_set_of(trail) || moves_bits(instruction, bits))
        return flip_operands(trails, trail, instruction, operation);
    return opcode->flags & OPCODE_BITWISE ? all : spread(all, element_bytes(opcode));
}

/* Acting */

static bool decides(const Trails *trails, unsigned trail, const Instruction *instruction, size_t operand)
{
    const Opcode *opcode = instruction->opcode;
    unsigned number = instruction->reads[operand];
    Quadword bits = bits_in(trails, trail, number);
    bool is_rt = opcode->reads[operand] == OPERAND_RT;
    if (is_rt && opcode->kind == KIND_STORE &&
        !(trails->partial & trail_set_of(trail) && trails->may_be_scalar[number]))
        return has_bits(bits);
    if (!is_rt || !opcode_is_conditional(opcode))
        return bits.word[0];
    uint32_t tested = opcode->flags & OPCODE_ON_HALFWORD ? 0xffff : UINT32_MAX;
    uint32_t value = trails->registers[number].word[0] & tested, changed = bits.word[0] & tested;
    return trails->exact & trail_set_of(trail) ? !value != !(value ^ changed) : changed != 0;
}

static bool acts_on(const Trails *trails, unsigned trail, const Instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(instruction->reads); i++)
        if (instruction->reads[i] != NO_REGISTER && decides(trails, trail, instruction, i))
            return true;
    return false;
}

TrailUse trails_step(Trails *trails, const Instruction *instruction, const Operation *operation)
{
    OpcodeKind kind = instruction->opcode->kind;
    unsigned result = instruction->writes;
    TrailSet read = 0, passed_on = 0;
    for (size_t i = 0; i < COUNT_OF(instruction->reads) && kind != KIND_HINT; i++)
        read |= trails->holders[instruction->reads[i]];
    TrailUse use = {0};
    for (TrailSet left = read; left;) {
        unsigned trail = trail_set_take(&left);
        TrailSet one = trail_set_of(trail);
        /* What a load from another address would give is known only to be some other value. */
        if (result != NO_REGISTER && (kind == KIND_PLAIN || (kind == KIND_LOAD && !(trails->exact & one)))) {
            trails_mark(trails, trail, result, bits_of_result(trails, trail, instruction, operation));
            passed_on |= trails->holders[result] & one;
        } else if (acts_on(trails, trail, instruction)) {
            use.used |= one;
        }
    }
    use.ignored = read & ~passed_on & ~use.used;
    if (result == NO_REGISTER)
        return use;
    for (TrailSet left = trails->holders[result] & ~passed_on; left;)
        trails_mark(trails, trail_set_take(&left), result, NO_BITS);
    trails->may_be_scalar[result] = kind == KIND_PLAIN && operation->id != OP_SHUFB;
    return use;
}

TrailUse trails_use_scalar(const Trails *trails, unsigned number)
{
    TrailUse use = {0};
    for (TrailSet left = trails->holders[number]; left;) {
        unsigned trail = trail_set_take(&left);
        use.used |= bits_in(trails, trail, number).word[0] ? trail_set_of(trail) : 0;
    }
    use.ignored = trails->holders[number] & ~use.used;
    return use;
}
