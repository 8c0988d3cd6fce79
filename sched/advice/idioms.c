/* Recognises what a compiler makes of C that the SPU has no instruction for, and tries the code without it.
 */
#include "sched/advice/findings.h"

/* The op of the block that writes an operand, or null. */
static CopyOp *producer_of(const CopyBlock *block, const CopyOp *op, unsigned operand)
{
    for (CopyOp *at = block->ops + (op - block->ops);
         op->code.reads[operand] != NO_REGISTER && at > block->ops;)
        if ((--at)->code.writes == op->code.reads[operand])
            return at;
    return NULL;
}

static bool is_made_by(const CopyBlock *block, const CopyOp *op, unsigned operand, OpcodeId id)
{
    const CopyOp *producer = producer_of(block, op, operand);
    return producer && instruction_is(&producer->code, id);
}

static bool is_loaded(const CopyBlock *block, const CopyOp *op, unsigned operand)
{
    const CopyOp *producer = producer_of(block, op, operand);
    return producer && producer->code.opcode->kind == KIND_LOAD;
}

static bool pass_operand(CopyOp *op, unsigned operand)
{
    *op = new_op(OP_LR, op->code.writes, op->code.reads[operand], NO_REGISTER, NO_REGISTER);
    return true;
}

/* Whether a loaded quadword is splatted or stored whole. A rotate of it is then an spu_extract. */
static bool is_used_as_vector(const HotSpot *spot, uint32_t load)
{
    const Instruction *code = spot->flow->instructions;
    uint8_t reg = code[load].writes, copy = reg;
    for (uint32_t i = load + 1; i <= block_last(&spot->flow->blocks[flow_block_of(spot->flow, load)]); i++) {
        const uint8_t *reads = code[i].reads;
        bool is_splat = instruction_is(&code[i], OP_SHUFB) && reads[0] == reads[1] &&
                        (reads[0] == reg || reads[0] == copy);
        if (is_splat || (code[i].opcode->kind == KIND_STORE && reads[0] == reg))
            return true;
        if (code[i].writes == reg)
            break;
        bool is_copy =
            instruction_is(&code[i], OP_LR) || (instruction_is(&code[i], OP_ORI) && !code[i].immediate.value);
        copy = is_copy && reads[0] == reg ? code[i].writes : code[i].writes == copy ? reg : copy;
    }
    return false;
}

/* A scalar is loaded by a rotate of its quadword, and stored by a load, a shuffle and a store. */
static bool drop_scalar_access(const HotSpot *spot, const CopyBlock *block, CopyOp *op)
{
    if (instruction_is(&op->code, OP_ROTQBY) || instruction_is(&op->code, OP_ROTQBYI))
        return is_loaded(block, op, 0) && !is_used_as_vector(spot, producer_of(block, op, 0)->origin) &&
               pass_operand(op, 0);
    if (!instruction_is(&op->code, OP_SHUFB) || !is_loaded(block, op, 1))
        return false;
    for (const CopyOp *store = op + 1; store < block->ops + block->count; store++) {
        if (store->code.opcode->kind != KIND_STORE || producer_of(block, store, 0) != op)
            continue;
        const CopyOp *pattern = producer_of(block, op, 2);
        const Instruction *load = &producer_of(block, op, 1)->code;
        bool is_same_place =
            load->reads[0] == store->code.reads[1] && immediate_equal(load->immediate, store->code.immediate);
        return (pattern ? instruction_has(&pattern->code, OPCODE_INSERTION) : is_same_place) &&
               pass_operand(op, 0);
    }
    return false;
}

/* Whether an operand was last set, in the text, to a constant that needs more than 16 bits. */
static bool is_wide_constant(const HotSpot *spot, uint32_t instruction, unsigned operand)
{
    const Instruction *code = spot->flow->instructions;
    for (uint32_t i = instruction; i-- > spot->flow->function->first && instruction - i < LONGEST_REORDER;)
        if (code[i].writes == code[instruction].reads[operand] && code[i].writes != NO_REGISTER)
            return instruction_is(&code[i], OP_IOHL) || instruction_is(&code[i], OP_ILHU) ||
                   (instruction_is(&code[i], OP_ILA) && code[i].immediate.value > UINT16_MAX);
    return false;
}

/* A 32-bit product is the sum of one mpyu and of one or two mpyh. */
static bool drop_high_products(const HotSpot *spot, const CopyBlock *block, CopyOp *op)
{
    for (unsigned low = 0; low < 2 && instruction_is(&op->code, OP_A); low++) {
        const CopyOp *high = producer_of(block, op, !low);
        if (high && (is_made_by(block, op, low, OP_MPYU) || is_made_by(block, op, low, OP_MPYUI)) &&
            (instruction_is(&high->code, OP_MPYH) ||
             (instruction_is(&high->code, OP_A) && is_made_by(block, high, 0, OP_MPYH) &&
              is_made_by(block, high, 1, OP_MPYH)))) {
            uint32_t product = producer_of(block, op, low)->origin;
            return !is_wide_constant(spot, product, 0) && !is_wide_constant(spot, product, 1) &&
                   pass_operand(op, low);
        }
    }
    return false;
}

/* Floats that are widened, computed with and narrowed again in one block. */
static bool drop_doubles(const HotSpot *spot, const CopyBlock *block, CopyOp *op)
{
    static const OpcodeId singles[][2] = {{OP_DFA, OP_FA},    {OP_DFS, OP_FS},   {OP_DFM, OP_FM},
                                          {OP_DFMA, OP_FMA},  {OP_DFMS, OP_FMS}, {OP_DFNMS, OP_FNMS},
                                          {OP_DFNMA, OP_FNMS}};
    (void)spot;
    if (op->code.opcode->unit != UNIT_FPD)
        return false;
    bool widens = false, narrows = false;
    for (const CopyOp *original = block->ops; original < block->ops + block->count; original++) {
        widens |= instruction_is(&original->code, OP_FESD) || (original < op && original->origin == NO_INDEX);
        narrows |= instruction_is(&original->code, OP_FRDS);
    }
    if (!widens || !narrows)
        return false;
    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        if (instruction_is(&op->code, singles[i][0])) {
            op->code.opcode = &opcode_table[singles[i][1]];
            return true;
        }
    }
    return (instruction_is(&op->code, OP_FESD) || instruction_is(&op->code, OP_FRDS)) && pass_operand(op, 0);
}

static bool is_written_in(const HotSpot *spot, uint8_t reg)
{
    *spot->base->budget -= spot->code.count / 8;
    for (uint32_t i = 0; i < spot->code.count; i++) {
        const Instruction *code = &spot->flow->instructions[spot->code.items[i]];
        if ((code->writes == reg && reg != NO_REGISTER) || instruction_calls_out(code))
            return true;
    }
    return false;
}

/* For a load and a later store of one block that name the same quadword in every iteration, gives the load;
 * else NO_INDEX. */
static uint32_t find_reload(const HotSpot *spot, uint32_t access)
{
    const Block *block = &spot->flow->blocks[flow_block_of(spot->flow, access)];
    const Instruction *code = spot->flow->instructions;
    bool is_load = code[access].opcode->kind == KIND_LOAD;
    for (uint32_t i = is_load ? access : block->first; i <= (is_load ? block_last(block) : access); i++) {
        const Instruction *load = &code[is_load ? access : i], *store = &code[is_load ? i : access];
        if (load->opcode->kind == KIND_LOAD && store->opcode->kind == KIND_STORE &&
            load->reads[0] == store->reads[1] && load->reads[1] == store->reads[2] &&
            immediate_equal(load->immediate, store->immediate))
            return is_written_in(spot, load->reads[0]) || is_written_in(spot, load->reads[1])
                       ? NO_INDEX
                       : (uint32_t)(load - code);
    }
    return NO_INDEX;
}

/* A variable that each iteration loads and stores again goes to a register that the ABI keeps live. */
static bool drop_reloads(const HotSpot *spot, const CopyBlock *block, CopyOp *op)
{
    if (!spot->loop || spot->loop->has_inner_loops)
        return false;
    if (instruction_accesses_memory(&op->code)) {
        uint32_t load = find_reload(spot, op->origin);
        uint8_t kept = (uint8_t)(REGISTER_COUNT - 1 - load % 32);
        if (load == NO_INDEX)
            return false;
        *op = load == op->origin ? new_op(OP_LR, op->code.writes, kept, NO_REGISTER, NO_REGISTER)
                                 : new_op(OP_LR, kept, op->code.reads[0], NO_REGISTER, NO_REGISTER);
        return true;
    }
    /* A scalar's rotate and insertion go with its load. */
    bool is_rotate = instruction_is(&op->code, OP_ROTQBY) || instruction_is(&op->code, OP_ROTQBYI);
    const CopyOp *source =
        is_rotate || instruction_is(&op->code, OP_SHUFB) ? producer_of(block, op, !is_rotate) : NULL;
    return source && source->origin == NO_INDEX && source->code.reads[0] >= FIRST_PRESERVED_REGISTER &&
           pass_operand(op, 0);
}

typedef struct {
    AdviceKind kind;
    bool (*drop)(const HotSpot *spot, const CopyBlock *block,
                 CopyOp *op); /* says whether it changed the op */
    const char *problem, *cure;
} Idiom;

static const Idiom idioms[] = {
    {ADVICE_MEMORY_RECURRENCE, drop_reloads,
     "each iteration loads what the one before stored, a recurrence through memory",
     "if nothing else in the loop reaches it, keep the value in a register: in C, a local variable, or a "
     "restrict pointer"},
    {ADVICE_SCALAR, drop_scalar_access,
     "scalars here cost a rotate to load, or a load and a shuffle to store",
     "give each scalar a quadword of its own: in C, use a vector type, with spu_extract and spu_promote"},
    {ADVICE_MULTIPLY, drop_high_products, "a 32-bit multiply takes up to five instructions",
     "if both factors fit in 16 bits, use one mpy or mpyu: in C, make them short, or use spu_mulo"},
    {ADVICE_DOUBLE, drop_doubles, "floats are widened to double here, and narrowed again",
     "if single precision will do, stay in it: in C, write constants as 0.5f and call sqrtf for sqrt"},
};

/* What merely compiling the blocks again would gain is not the cure's. */
static void advise_on_idiom(HotSpot *spot, const Idiom *idiom)
{
    Advice advice = {idiom->kind, .instruction = NO_INDEX, .related = NO_INDEX, .problem = idiom->problem};
    FunctionCopy copy = copy_open(spot->base), plain = copy_open(spot->base);
    for (uint32_t i = 0; i < spot->blocks.count; i++) {
        uint32_t b = spot->blocks.items[i], first = spot->flow->blocks[b].first;
        if (copy.blocks[b].count > LONGEST_REORDER)
            continue;
        CopyBlock *block = copy_edit(&copy, b);
        bool is_changed = false;
        for (uint32_t k = 0; k < block->count; k++) {
            if (!idiom->drop(spot, block, &block->ops[k]))
                continue;
            is_changed = true;
            if (advice.instruction == NO_INDEX ||
                runs_of_instruction(spot, first) > runs_of_instruction(spot, advice.instruction))
                advice.instruction = first + k;
        }
        if (is_changed) {
            copy_recompile(&copy, b, false);
            copy_recompile(&plain, b, false);
        }
    }
    if (advice.instruction == NO_INDEX) {
        arena_free(&copy.arena);
        arena_free(&plain.arena);
        return;
    }
    double plain_gain = gain_of_copy(&plain);
    copy.saved_elsewhere = -MAXIMUM(plain_gain, 0);
    try_cure(spot, &advice, &copy, (Cure){.kind = CURE_SIMPLIFY, .text = idiom->cure});
    advise_on_work(spot, advice);
}

void advise_on_idioms(HotSpot *spot)
{
    for (size_t i = 0; i < COUNT_OF(idioms) && *spot->base->budget > 0; i++)
        advise_on_idiom(spot, &idioms[i]);
}

/* GCC divides by a loop that shifts the divisor and the quotient's bit, compares, subtracts and selects. */
static bool is_division_loop(const HotSpot *spot)
{
    uint32_t counts[OPCODE_COUNT] = {0};
    for (uint32_t i = 0; i < spot->code.count; i++)
        counts[spot->flow->instructions[spot->code.items[i]].opcode->id]++;
    return spot->loop && spot->flow->loops[spot->flow_loop].member_count == 1 && spot->code.count <= 12 &&
           counts[OP_ROTQMBII] == 2 && counts[OP_CLGT] == 1 && counts[OP_SF] == 1 && counts[OP_SELB] == 2;
}

bool advise_on_division(const HotSpot *spot)
{
    if (!is_division_loop(spot))
        return false;
    uint32_t b = spot->blocks.items[0];
    Advice advice = {ADVICE_DIVISION, .instruction = spot->loop->header, .related = NO_INDEX,
                     .problem =
                         "this integer division is a loop, with an iteration for each bit of the quotient"};
    FunctionCopy copy = copy_open(spot->base);
    copy_drop_hints(&copy, block_last(&spot->flow->blocks[b]));
    copy_splice(&copy, b, 0, copy.blocks[b].count, NULL, 0);
    Cure cure = {.kind = CURE_SIMPLIFY,
                 .text = "if the divisor can be a power of two, shift or mask instead"};
    try_cure(spot, &advice, &copy, cure);
    advice.gap_cycles = spot->gap;
    advice.estimated_cycles = spot->cycles;
    advise(spot, advice);
    return true;
}
