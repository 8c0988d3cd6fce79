/* Lays a copy out and times it along the walk. */
#include "sched/advice/trial/copy.h"

#include <stdlib.h>

#include "sched/paths/guess.h"

static CopyOp op_of_instruction(const Flow *flow, uint32_t index)
{
    const Instruction *code = &flow->instructions[index];
    CopyOp op = {*code, index, NO_INDEX, NO_INDEX, 0, NULL};
    const Function *callee = direct_callee(flow->program, code);
    if (callee && is_hintless(flow->program, callee))
        op.hintless_callee = callee;
    bool is_hint = code->opcode->kind == KIND_HINT;
    uint32_t target = is_hint || opcode_is_branch(code->opcode) ? flow_direct_target(flow, code) : NO_INDEX;
    if (target != NO_INDEX && flow->blocks[flow_block_of(flow, target)].first == target)
        op.target = flow_block_of(flow, target);
    if (is_hint)
        op.hinted = program_instruction_at(flow->program, flow->function, code->hinted_branch);
    return op;
}

static uint32_t original_address(const Flow *flow, uint32_t block)
{
    return flow->instructions[flow->blocks[block].first].address;
}

/* Places the blocks that are moved, or those that are not. */
static uint32_t place_blocks(FunctionCopy *copy, bool moved, uint32_t address)
{
    const Flow *flow = copy->base->flow;
    uint32_t before = NO_INDEX;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        CopyBlock *block = &copy->blocks[b];
        if (block->is_moved != moved)
            continue;
        if (b) /* a jump table may lie between two blocks */
            address += original_address(flow, b) - flow->instructions[flow->blocks[b].first - 1].address - 4;
        if (block->count && before != NO_INDEX &&
            (address - original_address(flow, b)) % 8 != (block->is_shifted ? 4 : 0)) {
            CopyOp pad = blank_op(address % 8 ? OP_LNOP : OP_NOP);
            pad.code.address = address;
            copy_splice(copy, before, copy->blocks[before].count, 0, &pad, 1);
            copy->padded_after = block_last(&flow->blocks[before]);
            address += 4;
        }
        block->address = address;
        for (CopyOp *op = block->ops; op < block->ops + block->count; op++, address += 4) {
            op->code.address = address;
            if (op->origin != NO_INDEX)
                copy->base->addresses[op->origin - flow->function->first] = address;
            before = b;
        }
    }
    return address;
}

/* Says whether every hint reaches its branch (H5). */
static bool lay_out_copy(FunctionCopy *copy)
{
    const Flow *flow = copy->base->flow;
    CopyBlock *prelude = &copy->blocks[flow->block_count];
    for (uint32_t i = 0; i < prelude->count; i++)
        prelude->ops[i].code.address = original_address(flow, 0) + 4 * i;
    place_blocks(copy, true, place_blocks(copy, false, original_address(flow, 0) + 4 * prelude->count));
    bool reaches = true;
    for (CopyBlock *block = copy->blocks; block <= prelude; block++) {
        for (uint32_t i = 0; i < block->count; i++) {
            CopyOp *op = &block->ops[i];
            if (op->target != NO_INDEX)
                op->code.immediate.value = (int32_t)copy->blocks[op->target].address;
            if (op->hinted == NO_INDEX)
                continue;
            op->code.hinted_branch = copy->base->addresses[op->hinted - flow->function->first];
            reaches &= hint_reaches(op->code.address, op->code.hinted_branch);
        }
    }
    return reaches;
}

static void note_slot(Baseline *base, uint32_t instruction, const Slot *slot, double weight)
{
    uint32_t at = instruction - base->flow->function->first;
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        base->breakdowns[at].causes[cause] += weight * slot->cycles[cause];
    if (slot_stall_cycles(slot) >= slot_stall_cycles(&base->worst[at]))
        base->worst[at] = *slot;
}

/* Goes to the callee, through it as far as its first branch, and back. */
static void time_hintless_call(const Baseline *base, const CopyOp *call, Pipeline *pipeline, Slot *slot)
{
    const Function *callee = call->hintless_callee;
    const Instruction *code = &base->flow->instructions[callee->first];
    uint32_t length = straight_length(base->flow->program, callee);
    Instruction back = blank_op(OP_BR).code;
    back.reads[0] = call->code.writes;
    back.address = callee->address + 4 * length;
    Slot unused;
    pipeline_issue(pipeline, &call->code, call->origin,
                   &(Outcome){.target = call->code.immediate, .taken = true}, slot);
    for (uint32_t i = 0; i < length; i++) /* a wait for their results is blamed on the call */
        guess_issue(pipeline, &code[i], call->origin, false, code[i].immediate, &unused);
    guess_issue(pipeline, &back, call->origin, true,
                (Immediate){(int32_t)call->code.address + 4, pipeline->section, NO_INDEX}, &unused);
    *base->budget -= length;
}

static void time_step(const FunctionCopy *copy, const WalkStep *step, Pipeline *pipeline, bool notes)
{
    const CopyBlock *block = &copy->blocks[step->block];
    block = block->runs_as ? block->runs_as : block;
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        const Opcode *opcode = op->code.opcode;
        bool jumps = opcode_is_branch(opcode) && !opcode_links(opcode);
        bool taken = opcode_is_conditional(opcode) ? jumps && step->taken != block->is_inverted
                                                   : opcode_is_branch(opcode);
        Immediate target = guess_target(&op->code);
        if (jumps && opcode_is_indirect(opcode) && step->to != NO_INDEX)
            target = (Immediate){(int32_t)copy->blocks[step->to].address, pipeline->section, NO_INDEX};
        Slot slot;
        if (op->hintless_callee)
            time_hintless_call(copy->base, op, pipeline, &slot);
        else
            guess_issue(pipeline, &op->code, op->origin == NO_INDEX ? 0 : op->origin, taken, target, &slot);
        if (notes)
            note_slot(copy->base, op->origin, &slot, step->weight);
        if (jumps && taken)
            break;
    }
    *copy->base->budget -= block->count;
}

/* An unrolled loop goes round less often, and is left as often as before. */
static double weight_of_step(const FunctionCopy *copy, const WalkStep *step)
{
    const Baseline *base = copy->base;
    uint32_t unrolled = copy->blocks[step->block].unrolled;
    if (!unrolled || step->to != step->block)
        return step->weight;
    double runs = base->profile->instructions[base->flow->blocks[step->block].first].count;
    double repeats = times_taken(base->flow, base->profile, step->block);
    return step->weight * (runs / unrolled - (runs - repeats)) / repeats;
}

static double time_copy(const FunctionCopy *copy, bool notes)
{
    const Baseline *base = copy->base;
    Pipeline pipeline;
    double cycles = 0;
    for (uint32_t s = 0; s < base->walk.count; s++) {
        const WalkStep *step = &base->walk.items[s];
        if (!s || step->starts_call)
            pipeline_init(&pipeline, base->machine, base->flow->function->section, 0);
        int64_t start = pipeline.cycle;
        if (step->starts_call && !step->block)
            time_step(copy, &(WalkStep){.block = base->flow->block_count}, &pipeline, false);
        time_step(copy, step, &pipeline, notes);
        cycles += weight_of_step(copy, step) * (double)(pipeline.cycle - start);
    }
    return cycles;
}

FunctionCopy copy_open(Baseline *base)
{
    FunctionCopy copy = {.base = base, .padded_after = NO_INDEX};
    copy.blocks = arena_copy(&copy.arena, base->blocks, base->flow->block_count + 1, sizeof(CopyBlock));
    *base->budget -= base->flow->block_count;
    return copy;
}

double copy_gain(FunctionCopy *copy)
{
    *copy->base->budget -= copy->base->flow->function->count;
    if (*copy->base->budget <= 0 || !lay_out_copy(copy))
        return 0;
    return copy->base->cycles - time_copy(copy, false) + copy->saved_elsewhere;
}

void baseline_open(Baseline *base, const Flow *flow, const Profile *profile, Machine machine, int64_t *budget)
{
    *base = (Baseline){
        .flow = flow, .profile = profile, .machine = machine, .walk = walk_of_profile(flow, profile)};
    base->budget = budget;
    /* What the ABI keeps, and one result. Blocks with calls see to their arguments themselves. */
    Registers visible = registers_without(ALL_REGISTERS, VOLATILE_REGISTERS);
    registers_add(&visible, FIRST_ARGUMENT_REGISTER);
    base->live = find_live_registers(flow, (VisibleRegisters){.to_callers = visible});
    uint32_t count = flow->function->count;
    base->addresses = ARENA_NEW(&base->arena, uint32_t, count);
    base->breakdowns = ARENA_NEW(&base->arena, Breakdown, count);
    base->worst = ARENA_NEW(&base->arena, Slot, count);
    base->blocks = ARENA_NEW(&base->arena, CopyBlock, flow->block_count + 1);
    base->blocks[flow->block_count].ops = ARENA_NEW(&base->arena, CopyOp, 1);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        base->blocks[b] =
            (CopyBlock){.ops = ARENA_NEW(&base->arena, CopyOp, block->count), .count = block->count};
        for (uint32_t i = 0; i < block->count; i++)
            base->blocks[b].ops[i] = op_of_instruction(flow, block->first + i);
    }
    FunctionCopy copy = copy_open(base);
    lay_out_copy(&copy);
    base->cycles = time_copy(&copy, true);
    arena_free(&copy.arena);
}

void baseline_close(Baseline *base)
{
    free(base->walk.items);
    free(base->live);
    arena_free(&base->arena);
}
