/* Makes a plan from the original, and chooses the paths along which every version of it is timed. */
#include <stdlib.h>

#include "optimize/plan/plan.h"

/* A longer block is scheduled in parts, which bounds the time that its pairs of accesses take. */
enum { MAX_REGION = 512 };

static const double heaviest = 1e12;

static double weight_of(const Timing *timing, const LoopTiming *loop)
{
    double weight = 1;
    for (; loop && weight < heaviest;
         loop = loop->parent == NO_INDEX ? NULL : &timing->loops.items[loop->parent])
        weight *= (double)MAXIMUM(loop->trips, 2);
    return weight;
}

static Region region_of_block(const Flow *flow, const Timing *timing, const Block *block)
{
    Region region = {block->first, block->count, &flow->instructions[block_last(block)], .next = NO_INDEX,
                     .target = NO_INDEX};
    for (const Edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        if (!edge->taken)
            region.next = edge->to;
        else if (!opcode_is_indirect(region.last->opcode))
            region.target = edge->to;
    }
    if (timing->loop_of[block->first] != NO_INDEX)
        region.loop = &timing->loops.items[timing->loop_of[block->first]];
    region.is_header = region.loop && region.loop->header == block->first;
    region.weight = weight_of(timing, region.loop);
    region.is_on_path = region.loop && region.loop->is_fallback;
    for (uint32_t i = block->first; i <= block_last(block); i++)
        region.is_on_path |= timing->estimate.instructions[i].cycles > 0;
    return region;
}

static bool is_taken(const Plan *plan, const Region *region)
{
    uint32_t index = (uint32_t)(region - plan->regions);
    /* The test before a jump through a table checks the range, and most values have a case. */
    if (region->next != NO_INDEX && region->target != NO_INDEX &&
        plan->flow.blocks[region->next].edge_count > 2)
        return false;
    if (region->target <= index)
        return true;
    return region->is_on_path && region->next != NO_INDEX && !plan->regions[region->next].is_on_path;
}

/* A hinted branch is timed as taken. */
static void mark_hinted(const Plan *plan, Guide *guides)
{
    const Instruction *code = &plan->code[plan->function->first];
    for (uint32_t i = 0; i < plan->function->count; i++) {
        if (code[i].opcode->kind != KIND_HINT)
            continue;
        uint32_t branch = program_instruction_at(plan->program, plan->function, code[i].hinted_branch);
        if (branch != NO_INDEX && !guides[branch].has_way)
            guides[branch].has_way = guides[branch].taken = true;
    }
}

Ops plan_written_ops(const Plan *plan, uint32_t region)
{
    const Region *whole = &plan->regions[region];
    Ops ops = {0};
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        Op op = op_copy_of(&plan->code[i], i);
        if (opcode_is_branch(op.code.opcode))
            op.piece = whole->target;
        if (!instruction_is_inert(&op.code))
            VECTOR_PUSH(ops, op);
    }
    return ops;
}

static Piece piece_of(const Plan *plan, uint32_t index, Guide *guides)
{
    const Region *region = &plan->regions[index];
    Piece piece = {.region = index,
                   .next = index + 1 < plan->region_count ? index + 1 : NO_INDEX,
                   .stands_for = index,
                   .iterations = 1};
    if (region->is_header)
        guides[region->first].passes = piece.passes = region->loop->passes;
    piece.ops = plan_written_ops(plan, index);
    Op *branch = branch_of(&piece);
    if (branch) {
        Guide *guide = &guides[region->first + region->count - 1];
        if (!guide->has_way)
            guide->taken = is_taken(plan, region);
        branch->taken = guide->taken;
        branch->has_probability = guide->has_probability;
        branch->probability = guide->probability;
        guide->has_way = true;
    }
    return piece;
}

static HangGuard guard_at(const Plan *plan, const Region *region, const Guide *guides)
{
    uint32_t end = plan->function->first + plan->function->count, run = 0, prefetches = 0;
    for (uint32_t i = region->first; i < end && run < HANG_RUN; i++, run++) {
        const Opcode *opcode = plan->code[i].opcode;
        prefetches += opcode->kind == KIND_PREFETCH &&
                      run <= (prefetches ? SECOND_PREFETCH_WITHIN : FIRST_PREFETCH_WITHIN);
        if (ends_run(opcode, guides[i].has_way && guides[i].taken))
            break;
    }
    return prefetches >= 2 ? GUARD_PRESENT : run == HANG_RUN ? GUARD_MISSING : GUARD_NOT_NEEDED;
}

/* By the ABI, only the running function keeps anything below the stack pointer. */
static int32_t find_idle_slot(const Plan *plan)
{
    const Function *function = plan->function;
    int32_t lowest = 0;
    bool has_frame = false, is_copied = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *code = &plan->code[i];
        bool has_offset = code->immediate.section == SECTION_CONSTANT &&
                          (code->opcode->operands[1] == OPERAND_S14 || instruction_is(code, OP_AI)) &&
                          code->reads[instruction_base_operand(code)] == STACK_REGISTER;
        if (!has_frame && code->writes == STACK_REGISTER && !instruction_reads(code, STACK_REGISTER))
            return 0; /* start-up code, which has no stack before this */
        has_frame |= code->writes == STACK_REGISTER;
        is_copied |=
            instruction_reads(code, STACK_REGISTER) && !(has_offset && instruction_accesses_memory(code));
        if (has_offset && code->writes != STACK_REGISTER)
            lowest = MINIMUM(lowest, code->immediate.value);
    }
    int32_t slot = (lowest & -QUADWORD_BYTES) - QUADWORD_BYTES;
    return (has_frame || !is_copied) && slot >= operand_fields[OPERAND_S10].low ? slot : 0;
}

void plan_start(Plan *plan, const Timing *timing, uint32_t function, const bool *is_entered,
                const Registers *preserved, VisibleRegisters visible, Guide *guides)
{
    Flow *flow = &plan->flow;
    plan->program = timing->program;
    plan->function = &plan->program->functions.items[function];
    plan->code = plan->program->instructions.items;
    plan->machine = plan->options->timing->machine;
    flow_build_with(flow, plan->program, plan->function, (FlowCuts){true, is_entered, .longest = MAX_REGION});
    for (uint32_t i = 0; i < plan->function->count; i++) {
        const Instruction *code = &plan->code[plan->function->first + i];
        plan->mentioned = registers_union(plan->mentioned, registers_named_by(code));
        plan->reads_flags |= instruction_is(code, OP_FSCRRD);
        plan->calls_host |= instruction_may_call_host(code);
    }
    if (plan->calls_host)
        visible = (VisibleRegisters){ALL_REGISTERS, ALL_REGISTERS};
    plan->scratch = registers_without(ALL_REGISTERS, registers_union(visible.to_callees, visible.to_callers));
    plan->live = find_live_registers(flow, visible);
    plan->aliases = find_aliases(flow, preserved, plan->follows_abi);
    plan->idle_slot = plan->follows_abi ? find_idle_slot(plan) : 0;

    plan->region_count = flow->block_count;
    plan->regions = ARENA_NEW(&flow->arena, Region, plan->region_count);
    plan->notes = ARENA_NEW(&flow->arena, RegionNotes, plan->region_count);
    mark_hinted(plan, guides);
    for (uint32_t i = 0; i < plan->region_count; i++) {
        plan->regions[i] = region_of_block(flow, timing, &flow->blocks[i]);
        plan->regions[i].guard = guard_at(plan, &plan->regions[i], guides);
    }
    for (uint32_t i = 0; i < plan->region_count; i++)
        VECTOR_PUSH(plan->pieces, piece_of(plan, i, guides));
}

void plan_free(Plan *plan)
{
    for (uint32_t i = 0; i < plan->pieces.count; i++)
        free(plan->pieces.items[i].ops.items);
    free(plan->pieces.items);
    free(plan->live);
    flow_free(&plan->flow);
}
