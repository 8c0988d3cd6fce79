/* Traces each address of a function back to its roots, and finds the roots that stores merge into. */
#include "alias.h"

#include <string.h>

/* The sets of roots that tag a value. */
enum {
    POINTS_TO,
    DEPENDS_ON,
    COPIED_FROM, /* it may hold unchanged bytes that were loaded through these */
};

/* The roots' bits: registers, then symbols, then these two. Any further register or symbol is unknown. */
enum { REGISTER_ROOTS = 48, SYMBOL_ROOTS = 14 };
#define ROOT_ABSOLUTE (UINT64_C(1) << 62) /* a number of LOWEST_ADDRESS or more */
#define ROOT_UNKNOWN (UINT64_C(1) << 63)  /* loaded, or left by a call: it could be any pointer */
/* In DEPENDS_ON: on some path it is a plain number, which as an address lies in none of its roots. */
#define MAY_BE_NUMBER (UINT64_C(1) << 63)
#define ANY_VALUE ((ValueTags){{[POINTS_TO] = ROOT_UNKNOWN, [COPIED_FROM] = UINT64_MAX}})

enum { LOWEST_ADDRESS = 1024 };

typedef struct {
    ValueTracker tracker;
    const Flow *flow;
    const Registers *preserved;
    uint64_t of_register[REGISTER_COUNT]; /* 0: it is no root */
    Immediate symbols[SYMBOL_ROOTS];
    uint32_t symbol_count, register_count;
    uint64_t variables, constants; /* among the symbols' roots */
    bool follows_abi;
    bool *rounds; /* by instruction - first: it is the shli of p >> 4 << 4, which may still be a pointer */
} Roots;

/* Calls */

/* A callee that we can read need not follow the ABI, and one that goes on to other code could do anything. */
Registers *find_preserved_registers(const Program *program)
{
    Registers *preserved = alloc_zeroed(program->functions.count, sizeof *preserved);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Instruction *code = &program->instructions.items[program->functions.items[f].first];
        preserved[f] = registers_without(ALL_REGISTERS, VOLATILE_REGISTERS);
        for (const Instruction *at = code; at < code + program->functions.items[f].count; at++) {
            registers_drop(&preserved[f], at->writes);
            if (opcode_is_branch(at->opcode) && at->immediate.section >= 0 &&
                function_at_address(program, at->immediate) != f)
                preserved[f] = NO_REGISTERS;
        }
        registers_add(&preserved[f], STACK_REGISTER);
    }
    return preserved;
}

static bool survives_call(const Roots *roots, const Instruction *call, uint8_t reg)
{
    uint32_t callee = function_at_address(roots->flow->program, call->immediate);
    Registers kept =
        callee == NO_INDEX ? registers_without(ALL_REGISTERS, VOLATILE_REGISTERS) : roots->preserved[callee];
    return registers_have(&kept, reg);
}

/* Roots */

static ValueTags rooted(uint64_t root)
{
    return root ? (ValueTags){{[POINTS_TO] = root, [DEPENDS_ON] = root}} : ANY_VALUE;
}

/* The incoming registers are those that the text reads before it writes them. GCC's clone f.isra.0 takes
 * pointers that f would have loaded, for which the source promises nothing. */
static void number_registers(Roots *roots)
{
    const Instruction *code = &roots->flow->instructions[roots->flow->function->first];
    Registers seen = NO_REGISTERS;
    if (strstr(roots->flow->function->name, ".isra."))
        seen = VOLATILE_REGISTERS;
    for (const Instruction *at = code; at < code + roots->flow->function->count; at++) {
        for (size_t k = 0; k < COUNT_OF(at->reads) && at->reads[k] != NO_REGISTER; k++) {
            if (!registers_have(&seen, at->reads[k]) && roots->register_count < REGISTER_ROOTS)
                roots->of_register[at->reads[k]] = UINT64_C(1) << roots->register_count++;
            registers_add(&seen, at->reads[k]);
        }
        registers_add(&seen, at->writes);
    }
}

static ValueTags tags_of_immediate(Roots *roots, const Instruction *instruction)
{
    Immediate written = instruction->immediate;
    if (written.section == SECTION_CONSTANT) {
        bool is_loaded = instruction_has(instruction, OPCODE_LOAD_IMMEDIATE) ||
                         instruction_is(instruction, OP_IOHL) || instruction_accesses_memory(instruction);
        bool is_large = written.value >= (instruction_is(instruction, OP_ILHU) ? 1 : LOWEST_ADDRESS);
        return (ValueTags){{[POINTS_TO] = is_loaded && is_large ? ROOT_ABSOLUTE : 0}};
    }
    /* An assigned symbol may name a part of another's object. */
    if (written.symbol == NO_INDEX || roots->flow->program->symbols.items[written.symbol].is_assigned)
        return ANY_VALUE;
    written.value = (int32_t)roots->flow->program->symbols.items[written.symbol].address;
    for (uint32_t i = 0; i < SYMBOL_ROOTS; i++) {
        uint64_t root = UINT64_C(1) << (REGISTER_ROOTS + i);
        if (i == roots->symbol_count) {
            roots->symbols[roots->symbol_count++] = written;
            const Symbol *symbol = &roots->flow->program->symbols.items[written.symbol];
            roots->variables |= symbol_is_variable(symbol) ? root : 0;
            roots->constants |= symbol_is_constant(roots->flow->program, symbol) ? root : 0;
        }
        if (immediate_equal(roots->symbols[i], written))
            return rooted(root);
    }
    return ANY_VALUE;
}

/* Instructions */

/* A sum points where any of its parts does, but a choice only where all do. */
static bool may_be_number(const Instruction *instruction, const ValueTags inputs[3], unsigned first)
{
    if (instruction->immediate.section != SECTION_CONSTANT)
        return false;
    if (instruction_is(instruction, OP_SF) && (inputs[0].sets[POINTS_TO] & inputs[1].sets[POINTS_TO]))
        return true;
    bool all = true, any = false;
    for (unsigned k = first; k < (instruction_chooses(instruction) ? 2U : 3U); k++) {
        all &= instruction->reads[k] == NO_REGISTER || (inputs[k].sets[DEPENDS_ON] & MAY_BE_NUMBER);
        any |= (inputs[k].sets[DEPENDS_ON] & MAY_BE_NUMBER) != 0;
    }
    return all || (any && !instruction_moves_address(instruction));
}

/* The tags of the immediate and of the operands from `first` on, together. */
static ValueTags combine(Roots *roots, const Instruction *instruction, const ValueTags inputs[3],
                         unsigned first)
{
    ValueTags all = tags_of_immediate(roots, instruction);
    all.sets[COPIED_FROM] = 0;
    for (unsigned k = first; k < 3; k++)
        for (size_t s = 0; s < COUNT_OF(all.sets); s++)
            all.sets[s] |= inputs[k].sets[s];
    if (may_be_number(instruction, inputs, first))
        all.sets[DEPENDS_ON] |= MAY_BE_NUMBER;
    else
        all.sets[DEPENDS_ON] &= ~MAY_BE_NUMBER;
    return all;
}

/* The roots that an access may go through. A plain number could point anywhere. */
static uint64_t roots_accessed(ValueTags address)
{
    uint64_t named = address.sets[POINTS_TO] & ~ROOT_ABSOLUTE;
    return named && !(address.sets[DEPENDS_ON] & MAY_BE_NUMBER) ? named : named | ROOT_UNKNOWN;
}

/* A product, a comparison, a count of bits or a remainder is no pointer, whatever went into it. */
static bool makes_index(const Instruction *instruction)
{
    if (instruction_is(instruction, OP_ANDI))
        return instruction->immediate.section == SECTION_CONSTANT && instruction->immediate.value >= 0;
    if (instruction_is(instruction, OP_SHLI))
        return instruction->immediate.value != 0;
    if (instruction_has(instruction, OPCODE_MULTIPLY))
        return instruction->opcode->reads[0] != OPERAND_RT;
    return instruction_has(instruction, OPCODE_COMPARE | OPCODE_FORM_MASK | OPCODE_COUNT_BITS) &&
           !instruction_has(instruction, OPCODE_FLOATING);
}

static bool may_copy_bytes(const Instruction *instruction)
{
    return instruction->opcode->unit == UNIT_SHUF || instruction_has(instruction, OPCODE_BITWISE) ||
           (instruction_is(instruction, OP_AI) && !instruction->immediate.value);
}

static ValueTags tags_of_result(Roots *roots, const Definition *definition, const ValueTags inputs[3])
{
    const Instruction *instruction = &roots->flow->instructions[definition->instruction];
    if (definition->reg == NO_REGISTER || instruction_calls_out(instruction))
        return ANY_VALUE;
    ValueTags result = combine(roots, instruction, inputs, 0);
    if (instruction->opcode->kind == KIND_LOAD) {
        /* What comes from the stack may have been spilled there, from any load. */
        uint64_t through = roots_accessed(result);
        return through & roots->of_register[STACK_REGISTER]
                   ? ANY_VALUE
                   : (ValueTags){{[POINTS_TO] = ROOT_UNKNOWN, [COPIED_FROM] = through}};
    }
    if (instruction->opcode->kind != KIND_PLAIN || instruction_has(instruction, OPCODE_SPECIAL_REGISTER))
        return (ValueTags){{[POINTS_TO] = ROOT_UNKNOWN}};
    if (roots->rounds[definition->instruction - roots->flow->function->first]) {
        result.sets[POINTS_TO] = ROOT_UNKNOWN;
    } else if (makes_index(instruction)) {
        ValueTags added =
            instruction_is(instruction, OP_MPYA) ? inputs[2] : (ValueTags){{[DEPENDS_ON] = MAY_BE_NUMBER}};
        result.sets[POINTS_TO] = added.sets[POINTS_TO];
        result.sets[DEPENDS_ON] = (result.sets[DEPENDS_ON] & ~MAY_BE_NUMBER) | added.sets[DEPENDS_ON];
    }
    if (!may_copy_bytes(instruction))
        result.sets[COPIED_FROM] = 0;
    return result;
}

static ValueTags tags_of(void *context, const Definition *definition, const ValueTags inputs[3])
{
    Roots *roots = context;
    if (definition->kind == DEFINED_ON_ENTRY)
        return definition->block ? ANY_VALUE : rooted(roots->of_register[definition->reg]);
    if (definition->kind == DEFINED_BY_CALL)
        return survives_call(roots, &roots->flow->instructions[definition->instruction], definition->reg)
                   ? inputs[0]
                   : ANY_VALUE;
    return tags_of_result(roots, definition, inputs);
}

/* Accesses */

static ValueTags tags_of_address(Roots *roots, const ValueTags *tags, uint32_t definition)
{
    const Instruction *access = ssa_instruction(&roots->tracker.ssa, definition);
    ValueTags inputs[3];
    ssa_input_tags(&roots->tracker.ssa, tags, definition, inputs);
    return combine(roots, access, inputs, instruction_base_operand(access));
}

/* A store merges if its value may hold bytes that were loaded from where it goes. */
static uint64_t find_merged_roots(Roots *roots, const ValueTags *tags)
{
    const Function *function = roots->flow->function;
    uint64_t merged = 0;
    for (uint32_t i = 0; i < function->count; i++) {
        if (roots->flow->instructions[function->first + i].opcode->kind != KIND_STORE)
            continue;
        uint64_t to = roots_accessed(tags_of_address(roots, tags, i));
        uint64_t from = tags[ssa_operand(&roots->tracker.ssa, function->first + i, 0)].sets[COPIED_FROM];
        merged |= (to & from) | (to & ROOT_UNKNOWN ? from : 0) | (from & ROOT_UNKNOWN ? to : 0);
    }
    return merged & ~(ROOT_UNKNOWN | ROOT_ABSOLUTE);
}

static Provenance provenance_of(const Roots *roots, ValueTags address, uint64_t merged)
{
    uint64_t through = roots_accessed(address), points_to = address.sets[POINTS_TO];
    if (through & ROOT_UNKNOWN)
        return (Provenance){0};
    Provenance found = {points_to, points_to | address.sets[DEPENDS_ON],
                        .is_stack = through == roots->of_register[STACK_REGISTER],
                        .may_be_merged = (through & merged) != 0};
    /* When the roots run out, the checker may have left out others than these. */
    if (roots->follows_abi && roots->symbol_count < SYMBOL_ROOTS &&
        roots->register_count < REGISTER_ROOTS - 1) {
        found.is_own_frame = found.is_stack;
        found.is_variable = !(through & ~roots->variables);
        found.is_constant = !(through & ~roots->constants);
    }
    return found;
}

static void find_rounding(Roots *roots)
{
    const Function *function = roots->flow->function;
    roots->rounds = ARENA_NEW(&roots->tracker.ssa.arena, bool, function->count);
    for (uint32_t i = 0; i < function->count; i++) {
        const Instruction *shift = &roots->flow->instructions[function->first + i];
        if (!instruction_is(shift, OP_SHLI))
            continue;
        const Instruction *source = tracker_base_instruction(
            &roots->tracker, tracker_operand(&roots->tracker, function->first + i, 0));
        roots->rounds[i] =
            source && instruction_is(source, OP_ROTMI) && source->immediate.value == -shift->immediate.value;
    }
}

static uint32_t constant_load(Ssa *ssa, uint32_t instruction, unsigned operand)
{
    uint32_t definition = ssa_operand(ssa, instruction, operand);
    const Instruction *load = ssa_instruction(ssa, definition);
    if (!load || load->immediate.section != SECTION_CONSTANT ||
        !(instruction_is(load, OP_IL) || instruction_is(load, OP_ILA)))
        return NO_INDEX;
    Definition made = ssa_definition(ssa, definition);
    return made.block == flow_block_of(ssa->flow, instruction) ? NO_INDEX : made.instruction;
}

Aliases find_aliases(Flow *flow, const Registers *preserved, bool follows_abi)
{
    const Function *function = flow->function;
    Aliases aliases = {flow, ARENA_NEW(&flow->arena, Provenance, function->count),
                       arena_alloc(&flow->arena, function->count, sizeof *aliases.constant_loads)};
    Roots roots = {.flow = flow, .preserved = preserved, .follows_abi = follows_abi};
    tracker_init(&roots.tracker, flow, (SsaOptions){0});
    number_registers(&roots);
    find_rounding(&roots);
    const ValueTags *tags = ssa_propagate(&roots.tracker.ssa, NO_REGISTERS, tags_of, &roots);
    uint64_t merged = find_merged_roots(&roots, tags);
    for (uint32_t i = 0; i < function->count; i++) {
        if (instruction_accesses_memory(&flow->instructions[function->first + i]))
            aliases.provenance[i] = provenance_of(&roots, tags_of_address(&roots, tags, i), merged);
        for (unsigned k = 0; k < 3; k++)
            aliases.constant_loads[i][k] = constant_load(&roots.tracker.ssa, function->first + i, k);
    }
    tracker_free(&roots.tracker);
    return aliases;
}
