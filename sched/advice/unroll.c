/* Tries unrolling a loop of one block, with restrict pointers or with its sum split. */
#include <string.h>

#include "sched/advice/findings.h"

enum { LONGEST_UNROLLED = 256 };

typedef struct {
    uint32_t times;
    bool is_restrict;
    bool splits_sums; /* each iteration keeps its own */
} Unrolling;

static uint32_t count_uses(const CopyBlock *block, uint8_t reg, bool as_result)
{
    uint32_t count = 0;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++)
        count += as_result ? op->code.writes == reg : instruction_reads(&op->code, reg);
    return count;
}

/* A counter or pointer whose steps fold into the offsets of loads and stores. */
static bool step_folds(const CopyBlock *block, const Instruction *step)
{
    if (!instruction_is(step, OP_AI) || step->reads[0] != step->writes ||
        count_uses(block, step->writes, true) > 1)
        return false;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        const Instruction *use = &op->code;
        if (instruction_reads(use, step->writes) && use != step && !instruction_is(use, OP_LQD) &&
            !instruction_is(use, OP_STQD) && !instruction_has(use, OPCODE_COMPARE | OPCODE_INSERTION) &&
            !opcode_is_branch(use->opcode))
            return false;
    }
    return true;
}

/* Whether the loop ends by a count, so that the tests between iterations can go. */
static bool is_counted(const CopyBlock *block)
{
    uint8_t tested = block->ops[block->count - 1].code.reads[0];
    bool is_count[REGISTER_COUNT + 1];
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        is_count[r] = !count_uses(block, (uint8_t)r, true);
    is_count[NO_REGISTER] = true;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        const Instruction *code = &op->code;
        if ((instruction_is(code, OP_AI) || instruction_is(code, OP_A)) && code->reads[0] == code->writes &&
            is_count[code->reads[1]] && count_uses(block, code->writes, true) == 1)
            is_count[code->writes] = true;
    }
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        const Instruction *code = &op->code;
        if (code->writes != NO_REGISTER)
            is_count[code->writes] = code->opcode->kind == KIND_PLAIN && is_count[code->reads[0]] &&
                                     is_count[code->reads[1]] && is_count[code->reads[2]];
        if (code->opcode->kind == KIND_CHANNEL || instruction_calls_out(code))
            return false;
    }
    return is_count[tested];
}

/* A load from a fixed address that only a store forces to be repeated. */
static bool is_reload(Baseline *base, const CopyBlock *block, const CopyOp *load)
{
    if (load->code.opcode->kind != KIND_LOAD)
        return false;
    for (size_t r = 0; r < COUNT_OF(load->code.reads); r++)
        if (load->code.reads[r] != NO_REGISTER && count_uses(block, load->code.reads[r], true))
            return false;
    bool is_forced = false;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        if (op->code.opcode->kind == KIND_STORE && accesses_conflict(base, op, load, true))
            return false;
        is_forced |= op->code.opcode->kind == KIND_STORE && accesses_conflict(base, op, load, false);
    }
    return is_forced;
}

static bool is_sum(const CopyBlock *block, const Instruction *code)
{
    bool adds_product = instruction_is(code, OP_FMA) || instruction_is(code, OP_FNMS) ||
                        instruction_is(code, OP_MPYA) || instruction_is(code, OP_DFMA);
    bool adds = instruction_is(code, OP_FA) || instruction_is(code, OP_DFA);
    uint8_t sum = code->writes;
    unsigned in_first_two = (unsigned)(code->reads[0] == sum) + (code->reads[1] == sum);
    /* A sum that is also a factor cannot be split. */
    bool reads_sum = adds_product ? code->reads[2] == sum && !in_first_two : in_first_two == 1;
    return (adds || adds_product) && reads_sum && count_uses(block, sum, true) == 1 &&
           count_uses(block, sum, false) == 1;
}

static bool can_unroll(const HotSpot *spot, uint32_t times)
{
    if (!spot->loop || spot->flow->loops[spot->flow_loop].member_count != 1)
        return false;
    uint32_t b = spot->blocks.items[0];
    const CopyBlock *block = &spot->base->blocks[b];
    double entries = spot->passes - times_taken(spot->flow, spot->base->profile, b);
    return block->count * times <= LONGEST_UNROLLED &&
           block->ops[block->count - 1].code.opcode->kind == KIND_COND &&
           block->ops[block->count - 1].target == b && spot->passes >= 2 * times * entries &&
           is_counted(block);
}

static FunctionCopy unroll(const HotSpot *spot, Unrolling how)
{
    Baseline *base = spot->base;
    uint32_t b = spot->blocks.items[0], count = 0;
    const CopyBlock *block = &base->blocks[b];
    FunctionCopy copy = copy_open(base);
    CopyOp *ops = ARENA_NEW(&copy.arena, CopyOp, how.times * block->count);
    uint8_t spare = REGISTER_COUNT;
    for (uint32_t iteration = 0; iteration < how.times; iteration++) {
        bool is_last = iteration + 1 == how.times;
        for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
            bool is_once = op->code.opcode->unit == UNIT_HBR || opcode_is_branch(op->code.opcode) ||
                           step_folds(block, &op->code);
            if ((is_once && !is_last) || (how.is_restrict && is_reload(base, block, op)))
                continue;
            CopyOp *new = &ops[count++];
            *new = *op;
            new->iteration = iteration;
            if (!how.splits_sums || is_last || !is_sum(block, &op->code) || spare == FIRST_PRESERVED_REGISTER)
                continue;
            /* The last registers are kept by the ABI, and so are live out of every block. */
            new->code.writes = --spare;
            for (size_t r = 0; r < COUNT_OF(new->code.reads); r++)
                new->code.reads[r] =
                    op->code.reads[r] == op->code.writes ? new->code.writes : op->code.reads[r];
        }
    }
    *base->budget -= count * block->count / 4;
    copy_splice(&copy, b, 0, block->count, ops, count);
    copy.blocks[b].unrolled = how.times;
    copy_recompile(&copy, b, how.is_restrict);
    return copy;
}

static double gain_of_unrolling(const HotSpot *spot, Unrolling how)
{
    FunctionCopy copy = unroll(spot, how);
    return gain_of_copy(&copy);
}

/* More code is worth it only for a tenth of the cycles. */
static bool is_much_better(const HotSpot *spot, double gain, double other)
{
    return gain - MAXIMUM(other, 0) >= (spot->cycles - MAXIMUM(other, 0)) / 10;
}

static void try_restrict_alone(const HotSpot *spot, Advice *advice)
{
    uint32_t b = flow_block_of(spot->flow, advice->instruction);
    FunctionCopy plain = copy_open(spot->base), copy = copy_open(spot->base);
    copy_recompile(&plain, b, false);
    copy_recompile(&copy, b, true);
    double plain_gain = gain_of_copy(&plain), gain = copy_gain(&copy);
    Cure cure = {
        .kind = CURE_RESTRICT,
        .text = "if the arrays never overlap, let loads pass stores: in C, declare the pointers restrict"};
    copy.saved_elsewhere = -MAXIMUM(plain_gain, 0);
    if (is_much_better(spot, gain, plain_gain))
        try_cure(spot, advice, &copy, cure);
    else
        arena_free(&copy.arena);
}

/* As the debugging records have it. */
static bool is_declared_restrict(const Function *function)
{
    for (uint32_t i = 0; function->signature && i < function->signature->count; i++)
        if (strstr(function->signature->parameters[i].type, "restrict"))
            return true;
    return false;
}

void try_unrolling(const HotSpot *spot, Advice *advice)
{
    uint32_t times = can_unroll(spot, 4) ? 4 : 2;
    bool is_restrict = is_declared_restrict(spot->flow->function);
    if (!can_unroll(spot, times)) {
        if (!is_restrict)
            try_restrict_alone(spot, advice);
        return;
    }
    Unrolling plain = {times, is_restrict, false}, apart = {times, true, false};
    double gain = gain_of_unrolling(spot, plain);
    if (is_much_better(spot, gain, 0)) {
        FunctionCopy copy = unroll(spot, plain);
        const char *text = SAY(spot, "unroll the loop %u times, and interleave the iterations", times);
        try_cure(spot, advice, &copy, (Cure){.kind = CURE_UNROLL, .text = text});
    }
    if (!is_restrict && is_much_better(spot, gain_of_unrolling(spot, apart), gain)) {
        FunctionCopy copy = unroll(spot, apart);
        const char *text =
            SAY(spot,
                "if the arrays never overlap, unroll the loop %u times with all its loads before its "
                "stores: in C, declare the pointers restrict",
                times);
        try_cure(spot, advice, &copy, (Cure){.kind = CURE_RESTRICT, .text = text});
    }
}

void advise_on_accumulator(HotSpot *spot)
{
    enum { PARTS = 4 };
    if (!can_unroll(spot, PARTS))
        return;
    const CopyBlock *block = &spot->base->blocks[spot->blocks.items[0]];
    const CopyOp *op = NULL;
    uint32_t sums = 0;
    for (uint32_t i = block->count; i--;) {
        if (is_sum(block, &block->ops[i].code)) {
            op = &block->ops[i];
            sums++;
        }
    }
    if (!op || sums >= PARTS)
        return;
    Unrolling split = {PARTS, false, true};
    if (!is_much_better(spot, gain_of_unrolling(spot, split),
                        gain_of_unrolling(spot, (Unrolling){PARTS, false, false})))
        return;
    Timing *timing = spot->timing;
    Advice advice = {ADVICE_ACCUMULATOR, .instruction = op->origin, .related = NO_INDEX};
    advice.problem = SAY(spot, "each %s waits for the sum in %s from the iteration before, a recurrence",
                         op->code.opcode->mnemonic,
                         program_register_name(&timing->arena, timing->program, op->origin, op->code.writes));
    FunctionCopy copy = unroll(spot, split);
    Cure cure = {
        .kind = CURE_UNROLL,
        .text = "unroll the loop 4 times with 4 sums, and add those after it; floats will round differently"};
    try_cure(spot, &advice, &copy, cure);
    advise_on_work(spot, advice);
}
