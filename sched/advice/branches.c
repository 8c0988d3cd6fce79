/* Tries the changes of the source that remove a branch, or put a branch's usual way in line. */
#include <string.h>

#include "sched/advice/findings.h"

enum { LONGEST_ARM = 32 };

/* Whether a block is a short arm of a branch, which could run either way. */
static bool is_arm(const Flow *flow, uint32_t b)
{
    const Block *block = &flow->blocks[b];
    if (block->predecessor_count != 1 || block->count > LONGEST_ARM)
        return false;
    for (uint32_t i = block->first; i <= block_last(block); i++) {
        const Instruction *code = &flow->instructions[i];
        OpcodeKind kind = code->opcode->kind;
        if (kind != KIND_PLAIN && kind != KIND_JUMP && kind != KIND_COND && code->opcode->unit != UNIT_HBR &&
            !instruction_accesses_memory(code))
            return false;
    }
    return true;
}

/* Where an arm leads, or NO_INDEX. */
static uint32_t end_of_arm(const Flow *flow, uint32_t b)
{
    return is_arm(flow, b) && flow->blocks[b].edge_count == 1 ? flow->blocks[b].edges[0].to : NO_INDEX;
}

static bool holds_copy_of(const Flow *flow, uint32_t b, const Instruction *code)
{
    for (uint32_t i = flow->blocks[b].first; i <= block_last(&flow->blocks[b]); i++) {
        const Instruction *other = &flow->instructions[i];
        if (other->opcode == code->opcode && other->writes == code->writes &&
            !memcmp(other->reads, code->reads, sizeof code->reads) &&
            immediate_equal(other->immediate, code->immediate))
            return true;
    }
    return false;
}

/* GCC may end an arm with a copy of the loop's last block, to save the jump back to it. */
static bool repeats_join(const Flow *flow, uint32_t arm, uint32_t join)
{
    if (!is_arm(flow, arm) || !is_arm(flow, join) || flow->blocks[join].edge_count != 2)
        return false;
    for (uint32_t i = flow->blocks[join].first; i <= block_last(&flow->blocks[join]); i++) {
        const Instruction *code = &flow->instructions[i];
        if (!instruction_is_inert(code) && !holds_copy_of(flow, arm, code))
            return false;
    }
    return true;
}

typedef struct {
    FunctionCopy copy;
    uint32_t head, join;
    bool arm_repeats_join;
    uint8_t mask, next_register;
} Selection;

static void append_op(Selection *selection, CopyOp op)
{
    copy_splice(&selection->copy, selection->head, selection->copy.blocks[selection->head].count, 0, &op, 1);
}

/* The registers that a compiler takes last. copy_recompile gives the values others. */
static uint8_t take_register(Selection *selection)
{
    selection->next_register =
        selection->next_register > 40 ? selection->next_register - 1 : FIRST_PRESERVED_REGISTER - 2;
    return selection->next_register;
}

/* Runs an arm whatever the condition, and selects what it stores and what it leaves in registers. */
static void absorb_arm(Selection *selection, uint32_t arm)
{
    const Baseline *base = selection->copy.base;
    uint8_t names[REGISTER_COUNT + 1];
    for (unsigned r = 0; r <= REGISTER_COUNT; r++)
        names[r] = (uint8_t)r;
    for (uint32_t i = 0; i < base->blocks[arm].count; i++) {
        CopyOp op = base->blocks[arm].ops[i];
        uint8_t *reads = op.code.reads;
        if (opcode_is_branch(op.code.opcode))
            copy_drop_hints(&selection->copy, op.origin);
        if (opcode_is_branch(op.code.opcode) || op.code.opcode->unit == UNIT_HBR ||
            (selection->arm_repeats_join && holds_copy_of(base->flow, selection->join, &op.code)))
            continue;
        for (size_t r = 0; r < COUNT_OF(op.code.reads); r++)
            reads[r] = names[reads[r]];
        if (op.code.opcode->kind == KIND_STORE) {
            uint8_t old = take_register(selection);
            append_op(selection, new_op(OP_LQD, old, reads[1], reads[2], NO_REGISTER));
            append_op(selection, new_op(OP_SELB, old, old, reads[0], selection->mask));
            reads[0] = old;
        }
        if (op.code.writes != NO_REGISTER)
            op.code.writes = names[op.code.writes] = take_register(selection);
        append_op(selection, op);
    }
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        if (names[r] != r && registers_have(&base->live[selection->join].in, r))
            append_op(selection, new_op(OP_SELB, (uint8_t)r, (uint8_t)r, names[r], selection->mask));
    copy_splice(&selection->copy, arm, 0, selection->copy.blocks[arm].count, NULL, 0);
}

static void try_select(const HotSpot *spot, Advice *advice, uint32_t head)
{
    const Flow *flow = spot->flow;
    uint32_t next = head + 1, target = flow->blocks[head].edges[1].to;
    bool is_repeated = repeats_join(flow, target, next);
    uint32_t join = is_repeated ? next : end_of_arm(flow, next) == target ? target : end_of_arm(flow, target);
    if (join == NO_INDEX || join <= head || flow->blocks[join].loop != spot->flow_loop ||
        (join != next && end_of_arm(flow, next) != join) ||
        join > next + (join != next) + (target == next + 1 && join != target))
        return;
    Selection selection = {copy_open(spot->base), head, join, is_repeated, FIRST_PRESERVED_REGISTER - 1, 0};
    FunctionCopy *copy = &selection.copy;
    const CopyBlock *block = &copy->blocks[head];
    CopyOp branch = block->ops[block->count - 1];
    /* A scalar compare leaves a mask for one word; a store needs it for all four, and a number is none. */
    bool is_mask = false;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++)
        is_mask =
            op->code.writes == branch.code.reads[0] ? instruction_has(&op->code, OPCODE_COMPARE) : is_mask;
    CopyOp widen =
        new_op(is_mask ? OP_LR : OP_CEQI, selection.mask, branch.code.reads[0], NO_REGISTER, NO_REGISTER);
    copy_drop_hints(copy, branch.origin);
    copy_splice(copy, head, block->count - 1, 1, &widen, 1);
    if (next != join)
        absorb_arm(&selection, next);
    if (target != join)
        absorb_arm(&selection, target);

    /* Where nothing else leads to the join, all becomes one block, which is kept in the join's place. */
    uint32_t merged = flow->blocks[join].predecessor_count == 2 || is_repeated ? join : head;
    if (is_repeated)
        copy->blocks[target].runs_as = &copy->blocks[join];
    if (merged == join) {
        copy_splice(copy, join, 0, 0, block->ops, block->count);
        copy_splice(copy, head, 0, block->count, NULL, 0);
        copy->blocks[join].is_shifted = (flow->blocks[join].first - flow->blocks[head].first) % 2;
    }
    copy_recompile(copy, merged, false);
    Cure cure = {.kind = CURE_SELECT,
                 .text = "compute both ways and select, with no branch: spu_sel in C, or selb"};
    try_cure(spot, advice, copy, cure);
}

static void try_expect(const HotSpot *spot, Advice *advice, uint32_t head)
{
    const Flow *flow = spot->flow;
    uint32_t target = flow->blocks[head].edges[1].to, branch = block_last(&flow->blocks[head]);
    if (target <= head + 1 || flow->blocks[target].loop != spot->flow_loop ||
        2 * times_taken(flow, spot->base->profile, head) <= runs_of_instruction(spot, branch))
        return;
    FunctionCopy copy = copy_open(spot->base);
    copy_drop_hints(&copy, branch);
    CopyBlock *block = copy_edit(&copy, head);
    block->is_inverted = true;
    block->ops[block->count - 1].target = head + 1;
    for (uint32_t b = head + 1; b < target; b++)
        copy.blocks[b].is_moved = true;
    if (!opcode_ends_flow(flow->instructions[flow->blocks[target].first - 1].opcode)) {
        CopyOp back = blank_op(OP_BR);
        back.code.immediate.section = flow->function->section;
        back.target = target;
        copy_splice(&copy, target - 1, copy.blocks[target - 1].count, 0, &back, 1);
    }
    const Profile *profile = spot->base->profile;
    const char *text =
        SAY(spot,
            "if the code at %s is rare (%s %.0f%% of the time), move it out of line: in C, say so with "
            "__builtin_expect",
            describe_place(spot->timing, branch + 1), profile->is_run ? "it ran" : "the guess is",
            100 - 100 * times_taken(flow, profile, head) / runs_of_instruction(spot, branch));
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_EXPECT, .text = text});
}

void try_source_of_branch(const HotSpot *spot, Advice *advice, uint32_t branch)
{
    const Flow *flow = spot->flow;
    uint32_t b = flow_block_of(flow, branch);
    const Block *block = &flow->blocks[b];
    OpcodeKind kind = flow->instructions[branch].opcode->kind;
    if (*spot->base->budget <= 0)
        return;
    if (kind == KIND_CALL && spot->loop)
        try_inlining(spot, advice, branch);
    if (kind != KIND_COND || block->edge_count != 2 || block->edges[0].to == NO_INDEX ||
        block->edges[1].to == NO_INDEX)
        return;
    try_select(spot, advice, b);
    try_expect(spot, advice, b);
}
