/* Local value numbering. Each operand is made to read the first value that is known to equal its own, and
 * the ops that this leaves without a reader go. If that first value's register has been overwritten, the
 * value moves to a free one. */
#include "optimize/edits.h"

#include <stdlib.h>

/* Value i is made by op i, and value count + r comes in register r. */
typedef struct {
    uint32_t first_equal; /* itself if there is no earlier one */
    uint32_t readers;
    uint8_t reg;
    bool is_fixed; /* it cannot move to another register */
    bool had_readers;
} NumberedValue;

typedef struct {
    const Ops *ops;
    NumberedValue *values;
    uint32_t (*operands)[3]; /* by op: the values that it reads */
    uint32_t in_register[REGISTER_COUNT + 1];
    MemoryAccess *accesses;
    IndexVector known; /* the loads and stores whose quadwords still hold what they saw */
    Registers free;
} Numbering;

static const Instruction *code_of(const Numbering *numbering, uint32_t op)
{
    return &numbering->ops->items[op].code;
}

static uint32_t class_of_operand(const Numbering *numbering, uint32_t op, size_t k)
{
    return numbering->values[numbering->operands[op][k]].first_equal;
}

/* Whether two ops have equal immediates, and equal operands from `from` on. */
static bool have_equal_inputs(const Numbering *numbering, uint32_t a, uint32_t b, size_t from_a,
                              size_t from_b)
{
    const Instruction *x = code_of(numbering, a), *y = code_of(numbering, b);
    for (size_t k = 0; k + MAXIMUM(from_a, from_b) < COUNT_OF(x->reads); k++)
        if (class_of_operand(numbering, a, from_a + k) != class_of_operand(numbering, b, from_b + k))
            return false;
    return instructions_share_immediate(x, y);
}

static bool has_same_address(const Numbering *numbering, uint32_t earlier, uint32_t load)
{
    const Instruction *code = code_of(numbering, earlier);
    Affine a = numbering->accesses[earlier].address, b = numbering->accesses[load].address;
    return (a.base == b.base && a.offset == b.offset) ||
           (code->opcode->operands[1] == code_of(numbering, load)->opcode->operands[1] &&
            have_equal_inputs(numbering, earlier, load, instruction_base_operand(code), 0));
}

static uint32_t find_first_equal(const Numbering *numbering, uint32_t op)
{
    const Instruction *code = code_of(numbering, op);
    if (is_copy(code))
        return class_of_operand(numbering, op, 0);
    for (uint32_t i = 0; code->opcode->kind == KIND_LOAD && i < numbering->known.count; i++) {
        uint32_t earlier = numbering->known.items[i];
        if (has_same_address(numbering, earlier, op))
            return numbering->accesses[earlier].is_store ? class_of_operand(numbering, earlier, 0)
                                                         : numbering->values[earlier].first_equal;
    }
    for (uint32_t earlier = 0; code->opcode->kind == KIND_PLAIN && earlier < op; earlier++)
        if (code_of(numbering, earlier)->opcode == code->opcode &&
            have_equal_inputs(numbering, earlier, op, 0, 0))
            return numbering->values[earlier].first_equal;
    return op;
}

static void note_effect(Numbering *numbering, uint32_t op)
{
    OpcodeKind kind = code_of(numbering, op)->opcode->kind;
    IndexVector *known = &numbering->known;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < known->count; i++)
        if (kind == KIND_PLAIN || kind == KIND_LOAD ||
            (kind == KIND_STORE && conflict_distance(&numbering->accesses[known->items[i]],
                                                     &numbering->accesses[op], false, 0, 1) == NO_INDEX))
            known->items[kept++] = known->items[i];
    known->count = kept;
    if (kind == KIND_LOAD || kind == KIND_STORE)
        VECTOR_PUSH(*known, op);
}

/* Whether a value can be read now, if need be after moving it. */
static bool make_readable(Numbering *numbering, uint32_t id)
{
    NumberedValue *value = &numbering->values[id];
    if (numbering->in_register[value->reg] == id)
        return true;
    if (value->is_fixed || registers_are_none(numbering->free))
        return false;
    value->reg = (uint8_t)registers_take_first(&numbering->free);
    numbering->in_register[value->reg] = id;
    return true;
}

static void number_op(Numbering *numbering, uint32_t op)
{
    const Instruction *code = code_of(numbering, op);
    for (size_t k = 0; k < COUNT_OF(code->reads); k++) {
        uint32_t own = numbering->in_register[code->reads[k]], first = numbering->values[own].first_equal;
        /* The name of a register tells a return from a jump, and the frame from other memory. */
        bool stays =
            (k == 0 && is_tied(code)) || opcode_is_indirect(code->opcode) || code->reads[k] <= STACK_REGISTER;
        numbering->values[own].had_readers = true;
        numbering->values[own].is_fixed |= stays;
        numbering->operands[op][k] = !stays && make_readable(numbering, first) ? first : own;
    }
    numbering->values[op] = (NumberedValue){find_first_equal(numbering, op), .reg = code->writes,
                                            .is_fixed = is_tied(code) || code->writes <= STACK_REGISTER};
    note_effect(numbering, op);
    /* In case its result is needed after the block, it becomes a copy. */
    uint32_t first = numbering->values[op].first_equal;
    if (first != op && code->opcode->kind == KIND_LOAD && make_readable(numbering, first)) {
        numbering->ops->items[op] = op_move(code->writes, code->writes);
        numbering->operands[op][0] = first;
        numbering->operands[op][1] = numbering->in_register[NO_REGISTER];
        numbering->known.count--;
    }
    if (written_by(code) != NO_REGISTER)
        numbering->in_register[code->writes] = op;
}

/* From the last op to the first, so that each knows whether it is still read. */
static Ops surviving_ops(Numbering *numbering, Registers live_out)
{
    const Ops *ops = numbering->ops;
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        numbering->values[numbering->in_register[r]].readers +=
            registers_have(&live_out, r) || r <= STACK_REGISTER;
    Ops kept = {0};
    for (uint32_t i = ops->count; i--;) {
        Op op = ops->items[i];
        const NumberedValue *value = &numbering->values[i];
        if ((op.code.opcode->kind == KIND_PLAIN || op.code.opcode->kind == KIND_LOAD) && !value->readers &&
            (value->had_readers || value->first_equal != i) && value->reg != STACK_REGISTER)
            continue;
        op.code.writes = value->reg;
        for (size_t k = 0; k < COUNT_OF(op.code.reads); k++) {
            numbering->values[numbering->operands[i][k]].readers++;
            op.code.reads[k] = numbering->values[numbering->operands[i][k]].reg;
        }
        ops_insert(&kept, 0, op);
    }
    return kept;
}

static Ops without_redundancy(const Ops *written, LiveRegisters live)
{
    Arena arena = {0};
    Ops ops = ops_copy(written);
    Numbering numbering = {&ops, ARENA_NEW(&arena, NumberedValue, ops.count + REGISTER_COUNT + 1),
                           arena_alloc(&arena, ops.count, sizeof *numbering.operands),
                           .accesses = ARENA_NEW(&arena, MemoryAccess, ops.count),
                           .free = lendable_besides(registers_union(live.in, live.out), ops_named(&ops))};
    describe_accesses(NULL, code_run_of(&arena, ops.items, ops.count, false), numbering.accesses);
    for (uint32_t r = 0; r <= REGISTER_COUNT; r++) {
        numbering.in_register[r] = ops.count + r;
        numbering.values[ops.count + r] = (NumberedValue){ops.count + r, .reg = (uint8_t)r, .is_fixed = true};
    }
    for (uint32_t op = 0; op < ops.count; op++)
        number_op(&numbering, op);
    Ops kept = surviving_ops(&numbering, live.out);
    free(numbering.known.items);
    free(ops.items);
    arena_free(&arena);
    return kept;
}

static bool has_barrier(const Ops *ops)
{
    for (uint32_t i = 0; i < ops->count; i++)
        if (is_barrier(&ops->items[i].code) || instruction_has(&ops->items[i].code, OPCODE_SPECIAL_REGISTER))
            return true;
    return false;
}

/* A round costs another reading of the file, and drops the original's hints. One load less is worth that; any
 * other op less is worth it only in a loop. */
bool drop_redundancy(Plan *plan)
{
    bool pays = false;
    for (uint32_t region = 0; region < plan->region_count && !plan->reads_flags; region++) {
        Ops *ops = &plan_piece(plan, region)->ops;
        if (!ops->count || has_barrier(ops))
            continue;
        Ops kept = without_redundancy(ops, plan->live[region]);
        if (!kept.count) {
            free(kept.items);
            continue;
        }
        pays |= ops_count(&kept, KIND_LOAD) < ops_count(ops, KIND_LOAD) ||
                (kept.count < ops->count && plan->regions[region].loop);
        free(ops->items);
        *ops = kept;
    }
    return pays;
}
