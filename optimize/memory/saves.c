/* What needs registers is tried twice, without more of them and with them. They are saved if the difference
 * pays. */
#include "optimize/memory/saves.h"

#include <stdlib.h>

#include "optimize/branches/branches.h"
#include "optimize/branches/idle_slot.h"
#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/modulo.h"
#include "optimize/modulo/simple_loop.h"

/* A register costs two instructions. It must win four times their cycles. */
enum { MAX_SAVES = 24, CYCLES_PER_SAVE = 8 };
/* What selects and merged exits are given, and the least that a branch costs in each iteration. */
enum { SAVES_FOR_BRANCHES = 12, BRANCH_CYCLES = 4 };

/* Only those that a callee must preserve. To read a volatile one would make it look like an argument. */
static Registers unused_registers(const Body *body, unsigned most)
{
    Registers unused = NO_REGISTERS;
    for (unsigned r = FIRST_PRESERVED_REGISTER; r < REGISTER_COUNT && registers_count(unused) < most; r++)
        if (!registers_have(&body->mentioned, r) && !registers_have(&body->scratch, r))
            registers_add(&unused, r);
    return unused;
}

static Pipelining try_with(Plan *plan, uint32_t region, const uint8_t *tested_distances, Registers more)
{
    Ops ops = plan_written_ops(plan, region);
    Task task = loop_task(plan, region, &ops, tested_distances);
    task.live_in = registers_without(task.live_in, more);
    task.live_out = registers_without(task.live_out, more);
    Trial trial;
    Pipelining found = modulo_search(&trial, plan, region, task);
    trial_end(&trial, false);
    free(ops.items);
    found.borrowed = registers_without(more, registers_without(more, found.borrowed));
    return found;
}

static Registers registers_to_save(Plan *plan, uint32_t region)
{
    LiveRegisters live = plan->body.live[region];
    if (registers_count(registers_without(LENDABLE_REGISTERS, registers_union(live.in, live.out))) >=
        MAX_SAVES)
        return NO_REGISTERS;
    OverlapTest test = overlap_test_for(plan, region);
    double without = try_with(plan, region, test.distances, NO_REGISTERS).cycles;
    Pipelining with = {without, NO_REGISTERS};
    if (without > least_interval(plan, region, &plan_piece(plan, region)->ops, test.distances))
        with = try_with(plan, region, test.distances, unused_registers(&plan->body, MAX_SAVES));
    overlap_test_free(&test);
    double gain = (without - with.cycles) * plan_piece(plan, region)->passes;
    return gain >= CYCLES_PER_SAVE * registers_count(with.borrowed) ? with.borrowed : NO_REGISTERS;
}

static bool moves_stack(const Ops *ops)
{
    for (uint32_t i = 0; i < ops->count; i++)
        if (ops->items[i].code.writes == STACK_REGISTER)
            return true;
    return false;
}

/* Puts a store or a load of each register into `ops` at a position. */
static void put_accesses(Ops *ops, uint32_t at, OpcodeId id, Registers saved, int32_t idle_slot)
{
    int32_t slot = idle_slot;
    for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
        if (!registers_have(&saved, r))
            continue;
        Op access = id == OP_STQD ? op_on_registers(id, NO_REGISTER, r, STACK_REGISTER, NO_REGISTER)
                                  : op_with_number(id, r, STACK_REGISTER, 0);
        access.code.immediate.value = slot -= QUADWORD_BYTES;
        ops_insert(ops, at++, access);
    }
}

static void add_saves(Plan *plan, uint32_t region, Registers saved, int32_t idle_slot)
{
    uint32_t before = plan_add_preheader(plan, region), after = plan_add_piece(plan, region, ROLE_REGION);
    put_accesses(&plan_piece(plan, before)->ops, 0, OP_STQD, saved, idle_slot);
    put_accesses(&plan_piece(plan, after)->ops, 0, OP_LQD, saved, idle_slot);
}

bool save_registers(Plan *plan)
{
    int32_t idle_slot = find_idle_slot(plan);
    if (!idle_slot || plan->calls_host)
        return false;
    /* All trials come first, since they need each region to be one piece. */
    Registers *saved = alloc_zeroed(plan->body.count, sizeof *saved);
    for (uint32_t region = 0; region < plan->body.count; region++)
        if (may_get_preheader(plan, region) && !moves_stack(&plan_piece(plan, region)->ops))
            saved[region] = registers_to_save(plan, region);
    bool has_changed = false;
    for (uint32_t region = 0; region < plan->body.count; region++) {
        if (registers_count(saved[region]))
            add_saves(plan, region, saved[region], idle_slot);
        has_changed |= registers_count(saved[region]) > 0;
    }
    free(saved);
    return has_changed;
}

/* Whether it is entered only at its start, keeps the stack pointer, and leaves only by plain returns. */
static bool is_plain_leaf(const Plan *plan)
{
    const Body *body = &plan->body;
    for (uint32_t i = 0; i < body->count; i++) {
        const Region *region = &body->regions[i];
        const Instruction *last = region_last(body, region);
        bool returns = last->opcode->kind == KIND_JUMP_IND && !instruction_is_computed_jump(last);
        bool stays = !instruction_calls_out(last) && (!ends_region(last) || region->target != NO_INDEX) &&
                     (opcode_ends_flow(last->opcode) || region->next != NO_INDEX);
        const Ops *ops = &plan_piece(plan, i)->ops;
        if (ops->count && (!(returns || stays) || moves_stack(ops) || (i && body->flow.blocks[i].is_entry)))
            return false;
    }
    return !body->flow.blocks[0].predecessor_count;
}

/* The runs of the loops' tests that would be left after a round, if it had more registers. */
static double tests_left(Plan *plan, bool (*edit)(Plan *plan), Registers more)
{
    Plan started = plan_save(plan);
    LiveRegisters *live = plan->body.live;
    plan->body.live = alloc_zeroed(plan->body.count, sizeof *live);
    for (uint32_t i = 0; i < plan->body.count; i++)
        plan->body.live[i] =
            (LiveRegisters){registers_without(live[i].in, more), registers_without(live[i].out, more)};
    edit(plan);
    double runs = 0;
    FOR_EACH_PIECE (id, plan, whole_of(plan)) {
        const Piece *piece = plan_piece(plan, id);
        const Region *region = &plan->body.regions[piece->region];
        /* The tests that merged exits add after their loop stand for no region. */
        if (branch_of(piece) && branch_of(piece)->code.opcode->kind == KIND_COND && region->loop &&
            region->is_on_path && piece->stands_for != NO_INDEX)
            runs += region->weight;
    }
    free(plan->body.live);
    plan->body.live = live;
    plan_restore(plan, &started);
    return runs;
}

bool save_registers_for_branches(Plan *plan)
{
    int32_t idle_slot = find_idle_slot(plan);
    if (!idle_slot || !is_plain_leaf(plan))
        return false;
    Registers saved = unused_registers(&plan->body, SAVES_FOR_BRANCHES);
    double fewer = tests_left(plan, make_selects, NO_REGISTERS) - tests_left(plan, make_selects, saved) +
                   tests_left(plan, merge_exits, NO_REGISTERS) - tests_left(plan, merge_exits, saved);
    if (fewer * BRANCH_CYCLES < CYCLES_PER_SAVE * SAVES_FOR_BRANCHES)
        return false;
    for (uint32_t i = 0; i < plan->body.count; i++) {
        Piece *piece = plan_piece(plan, i);
        if (branch_of(piece) && branch_of(piece)->code.opcode->kind == KIND_JUMP_IND)
            put_accesses(&piece->ops, piece->ops.count - 1, OP_LQD, saved, idle_slot);
    }
    put_accesses(&plan_piece(plan, 0)->ops, 0, OP_STQD, saved, idle_slot);
    return true;
}
