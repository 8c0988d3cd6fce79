/* A plain list scheduler, and the little of a compiler that is needed to try a change of the source. It is
 * quick rather than best: the trial says what its order is worth. */
#include <stdlib.h>
#include <string.h>

#include "sched/advice/trial/copy.h"

static void describe_all_accesses(Baseline *base)
{
    const Function *function = base->flow->function;
    Flow flow;
    flow_build_with(&flow, base->flow->program, function, (FlowCuts){.after_calls = true});
    Aliases aliases = find_aliases(&flow, base->preserved, true);
    base->accesses = ARENA_NEW(&base->arena, MemoryAccess, function->count);
    base->access_runs = arena_copy(&base->arena, flow.block_of, function->count, sizeof(uint32_t));
    uint32_t *origins = ARENA_NEW(&flow.arena, uint32_t, function->count);
    for (uint32_t i = 0; i < function->count; i++)
        origins[i] = function->first + i;
    for (uint32_t b = 0; b < flow.block_count; b++) {
        const Block *block = &flow.blocks[b];
        uint32_t at = block->first - function->first;
        bool is_loop = block->edge_count && block->edges[block->edge_count - 1].to == b;
        describe_accesses(&aliases,
                          (CodeRun){flow.instructions + block->first, origins + at, block->count, is_loop},
                          base->accesses + at);
    }
    *base->budget -= 16 * (int64_t)function->count;
    flow_free(&flow);
}

bool accesses_conflict(Baseline *base, const CopyOp *earlier, const CopyOp *later, bool is_restrict)
{
    if (earlier->code.opcode->kind == KIND_LOAD && later->code.opcode->kind == KIND_LOAD)
        return false;
    if (earlier->origin == NO_INDEX || later->origin == NO_INDEX)
        return true;
    if (!base->accesses)
        describe_all_accesses(base);
    uint32_t first = base->flow->function->first, a = earlier->origin - first, b = later->origin - first;
    uint32_t distance = later->iteration - earlier->iteration;
    return base->access_runs[a] != base->access_runs[b] ||
           conflict_distance(&base->accesses[a], &base->accesses[b], is_restrict, distance, distance + 1) !=
               NO_INDEX;
}

static bool stays_in_place(const Instruction *code)
{
    OpcodeKind kind = code->opcode->kind;
    return (kind != KIND_PLAIN && kind != KIND_HINT && !instruction_accesses_memory(code)) ||
           instruction_has(code, OPCODE_SPECIAL_REGISTER) || instruction_calls_out(code);
}

enum { UNORDERED = -1 };

/* The cycles by which `later` must follow `earlier`. */
static int order_delay(Baseline *base, const CopyOp *earlier, const CopyOp *later, bool is_restrict)
{
    const Instruction *a = &earlier->code, *b = &later->code;
    if (instruction_reads(b, a->writes))
        return a->opcode->latency[base->machine.march];
    bool is_ordered = instruction_reads(a, b->writes) ||
                      (a->writes != NO_REGISTER && a->writes == b->writes) || stays_in_place(a) ||
                      stays_in_place(b) || (a->opcode->kind == KIND_HINT && b->opcode->kind == KIND_HINT) ||
                      (instruction_accesses_memory(a) && instruction_accesses_memory(b) &&
                       accesses_conflict(base, earlier, later, is_restrict));
    return is_ordered ? 0 : UNORDERED;
}

typedef struct {
    int32_t height, ready;
    uint32_t waits_for; /* the ops before it that are not placed; NO_INDEX once it is */
} ListNode;

typedef struct {
    const CopyOp *ops;
    uint32_t count;
    int8_t *delays; /* count by count */
    ListNode *nodes;
} OpList;

static void order_ops(Baseline *base, OpList *list, bool is_restrict)
{
    uint32_t count = list->count;
    for (uint32_t i = count; i--;) {
        const Instruction *code = &list->ops[i].code;
        ListNode *node = &list->nodes[i];
        bool is_overwritten = false;
        for (uint32_t j = i + 1; j < count; j++) {
            int delay = order_delay(base, &list->ops[i], &list->ops[j], is_restrict);
            delay = is_overwritten ? MINIMUM(delay, 0) : delay;
            if (list->ops[j].code.opcode->kind == KIND_HINT &&
                j - i > HINT_RANGE / 4) /* it must stay in reach */
                delay = MAXIMUM(delay, 0);
            is_overwritten |= list->ops[j].code.writes == code->writes;
            list->delays[i * count + j] = (int8_t)delay;
            if (delay == UNORDERED)
                continue;
            list->nodes[j].waits_for++;
            node->height = MAXIMUM(node->height, delay + list->nodes[j].height);
        }
        if (code->opcode->kind == KIND_HINT && count < HINT_RANGE / 4)
            node->height += HINT_STALL_REACH;
    }
    *base->budget -= count * count / 4;
}

/* Places the ready op of a pipe that has the longest chain after it, or gives null. */
static const CopyOp *take_ready(OpList *list, unsigned pipe, int32_t cycle)
{
    uint32_t best = NO_INDEX;
    for (uint32_t i = 0; i < list->count; i++)
        if (!list->nodes[i].waits_for && list->nodes[i].ready <= cycle &&
            opcode_pipe(list->ops[i].code.opcode) == pipe &&
            (best == NO_INDEX || list->nodes[i].height > list->nodes[best].height))
            best = i;
    if (best == NO_INDEX)
        return NULL;
    list->nodes[best].waits_for = NO_INDEX;
    for (uint32_t j = best + 1; j < list->count; j++) {
        int8_t delay = list->delays[best * list->count + j];
        if (delay != UNORDERED) {
            list->nodes[j].waits_for--;
            list->nodes[j].ready = MAXIMUM(list->nodes[j].ready, cycle + delay);
        }
    }
    return &list->ops[best];
}

void copy_reorder(FunctionCopy *copy, uint32_t b, bool is_restrict)
{
    const Flow *flow = copy->base->flow;
    if (copy->blocks[b].count > LONGEST_REORDER || *copy->base->budget <= 0)
        return;
    CopyBlock *block = copy_edit(copy, b);
    OpList list = {.ops = block->ops};
    bool needs_length = false; /* H3: a hint needs instructions between it and its branch */
    for (uint32_t i = 0; i < block->count; i++) {
        needs_length |= block->ops[i].hinted == block_last(&flow->blocks[b]) && block->count < 3 * HINT_LEAD;
        if (!opcode_is_nop(block->ops[i].code.opcode))
            block->ops[list.count++] = block->ops[i];
    }
    list.delays = ARENA_NEW(&copy->arena, int8_t, (size_t)list.count * list.count);
    list.nodes = ARENA_NEW(&copy->arena, ListNode, list.count);
    order_ops(copy->base, &list, is_restrict);

    CopyOp *out = ARENA_NEW(&copy->arena, CopyOp, 2 * list.count);
    uint32_t count = 0, start = flow->instructions[flow->blocks[b].first].address / 4 + block->is_shifted;
    for (int32_t cycle = 0, left = (int32_t)list.count; left; cycle++) {
        bool is_aligned = (start + count) % 2 == 0;
        const CopyOp *even = take_ready(&list, 0, cycle);
        const CopyOp *odd = even && !count && !is_aligned ? NULL : take_ready(&list, 1, cycle);
        /* A nop that pairs with the single op before it is free. */
        if (count && !is_aligned && ((even && odd) || (needs_length && (even || odd)))) {
            bool is_odd = opcode_pipe(out[count - 1].code.opcode);
            out[count] = is_odd ? out[count - 1] : blank_op(OP_LNOP);
            if (is_odd)
                out[count - 1] = blank_op(OP_NOP);
            count++;
        }
        if (even)
            out[count++] = *even;
        if (odd)
            out[count++] = *odd;
        left -= (even != NULL) + (odd != NULL);
    }
    block->ops = out;
    block->count = count;
}

/* Calls are taken to pass no arguments in later registers. */
enum { LAST_LIKELY_ARGUMENT = 10 };

/* Where a value is read last: a position in the block, or one of these. */
enum { UNREAD = -1, READ_OUTSIDE = INT32_MAX };

/* Drops the ops whose results nothing reads. `until` ends with the values that the block is entered with. */
static void drop_dead_ops(CopyBlock *block, int32_t until[REGISTER_COUNT + 1], int32_t *last_reads)
{
    for (uint32_t i = block->count; i--;) {
        const Instruction *code = &block->ops[i].code;
        last_reads[i] = stays_in_place(code) ? READ_OUTSIDE : until[code->writes];
        if (code->writes != NO_REGISTER && last_reads[i] == UNREAD) {
            block->ops[i] = blank_op(OP_NOP);
            continue;
        }
        until[code->writes] = UNREAD;
        for (size_t r = 0; r < COUNT_OF(code->reads); r++)
            until[code->reads[r]] = MAXIMUM(until[code->reads[r]], (int32_t)i);
        for (unsigned r = FIRST_ARGUMENT_REGISTER; r <= LAST_LIKELY_ARGUMENT && instruction_calls_out(code);
             r++)
            until[r] = READ_OUTSIDE;
    }
}

/* Gives each value that stays in the block the register that has been free for longest. */
static void rename_values(CopyBlock *block, int32_t busy[REGISTER_COUNT + 1], const int32_t *last_reads)
{
    uint8_t names[REGISTER_COUNT + 1];
    for (unsigned r = 0; r <= REGISTER_COUNT; r++)
        names[r] = (uint8_t)r;
    for (uint32_t i = 0; i < block->count; i++) {
        Instruction *code = &block->ops[i].code;
        for (size_t r = 0; r < COUNT_OF(code->reads); r++)
            code->reads[r] = names[code->reads[r]];
        uint8_t old = code->writes, name = names[old] = old;
        if (old == NO_REGISTER || last_reads[i] == READ_OUTSIDE)
            continue;
        bool is_copy = instruction_is(code, OP_LR);
        for (unsigned r = STACK_REGISTER + 1; r < REGISTER_COUNT; r++)
            name = busy[r] < busy[name] ? (uint8_t)r : name;
        name = is_copy ? code->reads[0] : name;
        busy[name] = MAXIMUM(busy[name], last_reads[i]);
        code->writes = names[old] = name;
        if (is_copy)
            block->ops[i] = blank_op(OP_NOP);
    }
}

void copy_recompile(FunctionCopy *copy, uint32_t b, bool is_restrict)
{
    CopyBlock *block = copy_edit(copy, b);
    const Registers *live_out = &copy->base->live[b].out;
    int32_t until[REGISTER_COUNT + 1], *last_reads = ARENA_NEW(&copy->arena, int32_t, block->count);
    for (unsigned r = 0; r <= REGISTER_COUNT; r++)
        until[r] = registers_have(live_out, r) ? READ_OUTSIDE : UNREAD;
    drop_dead_ops(block, until, last_reads);
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        if (registers_have(live_out, r) || until[r] != UNREAD)
            until[r] = READ_OUTSIDE;
    for (uint32_t i = 0; i < block->count; i++)
        if (last_reads[i] == READ_OUTSIDE)
            until[block->ops[i].code.writes] = READ_OUTSIDE;
    rename_values(block, until, last_reads);
    copy_reorder(copy, b, is_restrict);
}
