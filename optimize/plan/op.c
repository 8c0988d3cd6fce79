/* Making and classifying ops. */
#include "optimize/plan/op.h"

Op op_copy_of(const Instruction *instruction, uint32_t origin)
{
    return (Op){.code = *instruction, .origin = origin, .piece = NO_INDEX};
}

Op op_make(const char *mnemonic)
{
    Instruction code = {.opcode = opcode_find(mnemonic, strlen(mnemonic)),
                        .immediate = {0, SECTION_CONSTANT, NO_INDEX},
                        .reads = {NO_REGISTER, NO_REGISTER, NO_REGISTER},
                        .writes = NO_REGISTER};
    return op_copy_of(&code, NO_INDEX);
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

void ops_space_channels(Ops *ops, bool more_follow)
{
    uint32_t left = 0;
    for (uint32_t i = 0; i < ops->count; i++)
        left += ops->items[i].code.opcode->kind == KIND_CHANNEL;
    for (uint32_t i = 0, to_fill = more_follow ? CHANNEL_WINDOW + 1 : 0; i < ops->count; i++) {
        if (to_fill && ops->items[i].stalls) {
            ops->items[i].stalls--;
            ops_insert(ops, i, op_make("nop"));
        }
        Op *op = &ops->items[i];
        op->padded |= to_fill && ops_is_single(ops, i) && op->code.opcode->unit != UNIT_FPD;
        to_fill -= to_fill && !op->pairs;
        if (op->code.opcode->kind == KIND_CHANNEL && (--left || more_follow))
            to_fill = CHANNEL_WINDOW + 1;
    }
}

/* These channels only hold the parameters of a later command to the MFC. */
static bool sets_mfc_parameter(const Instruction *access)
{
    enum { MFC_LSA = 16, MFC_TAG_ID = 20, MFC_TAG_MASK = 22 };
    unsigned channel = instruction_channel(access);
    return is_named(access, "wrch") &&
           ((channel >= MFC_LSA && channel <= MFC_TAG_ID) || channel == MFC_TAG_MASK);
}

bool is_barrier(const Instruction *instruction)
{
    const Opcode *opcode = instruction->opcode;
    if (opcode->kind == KIND_CHANNEL)
        return !sets_mfc_parameter(instruction);
    return opcode->unit == UNIT_SPR || opcode->kind == KIND_SYNC || opcode->kind == KIND_DSYNC;
}

bool accesses_status(const Instruction *instruction)
{
    return is_named(instruction, "fscrrd") || is_named(instruction, "fscrwr");
}

bool is_floating(const Instruction *instruction)
{
    const char *name = instruction->opcode->mnemonic;
    switch (instruction->opcode->unit) {
    case UNIT_FP6:
    case UNIT_FPD:
        return true;
    case UNIT_FP7:
        return name[0] != 'm';
    default:
        return name[0] == 'f' && name[1] != 's';
    }
}
