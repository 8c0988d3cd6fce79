/* Follows each value back to the incoming registers and the symbols that it is made of, for --no-alias. */
#include "optimize/region.h"

/* The roots' bits: registers, then symbols, then these two. */
enum { MAX_REGISTER_ROOTS = 48, LOWEST_ADDRESS = 1024 };
#define ROOT_ABSOLUTE (UINT64_C(1) << 62) /* a number that could be an address */
#define ROOT_UNKNOWN (UINT64_C(1) << 63)  /* loaded, or left by a call: it could be any pointer */

static Lineage rooted(uint64_t root)
{
    return (Lineage){.pointers = root, .ingredients = root};
}

Lineage lineage_unknown(void)
{
    return (Lineage){.pointers = ROOT_UNKNOWN, .copied_from = UINT64_MAX};
}

Lineage lineage_of_immediate(Roots *roots, const Instruction *instruction)
{
    Immediate written = instruction->immediate;
    if (written.section == SECTION_CONSTANT) {
        bool is_loaded = instruction->opcode->mnemonic[0] == 'i' || is_memory(instruction);
        bool is_large =
            written.value >= LOWEST_ADDRESS || (written.value > 0 && is_named(instruction, "ilhu"));
        return (Lineage){.pointers = is_loaded && is_large ? ROOT_ABSOLUTE : 0};
    }
    if (written.symbol == NO_INDEX)
        return lineage_unknown();
    written.value = (int32_t)roots->program->symbols.items[written.symbol].address;
    for (uint32_t i = 0; i < MAX_SYMBOL_ROOTS; i++) {
        if (i == roots->symbol_count)
            roots->symbols[roots->symbol_count++] = written;
        if (immediate_equal(roots->symbols[i], written))
            return rooted(UINT64_C(1) << (MAX_REGISTER_ROOTS + i));
    }
    return lineage_unknown();
}

/* A product, a comparison, a count of bits or a remainder is no pointer, whatever went into it. */
static bool makes_index(const Instruction *instruction)
{
    const char *name = instruction->opcode->mnemonic;
    if (is_named(instruction, "andi"))
        return instruction->immediate.section == SECTION_CONSTANT && instruction->immediate.value >= 0;
    if (is_named(instruction, "shli"))
        return instruction->immediate.value != 0;
    return (!strncmp(name, "mpy", 3) && !is_tied(instruction)) || !strncmp(name, "ceq", 3) ||
           !strncmp(name, "cgt", 3) || !strncmp(name, "clgt", 4) || !strncmp(name, "gb", 2) ||
           !strncmp(name, "fsm", 3) || is_named(instruction, "clz") || is_named(instruction, "cntb");
}

static uint64_t accessed_roots(Roots *roots, const Instruction *access, const Lineage *registers)
{
    uint64_t pointers = lineage_of_immediate(roots, access).pointers & ~ROOT_ABSOLUTE;
    for (size_t k = access->opcode->kind == KIND_STORE; k < COUNT_OF(access->reads); k++)
        pointers |= registers[access->reads[k]].pointers & ~ROOT_ABSOLUTE;
    return pointers ? pointers : ROOT_UNKNOWN;
}

static uint64_t bytes_copied(Roots *roots, const Instruction *instruction, const Lineage *registers)
{
    if (instruction->opcode->kind == KIND_LOAD) {
        uint64_t pointers = accessed_roots(roots, instruction, registers);
        return pointers & roots->stack ? UINT64_MAX : pointers;
    }
    if (instruction->opcode->unit != UNIT_SHUF && !instruction_has(instruction, OPCODE_BITWISE) &&
        !(instruction_is(instruction, OP_AI) && !instruction->immediate.value))
        return 0;
    const uint8_t *reads = instruction->reads;
    return registers[reads[0]].copied_from | registers[reads[1]].copied_from |
           registers[reads[2]].copied_from;
}

bool store_meets_merge(const Roots *roots, Lineage store, Lineage other)
{
    return (other.pointers & roots->merged) && (store.pointers & ~ROOT_ABSOLUTE) != roots->stack &&
           (other.pointers & ~ROOT_ABSOLUTE) != roots->stack;
}

void lineage_step(Roots *roots, const Instruction *instruction, Lineage registers[REGISTER_COUNT + 1])
{
    if (instruction->opcode->kind == KIND_STORE) {
        uint64_t to = accessed_roots(roots, instruction, registers);
        uint64_t from = registers[instruction->reads[0]].copied_from;
        roots->merged |= ((to & ROOT_UNKNOWN ? from : 0) | (from & ROOT_UNKNOWN ? to : to & from)) &
                         ~(ROOT_UNKNOWN | ROOT_ABSOLUTE);
    }
    if (instruction->writes == NO_REGISTER)
        return;
    Lineage result = lineage_of_immediate(roots, instruction), first = registers[instruction->reads[0]];
    for (size_t k = 0; k < COUNT_OF(instruction->reads); k++) {
        result.pointers |= registers[instruction->reads[k]].pointers;
        result.ingredients |= registers[instruction->reads[k]].ingredients;
    }
    int32_t number = instruction->immediate.value;
    /* p >> 4 << 4 is still p. */
    bool rounds = is_named(instruction, "shli") && first.is_shifted_down && first.number == -number;
    if (makes_index(instruction) && !rounds)
        result.pointers = is_named(instruction, "mpya") ? registers[instruction->reads[2]].pointers : 0;
    if (instruction->opcode->kind != KIND_PLAIN || instruction_has(instruction, OPCODE_SPECIAL_REGISTER))
        result = lineage_unknown();
    result.copied_from = bytes_copied(roots, instruction, registers);
    result.number = number;
    result.is_shifted_down = is_named(instruction, "rotmi");
    result.is_number = instruction->immediate.section == SECTION_CONSTANT &&
                       (is_named(instruction, "il") || is_named(instruction, "ila"));
    registers[instruction->writes] = result;
}

bool lineages_differ(Lineage a, Lineage b)
{
    uint64_t shared = (a.pointers & (b.pointers | b.ingredients)) | (b.pointers & a.ingredients);
    return (a.pointers & ~ROOT_ABSOLUTE) && (b.pointers & ~ROOT_ABSOLUTE) && !shared &&
           !((a.pointers | b.pointers) & ROOT_UNKNOWN);
}

/* Says whether the region learnt anything. */
static bool merge_into(Body *body, uint32_t index, const Lineage *arriving)
{
    if (index == NO_INDEX)
        return false;
    Region *region = &body->regions[index];
    bool learnt = !region->lineage;
    if (learnt)
        region->lineage = arena_copy(&body->arena, arriving, REGISTER_COUNT, sizeof *arriving);
    for (Lineage *known = region->lineage; known < region->lineage + REGISTER_COUNT; known++, arriving++) {
        bool same_number = arriving->is_number && arriving->number == known->number;
        learnt |= (arriving->pointers & ~known->pointers) || (arriving->ingredients & ~known->ingredients) ||
                  (arriving->copied_from & ~known->copied_from) || (known->is_number && !same_number);
        known->copied_from |= arriving->copied_from;
        known->pointers |= arriving->pointers;
        known->ingredients |= arriving->ingredients;
        known->is_number &= same_number;
    }
    return learnt;
}

/* The registers that still point where they did after a call. A callee that we can read need not follow the
 * ABI; one that goes on to other code could do anything. */
static Registers kept_by_call(const Body *body, const Instruction *call)
{
    Registers kept = NO_REGISTERS;
    for (unsigned r = FIRST_PRESERVED_REGISTER; r < REGISTER_COUNT; r++)
        registers_add(&kept, r);
    const Program *program = body->program;
    uint32_t index = program_function_at(program, call->immediate.section, (uint32_t)call->immediate.value);
    for (uint32_t i = 0; index != NO_INDEX && i < program->functions.items[index].count; i++) {
        const Instruction *instruction =
            &program->instructions.items[program->functions.items[index].first + i];
        registers_drop(&kept, instruction->writes);
        if (opcode_is_branch(instruction->opcode) && instruction->immediate.section >= 0 &&
            program_function_at(program, instruction->immediate.section,
                                (uint32_t)instruction->immediate.value) != index)
            kept = NO_REGISTERS;
    }
    registers_add(&kept, STACK_REGISTER);
    return kept;
}

static bool trace_region(Body *body, const Region *region)
{
    Lineage registers[REGISTER_COUNT + 1] = {0};
    memcpy(registers, region->lineage, REGISTER_COUNT * sizeof(Lineage));
    for (uint32_t i = 0; i < region->count; i++)
        lineage_step(&body->roots, &body->program->instructions.items[region->first + i], registers);
    if (calls_out(region_last(body, region))) {
        Registers kept = kept_by_call(body, region_last(body, region));
        for (unsigned r = 0; r < REGISTER_COUNT; r++) {
            registers[r] = registers_have(&kept, r) ? registers[r] : lineage_unknown();
            registers[r].is_number = false;
        }
    }
    bool learnt = merge_into(body, region->next, registers);
    return merge_into(body, region->target, registers) || learnt;
}

void body_trace_lineage(Body *body)
{
    Lineage registers[REGISTER_COUNT];
    for (unsigned r = 0; r < REGISTER_COUNT; r++)
        registers[r] = lineage_unknown();
    for (uint32_t i = 1; i < body->count; i++)
        if (body->regions[i].is_entry)
            merge_into(body, i, registers);

    Registers mentioned = NO_REGISTERS;
    const Instruction *code = &body->program->instructions.items[body->function->first];
    for (uint32_t i = 0, roots = 0; i < body->function->count; i++) {
        for (const uint8_t *r = code[i].reads; r < code[i].reads + 3 && *r != NO_REGISTER; r++) {
            if (!registers_have(&mentioned, *r) && roots < MAX_REGISTER_ROOTS)
                registers[*r] = rooted(UINT64_C(1) << roots++);
            registers_add(&mentioned, *r);
        }
        registers_add(&mentioned, code[i].writes);
    }
    body->roots.stack = registers[STACK_REGISTER].pointers & ~ROOT_UNKNOWN;
    for (bool learnt = merge_into(body, 0, registers); learnt;) {
        learnt = false;
        for (uint32_t i = 0; i < body->count; i++)
            learnt |= body->regions[i].lineage && trace_region(body, &body->regions[i]);
    }
}
