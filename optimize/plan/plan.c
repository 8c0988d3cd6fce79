/* Makes a plan from the original, and chooses the paths along which every version of it is timed. */
#include "optimize/plan/plan.h"

#include <stdlib.h>

#include "optimize/legality/promises.h"

enum { SEARCH_STEPS_PER_OP = 6000 };
/* In instructions. A window reaches back as far as a hint does. */
enum { WHOLE_LIMIT = 400, LOOP_LIMIT = 256, MARGIN_AFTER = 32 };
/* In regions, since many small ones take far longer to time than their instructions would suggest. */
enum { WHOLE_REGIONS = 48, MOST_BEFORE = 16, MOST_AFTER = 4 };

static bool is_taken(const Body *body, const Region *region)
{
    uint32_t index = (uint32_t)(region - body->regions);
    /* The test before a jump through a table checks the range, and most values have a case. */
    if (region->next != NO_INDEX && region->target != NO_INDEX &&
        body->flow.blocks[region->next].edge_count > 2)
        return false;
    if (region->target <= index)
        return true;
    return region->is_on_path && region->next != NO_INDEX && !body->regions[region->next].is_on_path;
}

/* A hinted branch is timed as taken. */
static void mark_hinted(const Body *body, Guide *guides)
{
    const Instruction *code = &body->program->instructions.items[body->function->first];
    for (uint32_t i = 0; i < body->function->count; i++) {
        if (code[i].opcode->kind != KIND_HINT)
            continue;
        uint32_t branch = program_instruction_at(body->program, body->function, code[i].hinted_branch);
        if (branch != NO_INDEX && !guides[branch].has_way)
            guides[branch].has_way = guides[branch].taken = true;
    }
}

Ops plan_written_ops(const Plan *plan, uint32_t region)
{
    const Region *whole = &plan->body.regions[region];
    Ops ops = {0};
    for (uint32_t i = whole->first; i < whole->first + whole->count; i++) {
        Op op = op_copy_of(&plan->body.program->instructions.items[i], i);
        if (opcode_is_branch(op.code.opcode))
            op.piece = whole->target;
        if (!opcode_is_nop(op.code.opcode) && op.code.opcode->unit != UNIT_HBR)
            VECTOR_PUSH(ops, op);
    }
    return ops;
}

static Piece piece_of(const Plan *plan, uint32_t index, Guide *guides)
{
    const Body *body = &plan->body;
    const Region *region = &body->regions[index];
    Piece piece = {.region = index,
                   .next = index + 1 < body->count ? index + 1 : NO_INDEX,
                   .stands_for = index,
                   .iterations = 1};
    if (region->loop && region->loop->header == region->first) {
        guides[region->first].passes = piece.passes = region->loop->passes;
    }
    piece.ops = plan_written_ops(plan, index);
    if (branch_of(&piece)) {
        Guide *guide = &guides[region->first + region->count - 1];
        if (!guide->has_way)
            guide->taken = is_taken(body, region);
        Op *branch = &piece.ops.items[piece.ops.count - 1];
        branch->taken = guide->taken;
        branch->has_probability = guide->has_probability;
        branch->probability = guide->probability;
        guide->has_way = true;
    }
    return piece;
}

static HangGuard guard_at(const Body *body, const Region *region, const Guide *guides)
{
    uint32_t end = body->function->first + body->function->count, run = 0, prefetches = 0;
    for (uint32_t i = region->first; i < end && run < HANG_RUN; i++, run++) {
        const Opcode *opcode = body->program->instructions.items[i].opcode;
        prefetches += opcode->kind == KIND_PREFETCH &&
                      run <= (prefetches ? SECOND_PREFETCH_WITHIN : FIRST_PREFETCH_WITHIN);
        if (ends_run(opcode, guides[i].has_way && guides[i].taken))
            break;
    }
    return prefetches >= 2 ? GUARD_PRESENT : run == HANG_RUN ? GUARD_MISSING : GUARD_NOT_NEEDED;
}

void plan_start(Plan *plan, const Timing *timing, uint32_t function, const bool *is_entered,
                const Registers *preserved, VisibleRegisters visible, const OptimizeOptions *options,
                Guide *guides)
{
    *plan = (Plan){.options = options,
                   .no_alias = promises_no_alias(options, &timing->program->functions.items[function])};
    Body *body = &plan->body;
    body_build(body, timing, function, is_entered);
    for (uint32_t i = 0; i < body->count; i++)
        plan->calls_host |= instruction_may_call_host(region_last(body, &body->regions[i]));
    if (plan->calls_host)
        visible = (VisibleRegisters){ALL_REGISTERS, ALL_REGISTERS};
    body->scratch = registers_without(ALL_REGISTERS, registers_union(visible.to_callees, visible.to_callers));
    body->live = find_live_registers(&body->flow, visible);
    body->aliases = find_aliases(&body->flow, preserved, options->abi);

    plan->notes = ARENA_NEW(&body->flow.arena, RegionNotes, body->count);
    mark_hinted(body, guides);
    for (uint32_t i = 0; i < body->count; i++)
        plan->notes[i].guard = guard_at(body, &body->regions[i], guides);
    for (uint32_t i = 0; i < body->count; i++)
        VECTOR_PUSH(plan->pieces, piece_of(plan, i, guides));
}

static void free_pieces(Plan *plan)
{
    for (uint32_t i = 0; i < plan->pieces.count; i++)
        free(plan->pieces.items[i].ops.items);
    free(plan->pieces.items);
}

void plan_free(Plan *plan)
{
    free_pieces(plan);
    body_free(&plan->body);
    *plan = (Plan){0};
}

Plan plan_save(const Plan *plan)
{
    Plan saved = {0};
    for (uint32_t i = 0; i < plan->pieces.count; i++) {
        VECTOR_PUSH(saved.pieces, plan->pieces.items[i]);
        saved.pieces.items[i].ops = ops_copy(&plan->pieces.items[i].ops);
    }
    return saved;
}

void plan_restore(Plan *plan, const Plan *saved)
{
    free_pieces(plan);
    plan->pieces = saved->pieces;
    plan->unseen_gain = 0;
}

uint32_t plan_add_piece(Plan *plan, uint32_t after, Role role)
{
    Piece piece = {.region = plan->pieces.items[after].region,
                   .next = plan->pieces.items[after].next,
                   .stands_for = NO_INDEX,
                   .role = role,
                   .iterations = 1};
    plan->pieces.items[after].next = plan->pieces.count;
    VECTOR_PUSH(plan->pieces, piece);
    return plan->pieces.count - 1;
}

Task plan_task(Plan *plan, uint32_t region, const Ops *ops)
{
    return (Task){.ops = ops->items,
                  .count = ops->count,
                  .machine = plan->options->timing->machine,
                  .live_in = plan->body.live[region].in,
                  .live_out = plan->body.live[region].out,
                  .aliases = &plan->body.aliases,
                  .no_alias = plan->no_alias,
                  .own_hint = NO_INDEX,
                  .effort = SEARCH_STEPS_PER_OP};
}

uint32_t plan_loop_start(const Plan *plan, uint32_t region)
{
    while (plan->pieces.items[region].role == ROLE_PROLOGUE)
        region = plan->pieces.items[region].next;
    return region;
}

static uint32_t size_of(const Body *body, uint32_t first, uint32_t end)
{
    return body->regions[end - 1].first + body->regions[end - 1].count - body->regions[first].first;
}

Window window_around(const Plan *plan, uint32_t region)
{
    const Body *body = &plan->body;
    if (body->function->count <= WHOLE_LIMIT && body->count <= WHOLE_REGIONS)
        return (Window){0, body->count, region};
    Window window = {region, region + 1, region};
    for (uint32_t last = region; last < body->count && size_of(body, region, last + 1) <= LOOP_LIMIT;
         last++) {
        uint32_t head = body->regions[last].target;
        if (head <= window.first && size_of(body, head, last + 1) <= LOOP_LIMIT)
            window = (Window){head, last + 1, region};
    }
    uint32_t first = window.first, last = window.end - 1;
    while (window.first && first - window.first < MOST_BEFORE &&
           (window.first == first || size_of(body, window.first, region) < HINT_RANGE))
        window.first--;
    while (window.end < body->count && window.end - last <= MOST_AFTER &&
           size_of(body, last, window.end) < body->regions[last].count + MARGIN_AFTER)
        window.end++;
    return window;
}
