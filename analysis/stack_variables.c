/* Finds the words of a frame that only its own function's loads and stores reach. */
#include "stack_variables.h"

#include "tracker_private.h"

enum { MAX_SLOTS = 64, WORDS = QUADWORD_BYTES / 4, WHOLE = WORDS, LONGEST_ACCESS = 16 /* instructions */ };

/* A quadword of the frame. */
typedef struct {
    int32_t offset; /* from $sp on entry */
    bool is_stored_whole;
    uint8_t registers[WORDS]; /* 0 until one is needed */
} StackSlot;

typedef struct {
    ValueTracker *tracker;
    const Flow *flow;
    uint32_t base;  /* of $sp on entry */
    int32_t shared; /* a pointer may reach all from this offset up */
    Registers used;
    StackSlot slots[MAX_SLOTS];
    uint32_t slot_count;
} StackFrame;

bool may_have_stack_variables(const Flow *flow)
{
    for (uint32_t i = flow->function->first; i < flow->function->first + flow->function->count; i++) {
        const Instruction *store = &flow->instructions[i];
        if (store->reads[1] == STACK_REGISTER && instruction_is(store, OP_STQD) &&
            store->reads[0] > STACK_REGISTER && store->reads[0] < FIRST_PRESERVED_REGISTER)
            return true;
    }
    return false;
}

static bool reads_stack_pointer(const Instruction *instruction)
{
    return instruction->reads[0] == STACK_REGISTER || instruction->reads[1] == STACK_REGISTER ||
           instruction->reads[2] == STACK_REGISTER;
}

/* An object's size is not known, so a pointer is taken to reach all that lies above it. */
static void find_shared_part(StackFrame *frame, uint32_t index)
{
    const Instruction *instruction = &frame->flow->instructions[index];
    if (!reads_stack_pointer(instruction) || instruction->writes == STACK_REGISTER ||
        instruction_has(instruction, OPCODE_INSERTION))
        return;
    bool is_access = instruction_accesses_memory(instruction);
    Affine pointer = is_access ? tracker_address(frame->tracker, index)
                               : affine_of_definition(frame->tracker, index - frame->flow->function->first);
    if (pointer.base != frame->base)
        frame->shared = INT32_MIN;
    else if (!is_access)
        frame->shared = MINIMUM(frame->shared, (int32_t)(pointer.offset & -(uint32_t)QUADWORD_BYTES));
}

/* The slot that an instruction loads or stores, or null. */
static StackSlot *slot_of(StackFrame *frame, uint32_t index)
{
    const Instruction *access = &frame->flow->instructions[index];
    if (!instruction_accesses_memory(access) || !reads_stack_pointer(access))
        return NULL;
    int32_t offset = (int32_t)(tracker_address(frame->tracker, index).offset & -(uint32_t)QUADWORD_BYTES);
    uint32_t s = 0;
    while (s < frame->slot_count && frame->slots[s].offset != offset)
        s++;
    if (offset >= frame->shared || s == MAX_SLOTS)
        return NULL;
    frame->slot_count += s == frame->slot_count;
    frame->slots[s].offset = offset;
    return &frame->slots[s];
}

/* The instruction that makes an operand, shortly before in the same block; or NO_INDEX. */
static uint32_t maker_of(const StackFrame *frame, uint32_t index, unsigned operand)
{
    const Instruction *code = frame->flow->instructions;
    uint32_t first = frame->flow->blocks[flow_block_of(frame->flow, index)].first;
    for (uint32_t i = index; i-- > first && index - i < LONGEST_ACCESS && !instruction_calls_out(&code[i]);)
        if (code[i].writes == code[index].reads[operand])
            return i;
    return NO_INDEX;
}

/* The slot that `load` reads, if it still holds the same at `use`. */
static StackSlot *slot_loaded(StackFrame *frame, uint32_t load, uint32_t use)
{
    const Instruction *code = frame->flow->instructions;
    StackSlot *slot = load != NO_INDEX && code[load].opcode->kind == KIND_LOAD ? slot_of(frame, load) : NULL;
    for (uint32_t i = load; slot && i < use; i++)
        if (code[i].opcode->kind == KIND_STORE && slot_of(frame, i) == slot)
            return NULL;
    return slot;
}

/* The word that a store changes, or WHOLE; and the register that has its new value. A scalar is stored by
 * lqd, cwd, shufb and stqd. */
static unsigned word_stored(StackFrame *frame, uint32_t store, uint8_t *value)
{
    const Instruction *code = frame->flow->instructions;
    *value = code[store].reads[0];
    uint32_t shuffle = maker_of(frame, store, 0);
    if (shuffle == NO_INDEX || !instruction_is(&code[shuffle], OP_SHUFB))
        return WHOLE;
    uint32_t control = maker_of(frame, shuffle, 2);
    if (control == NO_INDEX || !instruction_is(&code[control], OP_CWD) ||
        !reads_stack_pointer(&code[control]) ||
        slot_loaded(frame, maker_of(frame, shuffle, 1), store) != slot_of(frame, store))
        return WHOLE;
    for (uint32_t i = shuffle; i < store; i++)
        if (code[i].writes == code[shuffle].reads[0])
            return WHOLE;
    *value = code[shuffle].reads[0];
    return (uint32_t)code[control].immediate.value / 4 % WORDS;
}

/* Gives 0 for a word that is not followed. A whole store could set only one register. */
static uint8_t register_of(StackFrame *frame, StackSlot *slot, unsigned word)
{
    if (word && slot->is_stored_whole)
        return 0;
    for (unsigned r = FIRST_PRESERVED_REGISTER; r < REGISTER_COUNT && !slot->registers[word]; r++) {
        slot->registers[word] = registers_have(&frame->used, r) ? 0 : (uint8_t)r;
        registers_add(&frame->used, r);
    }
    return slot->registers[word];
}

static void make_copy(Instruction *instruction, uint8_t to, uint8_t from)
{
    *instruction = (Instruction){&opcode_table[OP_LR], .address = instruction->address,
                                 .immediate = {0, SECTION_CONSTANT, NO_INDEX},
                                 .reads = {from, NO_REGISTER, NO_REGISTER}, .writes = to};
}

static void promote(StackFrame *frame, uint32_t index, Instruction *copy)
{
    const Instruction *original = &frame->flow->instructions[index];
    bool is_rotate = instruction_is(original, OP_ROTQBYI) && original->immediate.value % 4 == 0;
    StackSlot *slot =
        is_rotate ? slot_loaded(frame, maker_of(frame, index, 0), index) : slot_of(frame, index);
    if (!slot || original->writes == STACK_REGISTER)
        return;
    bool is_store = original->opcode->kind == KIND_STORE;
    uint8_t value = NO_REGISTER;
    unsigned word = is_store    ? word_stored(frame, index, &value)
                    : is_rotate ? (uint32_t)original->immediate.value / 4
                                : 0;
    uint8_t variable = register_of(frame, slot, word % WORDS);
    if (variable)
        make_copy(copy, is_store ? variable : original->writes, is_store ? value : variable);
}

void promote_stack_variables(ValueTracker *tracker, Instruction *code)
{
    const Flow *flow = tracker->ssa.flow;
    uint32_t first = flow->function->first, end = first + flow->function->count;
    StackFrame frame = {tracker, flow,
                        .base =
                            affine_of_definition(tracker, ssa_on_entry(&tracker->ssa, STACK_REGISTER)).base};
    for (uint32_t i = first; i < end; i++) {
        find_shared_part(&frame, i);
        registers_add(&frame.used, flow->instructions[i].writes);
        for (size_t k = 0; k < COUNT_OF(code->reads); k++)
            registers_add(&frame.used, flow->instructions[i].reads[k]);
    }
    for (uint32_t i = first; i < end; i++) {
        StackSlot *slot = flow->instructions[i].opcode->kind == KIND_STORE ? slot_of(&frame, i) : NULL;
        if (slot)
            slot->is_stored_whole |= word_stored(&frame, i, &(uint8_t){0}) == WHOLE;
    }
    for (uint32_t i = first; i < end; i++)
        promote(&frame, i, &code[i]);
}
