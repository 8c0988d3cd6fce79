/* Making and classifying ops. */
#include "optimize/plan/op.h"

Op op_copy_of(const Instruction *instruction, uint32_t origin)
{
    return (Op){.code = *instruction, .origin = origin, .piece = NO_INDEX};
}

Op op_make(OpcodeId id)
{
    return op_on_registers(id, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER);
}

Op op_on_registers(OpcodeId id, uint8_t writes, uint8_t a, uint8_t b, uint8_t c)
{
    Instruction code = {.opcode = &opcode_table[id],
                        .immediate = {0, SECTION_CONSTANT, NO_INDEX},
                        .reads = {a, b, c},
                        .writes = writes};
    return op_copy_of(&code, NO_INDEX);
}

Op op_with_number(OpcodeId id, uint8_t writes, uint8_t a, int32_t number)
{
    Op op = op_on_registers(id, writes, a, NO_REGISTER, NO_REGISTER);
    op.code.immediate.value = number;
    return op;
}

Op op_move(uint8_t to, uint8_t from)
{
    return op_with_number(OP_ORI, to, from, 0);
}

Op op_jump(uint32_t piece)
{
    Op jump = op_make(OP_BR);
    jump.piece = piece;
    jump.taken = true;
    return jump;
}

void op_rename_reads(Op *op, uint8_t from, uint8_t to)
{
    for (size_t k = 0; k < COUNT_OF(op->code.reads); k++)
        if (op->code.reads[k] == from)
            op->code.reads[k] = to;
}

void op_negate(Op *test, uint32_t piece)
{
    bool on_nonzero = instruction_has(&test->code, OPCODE_ON_NONZERO);
    if (instruction_has(&test->code, OPCODE_ON_HALFWORD))
        test->code.opcode = &opcode_table[on_nonzero ? OP_BRHZ : OP_BRHNZ];
    else
        test->code.opcode = &opcode_table[on_nonzero ? OP_BRZ : OP_BRNZ];
    test->piece = piece;
    test->taken = !test->taken;
    test->probability = 1 - test->probability;
}

void ops_insert(Ops *ops, uint32_t at, Op op)
{
    VECTOR_PUSH(*ops, op);
    memmove(ops->items + at + 1, ops->items + at, (ops->count - 1 - at) * sizeof op);
    ops->items[at] = op;
}

void ops_remove(Ops *ops, uint32_t at, uint32_t count)
{
    ops->count -= count;
    memmove(ops->items + at, ops->items + at + count, (ops->count - at) * sizeof(Op));
}

Ops ops_copy(const Ops *ops)
{
    Ops copy = {alloc_resize(NULL, ops->count + 1, sizeof(Op)), ops->count, ops->count + 1};
    if (ops->count)
        memcpy(copy.items, ops->items, ops->count * sizeof(Op));
    return copy;
}

bool ops_is_single(const Ops *ops, uint32_t at)
{
    return !ops->items[at].pairs && !(at && ops->items[at - 1].pairs);
}

bool ops_can_pair(const Ops *ops, uint32_t at)
{
    return ops_is_single(ops, at) && ops->items[at].code.opcode->unit != UNIT_FPD;
}

uint32_t ops_count(const Ops *ops, OpcodeKind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ops->count; i++)
        count += ops->items[i].code.opcode->kind == kind;
    return count;
}

bool ops_access_status(const Ops *ops)
{
    for (uint32_t i = 0; i < ops->count; i++)
        if (instruction_has(&ops->items[i].code, OPCODE_SPECIAL_REGISTER))
            return true;
    return false;
}

Registers ops_written(const Ops *ops)
{
    Registers written = NO_REGISTERS;
    for (uint32_t i = 0; i < ops->count; i++)
        registers_add(&written, ops->items[i].code.writes);
    return written;
}

Registers ops_named(const Ops *ops)
{
    Registers named = NO_REGISTERS;
    for (uint32_t i = 0; i < ops->count; i++)
        named = registers_union(named, registers_named_by(&ops->items[i].code));
    return named;
}

void ops_space_channels(Ops *ops, bool more_follow)
{
    uint32_t left = ops_count(ops, KIND_CHANNEL);
    for (uint32_t i = 0, to_fill = more_follow ? CHANNEL_WINDOW + 1 : 0; i < ops->count; i++) {
        if (to_fill && ops->items[i].stalls) {
            ops->items[i].stalls--;
            ops_insert(ops, i, op_make(OP_NOP));
        }
        Op *op = &ops->items[i];
        op->padded |= to_fill && ops_can_pair(ops, i);
        to_fill -= to_fill && !op->pairs;
        if (op->code.opcode->kind == KIND_CHANNEL && (--left || more_follow))
            to_fill = CHANNEL_WINDOW + 1;
    }
}

/* These channels only hold the parameters of a later command to the MFC. */
static bool sets_mfc_parameter(const Instruction *access)
{
    unsigned channel = instruction_channel(access);
    return instruction_is(access, OP_WRCH) &&
           ((channel >= CHANNEL_LSA && channel <= CHANNEL_TAG_ID) || channel == CHANNEL_WR_TAG_MASK);
}

bool is_barrier(const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (opcode->kind == KIND_CHANNEL)
        return !sets_mfc_parameter(instruction);
    return opcode->unit == UNIT_SPR || opcode->kind == KIND_SYNC || opcode->kind == KIND_DSYNC;
}
