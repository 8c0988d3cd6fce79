/* Edits a copy, and lists its edits for the user. */
#include <stdlib.h>
#include <string.h>

#include "sched/advice/trial/copy.h"

CopyOp new_op(OpcodeId id, uint8_t writes, uint8_t a, uint8_t b, uint8_t c)
{
    Instruction code = {.opcode = &opcode_table[id],
                        .immediate = {0, SECTION_CONSTANT, NO_INDEX},
                        .reads = {a, b, c},
                        .writes = writes};
    return (CopyOp){code, NO_INDEX, NO_INDEX, NO_INDEX, 0, NULL};
}

CopyOp blank_op(OpcodeId id)
{
    return new_op(id, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER);
}

void copy_splice(FunctionCopy *copy, uint32_t b, uint32_t at, uint32_t removed, const CopyOp *ops,
                 uint32_t added)
{
    CopyBlock *block = &copy->blocks[b];
    CopyOp *spliced = ARENA_NEW(&copy->arena, CopyOp, block->count - removed + added);
    memcpy(spliced, block->ops, at * sizeof *ops);
    for (uint32_t i = 0; i < added; i++)
        spliced[at + i] = ops[i];
    memcpy(spliced + at + added, block->ops + at + removed, (block->count - at - removed) * sizeof *ops);
    block->ops = spliced;
    block->count += added - removed;
    block->is_edited = true;
}

void copy_insert_pair(FunctionCopy *copy, uint32_t block, uint32_t at, bool is_odd, CopyOp op)
{
    CopyOp ops[] = {blank_op(OP_NOP), op, blank_op(OP_NOP)};
    copy_splice(copy, block, at, 0, ops + is_odd, 2);
}

CopyBlock *copy_edit(FunctionCopy *copy, uint32_t block)
{
    if (!copy->blocks[block].is_edited)
        copy_splice(copy, block, 0, 0, NULL, 0);
    return &copy->blocks[block];
}

void copy_drop_hints(FunctionCopy *copy, uint32_t branch)
{
    for (uint32_t b = 0; b < copy->base->flow->block_count; b++)
        for (uint32_t i = 0; i < copy->blocks[b].count; i++)
            if (copy->blocks[b].ops[i].hinted == branch)
                copy_edit(copy, b)->ops[i] = blank_op(OP_LNOP);
}

/* A hint is spelled anew if its branch's block was edited, since its label may be one like .L7+4. */
static bool is_kept(const FunctionCopy *copy, const CopyOp *op)
{
    return op->origin != NO_INDEX &&
           (op->hinted == NO_INDEX || !copy->blocks[flow_block_of(copy->base->flow, op->hinted)].is_edited);
}

static const char *spell_new(const FunctionCopy *copy, Arena *arena, const CopyOp *op)
{
    const Instruction *code = &op->code;
    if (code->opcode->kind != KIND_HINT)
        return code->opcode->mnemonic;
    int branch = (int32_t)(code->hinted_branch - code->address);
    if (code->reads[0] != NO_REGISTER)
        return arena_printf(arena, "hbr .%+d, $%u", branch, code->reads[0]);
    if (op->target != NO_INDEX)
        return arena_printf(arena, "hbrr .%+d, .%+d", branch, code->immediate.value - (int32_t)code->address);
    const Flow *flow = copy->base->flow;
    char target[DISASSEMBLY_SIZE];
    size_t length =
        program_spell_operand(flow->program, flow->function->section, code, OPERAND_REL18, target);
    return arena_printf(arena, "hbrr .%+d, %.*s", branch, (int)length, target);
}

void copy_list_edits(const FunctionCopy *copy, Arena *arena, Cure *cure)
{
    const Flow *flow = copy->base->flow;
    VECTOR(CureEdit) edits = {0};
    bool is_in_source = !copy->blocks[flow->block_count].count;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const CopyOp *op = copy->blocks[b].ops, *end = op + copy->blocks[b].count;
        uint32_t first = flow->blocks[b].first, last = block_last(&flow->blocks[b]);
        /* An edit replaces one instruction at least, so that it is clear on which side of a label it lies. */
        for (; first < last && op + 1 < end && op->origin == first && is_kept(copy, op); op++)
            first++;
        for (; first < last && op + 1 < end && end[-1].origin == last && is_kept(copy, end - 1); end--)
            last--;
        if (first == last && op + 1 == end && op->origin == first && is_kept(copy, op))
            continue;
        CureEdit edit = {first, last + 1 - first, ARENA_NEW(arena, CureLine, (size_t)(end - op)), 0};
        for (; op < end; op++)
            edit.lines[edit.line_count++] = is_kept(copy, op)
                                                ? (CureLine){op->origin, NULL}
                                                : (CureLine){NO_INDEX, spell_new(copy, arena, op)};
        for (uint32_t i = first; i <= last; i++)
            is_in_source &= !(flow->instructions[i].flags & INSTRUCTION_PADDING);
        VECTOR_PUSH(edits, edit);
    }
    if (is_in_source && edits.count) {
        cure->edits = arena_copy(arena, edits.items, edits.count, sizeof(CureEdit));
        cure->edit_count = edits.count;
    }
    free(edits.items);
}
