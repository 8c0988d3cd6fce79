/* What needs registers is tried twice, without more of them and with them. They are saved if the difference
 * pays. */
#include "optimize/edits.h"

#include <stdlib.h>

#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/loop.h"
#include "optimize/plan/trial.h"

/* A register costs two instructions. It must win four times their cycles. */
enum { MAX_SAVES = 24, CYCLES_PER_SAVE = 8 };
/* What selects and merged exits are given, and the least that a branch costs in each iteration. */
enum { SAVES_FOR_BRANCHES = 12, BRANCH_CYCLES = 4 };

/* Only those that a callee must preserve. To read a volatile one would make it look like an argument. */
static Registers unused_registers(const Plan *plan, unsigned most)
{
    Registers unused = NO_REGISTERS;
    for (unsigned r = FIRST_PRESERVED_REGISTER; r < REGISTER_COUNT && registers_count(unused) < most; r++)
        if (!registers_have(&plan->mentioned, r) && !registers_have(&plan->scratch, r))
            registers_add(&unused, r);
    return unused;
}

static Registers registers_to_save(Plan *plan, uint32_t region)
{
    LiveRegisters live = plan->live[region];
    if (registers_count(lendable_besides(live.in, live.out)) >= MAX_SAVES)
        return NO_REGISTERS;
    OverlapTest test = overlap_test_for(plan, region);
    Ops ops = plan_written_ops(plan, region);
    SchedulingTask task = loop_task(plan, region, &ops, test.distances);
    Registers unused = unused_registers(plan, MAX_SAVES);
    double without = try_pipelining(plan, region, task, NO_REGISTERS).cycles;
    Pipelining with = {without, NO_REGISTERS};
    if (without > least_interval(task, plan->regions[region].loop->steady.cycles))
        with = try_pipelining(plan, region, task, unused);
    with.borrowed = registers_common(with.borrowed, unused);
    overlap_test_free(&test);
    free(ops.items);
    double gain = (without - with.cycles) * plan_piece(plan, region)->passes;
    return gain >= CYCLES_PER_SAVE * registers_count(with.borrowed) ? with.borrowed : NO_REGISTERS;
}

static bool moves_stack(const Ops *ops)
{
    Registers written = ops_written(ops);
    return registers_have(&written, STACK_REGISTER);
}

/* Puts a store or a load of each register into a piece, before its op `at`. */
static void put_accesses(Plan *plan, uint32_t piece, uint32_t at, OpcodeId id, Registers saved)
{
    for (int32_t slot = plan->idle_slot; !registers_are_none(saved); at++) {
        uint8_t r = (uint8_t)registers_take_first(&saved);
        Op access = id == OP_STQD ? op_on_registers(id, NO_REGISTER, r, STACK_REGISTER, NO_REGISTER)
                                  : op_with_number(id, r, STACK_REGISTER, 0);
        access.code.immediate.value = slot -= QUADWORD_BYTES;
        ops_insert(&plan_piece(plan, piece)->ops, at, access);
    }
}

bool save_registers(Plan *plan)
{
    if (!plan->idle_slot || plan->calls_host)
        return false;
    /* All trials come first, since they need each region to be one piece. */
    Registers *saved = alloc_zeroed(plan->region_count, sizeof *saved);
    for (uint32_t region = 0; region < plan->region_count; region++)
        if (may_get_preheader(plan, region) && !moves_stack(&plan_piece(plan, region)->ops))
            saved[region] = registers_to_save(plan, region);
    bool has_changed = false;
    for (uint32_t region = 0; region < plan->region_count; region++) {
        if (registers_are_none(saved[region]))
            continue;
        put_accesses(plan, plan_add_preheader(plan, region), 0, OP_STQD, saved[region]);
        put_accesses(plan, plan_add_piece(plan, region, ROLE_REGION), 0, OP_LQD, saved[region]);
        has_changed = true;
    }
    free(saved);
    return has_changed;
}

/* Whether it is entered only at its start, keeps the stack pointer, and leaves only by plain returns. */
static bool is_plain_leaf(const Plan *plan)
{
    for (uint32_t i = 0; i < plan->region_count; i++) {
        const Region *region = &plan->regions[i];
        const Instruction *last = region->last;
        bool stays = !instruction_calls_out(last) && (!ends_region(last) || region->target != NO_INDEX) &&
                     (opcode_ends_flow(last->opcode) || region->next != NO_INDEX);
        const Ops *ops = &plan_piece(plan, i)->ops;
        if (ops->count && (!(instruction_is_return(last) || stays) || moves_stack(ops) ||
                           (i && plan->flow.blocks[i].is_entry)))
            return false;
    }
    return !plan->flow.blocks[0].predecessor_count;
}

/* The runs of the loops' tests that would be left after a round, if it had more registers. */
static double tests_left(Plan *plan, bool (*edit)(Plan *plan), Registers more)
{
    PlanSnapshot started = plan_save(plan, whole_of(plan));
    LiveRegisters *live = plan->live;
    plan->live = alloc_zeroed(plan->region_count, sizeof *live);
    for (uint32_t i = 0; i < plan->region_count; i++)
        plan->live[i] =
            (LiveRegisters){registers_without(live[i].in, more), registers_without(live[i].out, more)};
    edit(plan);
    double runs = 0;
    FOR_EACH_PIECE (id, plan, whole_of(plan)) {
        const Piece *piece = plan_piece(plan, id);
        const Region *region = &plan->regions[piece->region];
        /* The tests that merged exits add after their loop stand for no region. */
        if (ends_in(piece, KIND_COND) && region->loop && region->is_on_path && piece->stands_for != NO_INDEX)
            runs += region->weight;
    }
    free(plan->live);
    plan->live = live;
    plan_restore(plan, &started);
    snapshot_free(&started);
    return runs;
}

bool save_registers_for_branches(Plan *plan)
{
    if (!plan->idle_slot || !is_plain_leaf(plan))
        return false;
    Registers saved = unused_registers(plan, SAVES_FOR_BRANCHES);
    double fewer = tests_left(plan, make_selects, NO_REGISTERS) - tests_left(plan, make_selects, saved) +
                   tests_left(plan, merge_exits, NO_REGISTERS) - tests_left(plan, merge_exits, saved);
    if (fewer * BRANCH_CYCLES < CYCLES_PER_SAVE * SAVES_FOR_BRANCHES)
        return false;
    for (uint32_t i = 0; i < plan->region_count; i++)
        if (ends_in(plan_piece(plan, i), KIND_JUMP_IND))
            put_accesses(plan, i, plan_piece(plan, i)->ops.count - 1, OP_LQD, saved);
    put_accesses(plan, 0, 0, OP_STQD, saved);
    return true;
}
