/* Each arm calculates into free registers. `selb` then takes each live value from the arm that counts. */
#include "optimize/branches/arms.h"

typedef struct {
    MergedBlock *block;
    const Op *branch;
    const Ops *head;
    bool is_first_taken;
    int32_t idle_slot;                       /* where the stores of the arm that does not count go */
    uint8_t value_of[2][REGISTER_COUNT + 1]; /* by arm: where each register's value is */
    uint32_t first_count;                    /* the block's ops up to the end of the first arm */
    Registers first_taken;                   /* and the registers that they took */
    uint8_t mask;                            /* NO_REGISTER until it is needed */
    unsigned arm_of_ones;                    /* the arm for which the mask is all ones */
} ArmMerger;

/* Whether the low half of the tested word is all ones or all zeros, and tells the branch's way. */
static bool tests_a_comparison(const ArmMerger *merger)
{
    uint32_t i = merger->head->count - 1;
    while (i && merger->head->items[i - 1].code.writes != merger->branch->code.reads[0])
        i--;
    if (!i)
        return false;
    const Instruction *maker = &merger->head->items[i - 1].code;
    OpcodeId id = maker->opcode->id;
    if (id == OP_CEQH || id == OP_CEQHI || id == OP_CGTH || id == OP_CGTHI || id == OP_CLGTH ||
        id == OP_CLGTHI)
        return instruction_has(&merger->branch->code, OPCODE_ON_HALFWORD);
    return instruction_has(maker, OPCODE_COMPARE) && instruction_makes_word_mask(maker);
}

/* A scalar's other words are not known to be unused, so the mask covers the whole register. */
static void make_mask(ArmMerger *merger)
{
    const Instruction *branch = &merger->branch->code;
    uint8_t bits = branch->reads[0];
    bool ones_if_taken = instruction_has(branch, OPCODE_ON_NONZERO);
    if (!tests_a_comparison(merger)) {
        OpcodeId is_zero = instruction_has(branch, OPCODE_ON_HALFWORD) ? OP_CEQHI : OP_CEQI;
        bits = merged_add(merger->block, op_with_number(is_zero, NO_REGISTER, bits, 0));
        ones_if_taken = !ones_if_taken;
    }
    merger->mask =
        merged_add(merger->block, op_on_registers(OP_FSM, NO_REGISTER, bits, NO_REGISTER, NO_REGISTER));
    merger->arm_of_ones = ones_if_taken != merger->is_first_taken;
}

static Op select_between(ArmMerger *merger, uint8_t to, const uint8_t values[2])
{
    if (values[0] == values[1])
        return op_move(to, values[0]);
    if (merger->mask == NO_REGISTER)
        make_mask(merger);
    return op_on_registers(OP_SELB, to, values[!merger->arm_of_ones], values[merger->arm_of_ones],
                           merger->mask);
}

/* The compiler often copies the end of a loop into both arms. Gives the first arm's result, if it has the
 * same. */
static uint8_t same_in_first(const ArmMerger *merger, const Instruction *code)
{
    uint8_t found = NO_REGISTER;
    for (uint32_t i = 0; i < merger->first_count; i++) {
        const Instruction *other = &merger->block->ops.items[i].code;
        if (other->writes == found)
            found = NO_REGISTER;
        else if (other->opcode == code->opcode && code->opcode->kind == KIND_PLAIN &&
                 instructions_share_immediate(other, code) &&
                 !memcmp(other->reads, code->reads, sizeof code->reads))
            found = other->writes;
    }
    return found;
}

/* Whether an op may update a value in place: this arm made it, and has it under one name only. */
static bool is_own_value(const ArmMerger *merger, unsigned arm, uint8_t value)
{
    unsigned names = 0;
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        names += merger->value_of[arm][r] == value && r != value;
    return names == 1 && registers_have(&merger->block->taken, value) &&
           !registers_have(&merger->first_taken, value);
}

bool may_divert(const Op *op)
{
    const Instruction *code = &op->code;
    const OperandField *field = &operand_fields[OPERAND_S10];
    return instruction_is(code, OP_STQX) ||
           (instruction_is(code, OP_STQD) && code->immediate.section == SECTION_CONSTANT &&
            code->immediate.value % QUADWORD_BYTES == 0 && code->immediate.value >= field->low &&
            code->immediate.value <= field->high);
}

/* Storing the old contents again would be wrong if a transfer were changing them. */
static void add_store(ArmMerger *merger, unsigned arm, const Instruction *store)
{
    MergedBlock *block = merger->block;
    uint8_t addresses[2];
    addresses[arm] = store->reads[1];
    if (instruction_is(store, OP_STQX))
        addresses[arm] = merged_add(
            block, op_on_registers(OP_A, NO_REGISTER, store->reads[1], store->reads[2], NO_REGISTER));
    else if (store->immediate.value)
        addresses[arm] =
            merged_add(block, op_with_number(OP_AI, NO_REGISTER, store->reads[1], store->immediate.value));
    addresses[!arm] =
        merged_add(block, op_with_number(OP_AI, NO_REGISTER, STACK_REGISTER, merger->idle_slot));
    uint8_t address = merged_add(block, select_between(merger, NO_REGISTER, addresses));
    VECTOR_PUSH(block->ops, op_on_registers(OP_STQD, NO_REGISTER, store->reads[0], address, NO_REGISTER));
}

static void add_op(ArmMerger *merger, unsigned arm, Op op)
{
    uint8_t *value_of = merger->value_of[arm], *result = &value_of[op.code.writes];
    for (size_t k = 0; k < COUNT_OF(op.code.reads); k++)
        op.code.reads[k] = value_of[op.code.reads[k]];
    if (op.code.opcode->kind == KIND_STORE) {
        add_store(merger, arm, &op.code);
    } else if (is_copy(&op.code)) {
        *result = op.code.reads[0];
    } else if (is_tied(&op.code)) {
        if (!is_own_value(merger, arm, *result))
            *result = merged_copy(merger->block, *result);
        op.code.writes = op.code.reads[0] = *result;
        VECTOR_PUSH(merger->block->ops, op);
    } else if ((*result = same_in_first(merger, &op.code)) == NO_REGISTER) {
        *result = merged_add(merger->block, op);
    }
}

/* A result that is only copied to its register is calculated there instead, if nothing is in the way. */
static bool calculates_in_place(MergedBlock *block, Op copy)
{
    Ops *ops = &block->ops;
    uint8_t from = copy.code.reads[0], to = copy.code.writes;
    if (!is_copy(&copy.code) || !registers_have(&block->taken, from))
        return false;
    bool is_made = false;
    for (uint32_t i = 0; i < ops->count; i++) {
        if (is_made && instruction_reads(&ops->items[i].code, to))
            return false;
        is_made |= ops->items[i].code.writes == from;
    }
    for (Op *op = ops->items; op < ops->items + ops->count; op++) {
        op->code.writes = op->code.writes == from ? to : op->code.writes;
        op_rename_reads(op, from, to);
    }
    return true;
}

static bool is_read_by_other(const Op *moves, uint32_t count, uint32_t move, uint8_t r)
{
    for (uint32_t i = 0; i < count; i++)
        if (i != move && instruction_reads(&moves[i].code, r))
            return true;
    return false;
}

/* Each register is written only when no other move still needs its old value. `test` reads after them all. */
static void add_moves(MergedBlock *block, Op *moves, uint32_t count, uint8_t tested)
{
    while (count && !block->has_failed) {
        uint32_t i = 0;
        while (i < count && is_read_by_other(moves, count, i, moves[i].code.writes))
            i++;
        block->has_failed = i == count;
        if (i == count)
            return;
        uint8_t from = moves[i].code.reads[0];
        if (from == tested || is_read_by_other(moves, count, i, from) ||
            !calculates_in_place(block, moves[i]))
            VECTOR_PUSH(block->ops, moves[i]);
        moves[i] = moves[--count];
    }
}

static bool is_same_test(const Arm *arms[2])
{
    const Instruction *a = &arms[0]->test->code, *b = &arms[1]->test->code;
    return a->reads[0] == b->reads[0] &&
           instruction_has(a, OPCODE_ON_HALFWORD) == instruction_has(b, OPCODE_ON_HALFWORD) &&
           (a->opcode == b->opcode) == (arms[0]->to[1] == arms[1]->to[1]);
}

static uint8_t flag_of(ArmMerger *merger, const Arm *arms[2], unsigned arm, uint32_t to)
{
    const Op *test = arms[arm]->test;
    return merged_flag(merger->block, test, merger->value_of[arm][test->code.reads[0]],
                       arms[arm]->to[1] == to);
}

/* The test that goes where the arm that counts would go. */
static Op merge_tests(ArmMerger *merger, const Arm *arms[2], Registers live[2])
{
    Op test = *arms[1]->test;
    test.piece = arms[1]->to[1];
    if (arms[0]->test && is_same_test(arms)) {
        registers_add(&live[0], test.code.reads[0]);
        registers_add(&live[1], test.code.reads[0]);
        return test;
    }
    uint32_t to = arms[0]->to[1];
    uint8_t flags[2] = {arms[0]->test ? flag_of(merger, arms, 0, to)
                                      : merged_flag(merger->block, merger->branch,
                                                    merger->branch->code.reads[0], merger->is_first_taken),
                        flag_of(merger, arms, 1, to)};
    test.code.reads[0] = merged_add(
        merger->block, arms[0]->test ? select_between(merger, NO_REGISTER, flags)
                                     : op_on_registers(OP_OR, NO_REGISTER, flags[0], flags[1], NO_REGISTER));
    test.code.opcode = &opcode_table[to == test.piece ? OP_BRNZ : OP_BRZ];
    return test;
}

void merge_arms(MergedBlock *block, const Routes *routes, uint32_t head, const Arm *arms[2],
                bool is_first_taken)
{
    const Piece *piece = plan_piece(routes->plan, head);
    ArmMerger merger = {block,          branch_of(piece),        &piece->ops,
                        is_first_taken, routes->plan->idle_slot, .mask = NO_REGISTER};
    Registers live[2];
    for (unsigned arm = 0; arm < 2; arm++) {
        merger.first_count = block->ops.count;
        merger.first_taken = block->taken;
        for (unsigned r = 0; r <= REGISTER_COUNT; r++)
            merger.value_of[arm][r] = (uint8_t)r;
        for (uint32_t i = 0; i < arms[arm]->count; i++)
            add_op(&merger, arm, arms[arm]->ops[i]);
        live[arm] = registers_union(live_into(routes, arms[arm]->to[0]), live_into(routes, arms[arm]->to[1]));
    }
    Op test = arms[1]->test ? merge_tests(&merger, arms, live) : op_make(OP_NOP), moves[REGISTER_COUNT];
    uint32_t count = 0;
    for (uint8_t r = 0; r != REGISTER_COUNT; r++) {
        bool is_live[2] = {registers_have(&live[0], r), registers_have(&live[1], r)};
        uint8_t values[2] = {merger.value_of[!is_live[0]][r], merger.value_of[is_live[1]][r]};
        if ((is_live[0] || is_live[1]) && (values[0] != r || values[1] != r))
            moves[count++] = select_between(&merger, r, values);
    }
    add_moves(block, moves, count, test.code.reads[0]);
    if (arms[1]->test)
        VECTOR_PUSH(block->ops, test);
}
