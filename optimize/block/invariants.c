/* A register is invariant if the loop gives it the same values each time, and only the last is read by ops
 * that stay. All its writers then move together, as an `ilhu` and its `iohl` must. No load moves: a loop may
 * be waiting for memory to change. */
#include "optimize/edits.h"

#include "optimize/branches/speculation.h"
#include "optimize/modulo/loop.h"

/* The registers that are left for pipelining, and for a test of pointers. */
enum { KEPT_FREE = 8 };

static bool may_move(const Plan *plan, const Op *op, Registers varying)
{
    return registers_are_none(registers_common(varying, registers_read_by(&op->code))) &&
           op->code.opcode->kind == KIND_PLAIN && may_speculate(plan, op);
}

/* Drops those that the ops contradict, given the others. */
static Registers narrow(const Plan *plan, const Ops *ops, Registers invariant, Registers written)
{
    Registers varying = registers_without(written, invariant), read_by_rest = NO_REGISTERS, kept = invariant;
    for (const Op *op = ops->items; op < ops->items + ops->count; op++) {
        if (!registers_have(&invariant, op->code.writes))
            read_by_rest = registers_union(read_by_rest, registers_read_by(&op->code));
        else if (!may_move(plan, op, varying) || registers_have(&read_by_rest, op->code.writes))
            registers_drop(&kept, op->code.writes);
    }
    return kept;
}

static Registers find_invariants(const Plan *plan, uint32_t region)
{
    const Ops *ops = &plan_piece(plan, region)->ops;
    Registers written = ops_written(ops), invariant = registers_without(written, plan->live[region].in);
    for (unsigned count = 0; count != registers_count(invariant);) {
        count = registers_count(invariant);
        invariant = narrow(plan, ops, invariant, written);
    }
    return invariant;
}

/* Gives the value that an op makes a register of its own, unless it is needed in its old one at the end. */
static bool rename_value(Ops *ops, uint32_t maker, uint8_t to, Registers live_out)
{
    uint8_t from = ops->items[maker].code.writes;
    uint32_t end = maker + 1;
    while (end < ops->count && (ops->items[end].code.writes != from || is_tied(&ops->items[end].code)))
        end++;
    if (end == ops->count && registers_have(&live_out, from))
        return false;
    ops->items[maker].code.writes = to;
    for (uint32_t i = maker + 1; i <= end && i < ops->count; i++) {
        Instruction *code = &ops->items[i].code;
        op_rename_reads(&ops->items[i], from, to);
        code->writes = i < end && code->writes == from ? to : code->writes;
    }
    return true;
}

/* An invariant value may share its register with others. It gets a free one, while there are plenty. */
static Registers separate_invariants(Plan *plan, uint32_t region)
{
    Ops *ops = &plan_piece(plan, region)->ops;
    LiveRegisters live = plan->live[region];
    Registers invariant = find_invariants(plan, region);
    Registers free = lendable_besides(ops_named(ops), registers_union(live.in, live.out));
    Registers varying = registers_without(ops_written(ops), invariant);
    for (uint32_t i = 0; i < ops->count && registers_count(free) > KEPT_FREE; i++) {
        const Instruction *code = &ops->items[i].code;
        if (!registers_have(&varying, code->writes) || is_tied(code) ||
            !may_move(plan, &ops->items[i], varying))
            continue;
        uint8_t to = REGISTER_COUNT - 1;
        while (!registers_have(&free, to))
            to--;
        if (!rename_value(ops, i, to, live.out))
            continue;
        registers_drop(&free, to);
        invariant = find_invariants(plan, region);
        varying = registers_without(ops_written(ops), invariant);
    }
    return invariant;
}

static void move_out(Plan *plan, uint32_t region, Registers invariant)
{
    uint32_t preheader = plan_add_preheader(plan, region), staying = 0;
    Piece *loop = plan_piece(plan, region);
    for (uint32_t i = 0; i < loop->ops.count; i++) {
        if (registers_have(&invariant, loop->ops.items[i].code.writes))
            VECTOR_PUSH(plan_piece(plan, preheader)->ops, loop->ops.items[i]);
        else
            loop->ops.items[staying++] = loop->ops.items[i];
    }
    loop->ops.count = staying;
    loop->invariants = preheader;
}

bool move_invariants(Plan *plan)
{
    bool has_changed = false;
    for (uint32_t region = 0; region < plan->region_count; region++) {
        if (!may_get_preheader(plan, region) || plan_piece(plan, region)->passes < 2 ||
            ops_access_status(&plan_piece(plan, region)->ops))
            continue;
        Registers invariant = separate_invariants(plan, region);
        if (registers_are_none(invariant))
            continue;
        move_out(plan, region, invariant);
        has_changed = true;
    }
    return has_changed;
}
