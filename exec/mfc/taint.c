/* An instruction that only moves or masks bits is run again with the tainted bits flipped, and the bits of
 * the result that change are tainted. Any other instruction taints the whole of each element that has a
 * tainted bit. */
#include "taint.h"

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

static Quadword bits_in(const Taints *taints, unsigned taint, unsigned number)
{
    return taints->holders[number] & taint_set_of(taint) ? taints->items[taint].bits[number] : NO_BITS;
}

void taints_mark(Taints *taints, unsigned taint, unsigned number, Quadword bits)
{
    taints->items[taint].register_count -= (taints->holders[number] & taint_set_of(taint)) != 0;
    taints->holders[number] &= ~taint_set_of(taint);
    if (!has_bits(bits))
        return;
    taints->items[taint].register_count++;
    taints->items[taint].bits[number] = bits;
    taints->holders[number] |= taint_set_of(taint);
}

void taints_erase(Taints *taints, unsigned taint)
{
    for (unsigned number = 0; taints->items[taint].register_count; number++)
        taints_mark(taints, taint, number, NO_BITS);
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

static Quadword flip_operands(const Taints *taints, unsigned taint, const Instruction *instruction,
                              const Operation *operation)
{
    const Quadword *sources[] = {operation->a, operation->b, operation->c};
    Quadword real[3], other[3];
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        real[i] = other[i] = *sources[i];
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            if (sources[i] == taints->registers + instruction->reads[k])
                other[i] = flipped(real[i], bits_in(taints, taint, instruction->reads[k]));
    }
    return flipped(result_with(operation, real), result_with(operation, other));
}

static Quadword spread(Quadword bits, size_t element)
{
    Quadword all = NO_BITS;
    for (size_t i = 0; i < QUADWORD_BYTES; i++)
        if (bits.byte[i])
            memset(all.byte + i / element * element, 0xff, element);
    return all;
}

/* Whether it only moves or masks bits, under a count or a pattern that is not tainted. */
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

static Quadword bits_of_result(const Taints *taints, unsigned taint, const Instruction *instruction,
                               const Operation *operation)
{
    const Opcode *opcode = instruction->opcode;
    Quadword bits[3], all = NO_BITS;
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        bits[i] = bits_in(taints, taint, instruction->reads[i]);
        for (size_t k = 0; k < COUNT_OF(all.word); k++)
            all.word[k] |= bits[i].word[k];
    }
    if (opcode->kind == KIND_LOAD || opcode->flags & OPCODE_INSERTION)
        return quadword_splat(all.word[0] ? UINT32_MAX : 0);
    if (taints->exact & taint_set_of(taint) || moves_bits(instruction, bits))
        return flip_operands(taints, taint, instruction, operation);
    return opcode->flags & OPCODE_BITWISE ? all : spread(all, element_bytes(opcode));
}

/* Acting */

static bool decides(const Taints *taints, unsigned taint, const Instruction *instruction, size_t operand)
{
    const Opcode *opcode = instruction->opcode;
    unsigned number = instruction->reads[operand];
    Quadword bits = bits_in(taints, taint, number);
    bool is_rt = opcode->reads[operand] == OPERAND_RT;
    if (is_rt && opcode->kind == KIND_STORE &&
        !(taints->partial & taint_set_of(taint) && taints->may_be_scalar[number]))
        return has_bits(bits);
    if (!is_rt || !opcode_is_conditional(opcode))
        return bits.word[0];
    uint32_t tested = opcode->flags & OPCODE_ON_HALFWORD ? 0xffff : UINT32_MAX;
    uint32_t value = taints->registers[number].word[0] & tested, changed = bits.word[0] & tested;
    return taints->exact & taint_set_of(taint) ? !value != !(value ^ changed) : changed != 0;
}

static bool acts_on(const Taints *taints, unsigned taint, const Instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(instruction->reads); i++)
        if (instruction->reads[i] != NO_REGISTER && decides(taints, taint, instruction, i))
            return true;
    return false;
}

TaintUse taints_step(Taints *taints, const Instruction *instruction, const Operation *operation)
{
    OpcodeKind kind = instruction->opcode->kind;
    unsigned result = instruction->writes;
    TaintSet read = 0, passed_on = 0;
    for (size_t i = 0; i < COUNT_OF(instruction->reads) && kind != KIND_HINT; i++)
        read |= taints->holders[instruction->reads[i]];
    TaintUse use = {0};
    for (TaintSet left = read; left;) {
        unsigned taint = taint_set_take(&left);
        TaintSet one = taint_set_of(taint);
        /* What a load from another address would give is known only to be some other value. */
        if (result != NO_REGISTER && (kind == KIND_PLAIN || (kind == KIND_LOAD && !(taints->exact & one)))) {
            taints_mark(taints, taint, result, bits_of_result(taints, taint, instruction, operation));
            passed_on |= taints->holders[result] & one;
        } else if (acts_on(taints, taint, instruction)) {
            use.used |= one;
        }
    }
    use.ignored = read & ~passed_on & ~use.used;
    if (result == NO_REGISTER)
        return use;
    for (TaintSet left = taints->holders[result] & ~passed_on; left;)
        taints_mark(taints, taint_set_take(&left), result, NO_BITS);
    taints->may_be_scalar[result] = kind == KIND_PLAIN && operation->id != OP_SHUFB;
    return use;
}

TaintUse taints_use_scalar(const Taints *taints, unsigned number)
{
    TaintUse use = {0};
    for (TaintSet left = taints->holders[number]; left;) {
        unsigned taint = taint_set_take(&left);
        use.used |= bits_in(taints, taint, number).word[0] ? taint_set_of(taint) : 0;
    }
    use.ignored = taints->holders[number] & ~use.used;
    return use;
}
