/* The loop is pipelined twice on trial, without more registers and with them. Those that the second trial
 * uses are saved, if that pays. */
#include "optimize/memory/saves.h"

#include <stdlib.h>

#include "optimize/branches/idle_slot.h"
#include "optimize/memory/overlap_test.h"
#include "optimize/modulo/modulo.h"
#include "optimize/modulo/simple_loop.h"

/* A register costs two instructions. It must win four times their cycles. */
enum { MAX_SAVES = 24, CYCLES_PER_SAVE = 8 };

/* Only those that a callee must preserve. To read a volatile one would make it look like an argument. */
static Registers unused_registers(const Body *body)
{
    Registers unused = NO_REGISTERS;
    for (unsigned r = FIRST_PRESERVED_REGISTER; r < REGISTER_COUNT && registers_count(unused) < MAX_SAVES;
         r++)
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
        with = try_with(plan, region, test.distances, unused_registers(&plan->body));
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

static void add_saves(Plan *plan, uint32_t region, Registers saved, int32_t idle_slot)
{
    uint32_t before = plan_add_preheader(plan, region), after = plan_add_piece(plan, region, ROLE_REGION);
    int32_t slot = idle_slot - QUADWORD_BYTES;
    for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
        if (!registers_have(&saved, r))
            continue;
        Op store = op_on_registers(OP_STQD, NO_REGISTER, r, STACK_REGISTER, NO_REGISTER);
        store.code.immediate.value = slot;
        VECTOR_PUSH(plan_piece(plan, before)->ops, store);
        VECTOR_PUSH(plan_piece(plan, after)->ops, op_with_number(OP_LQD, r, STACK_REGISTER, slot));
        slot -= QUADWORD_BYTES;
    }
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
