/* A loop with several exits becomes one block with one test, of whether any exit is due. So the last
 * iteration runs to its end. The code after the loop finds the exit that was due first, and puts back the
 * registers that were overwritten after it. */
#include <stdlib.h>

#include "optimize/branches/routes.h"
#include "optimize/branches/speculation.h"
#include "optimize/edits.h"

enum { MAX_PARTS = 6, MAX_OPS = 128, LEAST_PASSES = 4 };

/* One block of the loop. */
typedef struct {
    const Op *test; /* of its exit, or null */
    bool leaves_if_taken;
    uint32_t exit;
    Registers later; /* those that are written after it */
    uint8_t flag;    /* not zero if the exit is due */
    Ops restores;
} LoopPart;

typedef struct {
    Routes *routes;
    uint32_t regions[MAX_PARTS], count;
    LoopPart parts[MAX_PARTS];
    uint32_t exits, last_exit;
} ExitMerger;

static uint32_t work_of(const Piece *piece)
{
    return piece->ops.count - (branch_of(piece) != NULL);
}

/* Adds a region, and gives the next; or NO_INDEX if the loop is no single chain of blocks. */
static uint32_t add_part(ExitMerger *merger, uint32_t region)
{
    const Plan *plan = merger->routes->plan;
    const Piece *piece = plan_piece(plan, region);
    Successors ways = ways_from(merger->routes, region);
    uint32_t loop = plan->flow.blocks[merger->regions[0]].loop;
    bool stays[2] = {flow_loop_holds(&plan->flow, loop, ways.to[0]),
                     flow_loop_holds(&plan->flow, loop, ways.to[1])};
    const Op *test = test_of(merger->routes, region);
    if (stays[0] == stays[1] || (branch_of(piece) && !test && !ends_in(piece, KIND_JUMP)))
        return NO_INDEX;
    for (uint32_t i = 0; i < work_of(piece); i++) {
        const Op *op = &piece->ops.items[i];
        if (merger->exits ? !may_speculate(plan, op) : is_barrier(&op->code) || ends_region(&op->code))
            return NO_INDEX;
        for (uint32_t k = 0; k < merger->count; k++)
            registers_add(&merger->parts[k].later, op->code.writes);
    }
    merger->exits += test != NULL;
    merger->last_exit = test ? merger->count : merger->last_exit;
    merger->regions[merger->count] = region;
    merger->parts[merger->count++] =
        (LoopPart){.test = test, .leaves_if_taken = stays[0], .exit = ways.to[stays[0]]};
    return ways.to[stays[1]];
}

static bool find_parts(ExitMerger *merger, uint32_t header)
{
    uint32_t region = merger->regions[0] = header, size = 0;
    do {
        size += plan_piece(merger->routes->plan, region)->ops.count;
        region = add_part(merger, region);
    } while (region != NO_INDEX && region != header && merger->count < MAX_PARTS &&
             is_private(merger->routes, region));
    return region == header && merger->exits > 1 && size <= MAX_OPS;
}

static Registers busy_registers(const ExitMerger *merger)
{
    Registers busy = live_into(merger->routes, merger->regions[0]);
    for (uint32_t i = 0; i < merger->count; i++) {
        busy = registers_union(busy, ops_named(&plan_piece(merger->routes->plan, merger->regions[i])->ops));
        if (merger->parts[i].test)
            busy = registers_union(busy, live_into(merger->routes, merger->parts[i].exit));
    }
    return busy;
}

/* Keeps what an exit needs of the state at its test. */
static void save_for_exit(MergedBlock *block, const Routes *routes, LoopPart *part)
{
    part->flag = merged_flag(block, part->test, part->test->code.reads[0], part->leaves_if_taken);
    if (registers_have(&part->later, part->flag))
        part->flag = merged_copy(block, part->flag);
    for (Registers lost = registers_common(live_into(routes, part->exit), part->later);
         !registers_are_none(lost);) {
        uint8_t r = (uint8_t)registers_take_first(&lost);
        VECTOR_PUSH(part->restores, op_move(r, merged_copy(block, r)));
    }
}

static MergedBlock merge_parts(ExitMerger *merger)
{
    MergedBlock block = merged_block(busy_registers(merger));
    uint8_t any = NO_REGISTER;
    for (uint32_t i = 0; i < merger->count; i++) {
        LoopPart *part = &merger->parts[i];
        const Piece *piece = plan_piece(merger->routes->plan, merger->regions[i]);
        for (uint32_t k = 0; k < work_of(piece); k++)
            VECTOR_PUSH(block.ops, piece->ops.items[k]);
        if (!part->test)
            continue;
        save_for_exit(&block, merger->routes, part);
        any = any == NO_REGISTER
                  ? part->flag
                  : merged_add(&block, op_on_registers(OP_OR, NO_REGISTER, any, part->flag, NO_REGISTER));
    }
    Op test = *merger->parts[merger->last_exit].test;
    test.code.opcode = &opcode_table[OP_BRZ];
    test.code.reads[0] = any;
    test.piece = merger->regions[0];
    test.taken = true;
    test.has_probability = false;
    VECTOR_PUSH(block.ops, test);
    return block;
}

/* Whether an exit, and each after it, does just what the last does. */
static bool ends_like_last(const ExitMerger *merger, uint32_t first)
{
    for (const LoopPart *part = merger->parts + first; part <= merger->parts + merger->last_exit; part++)
        if (part->test && (part->restores.count || part->exit != merger->parts[merger->last_exit].exit))
            return first == merger->last_exit;
    return true;
}

/* After the loop, each exit in turn is skipped unless it was due. */
static void put_exits(ExitMerger *merger, Ops loop)
{
    Plan *plan = merger->routes->plan;
    uint32_t header = merger->regions[0];
    routes_absorb(merger->routes, merger->regions, merger->count);
    uint32_t last = routes_fill(merger->routes, header, loop, merger->parts[merger->last_exit].exit);
    for (uint32_t i = 0; i <= merger->last_exit; i++) {
        LoopPart *part = &merger->parts[i];
        if (!part->test)
            continue;
        plan_piece(plan, last)->ops.count = 0;
        uint32_t stub = plan_add_piece(plan, last, ROLE_REGION);
        routes_fill(merger->routes, stub, ops_copy(&part->restores), part->exit);
        if (ends_like_last(merger, i))
            return;
        Op skip = op_on_registers(OP_BRZ, NO_REGISTER, part->flag, NO_REGISTER, NO_REGISTER);
        skip.piece = plan_add_piece(plan, stub, ROLE_REGION);
        VECTOR_PUSH(plan_piece(plan, last)->ops, skip);
        last = skip.piece;
    }
}

static bool merge_loop(Routes *routes, uint32_t header)
{
    ExitMerger merger = {.routes = routes};
    if (!find_parts(&merger, header))
        return false;
    MergedBlock block = merge_parts(&merger);
    if (block.has_failed)
        free(block.ops.items);
    else
        put_exits(&merger, block.ops);
    for (uint32_t i = 0; i < merger.count; i++)
        free(merger.parts[i].restores.items);
    return !block.has_failed;
}

bool merge_exits(Plan *plan)
{
    Routes routes;
    routes_begin(&routes, plan);
    bool has_changed = false;
    for (uint32_t l = 0; l < plan->flow.loop_count; l++) {
        const Loop *loop = &plan->flow.loops[l];
        const Piece *header = plan_piece(plan, loop->header);
        if (loop->last_descendant == l && header->stands_for != NO_INDEX && header->passes >= LEAST_PASSES)
            has_changed |= merge_loop(&routes, loop->header);
    }
    routes_end(&routes);
    return has_changed;
}
