/* The checker's own data flow over the original: live registers, constants, and where pointers come from. */
#include <string.h>

#include "optimize/check/proof.h"

enum { REGISTER_ROOTS = 48 };

static const Fact unknown = {.descent = {ANYWHERE, 0}};

static const Instruction *code_of(const Subject *subject)
{
    return subject->places->before->instructions.items;
}

static bool update_liveness(const Subject *subject, Stretch *stretch)
{
    bool live[REGISTER_COUNT + 1];
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        live[r] = (stretch->leaves && !subject->promises.scratch[r]) ||
                  (stretch->next != NO_INDEX && subject->stretches[stretch->next].live_in[r]) ||
                  (stretch->target != NO_INDEX && subject->stretches[stretch->target].live_in[r]);
    memcpy(stretch->live_out, live, REGISTER_COUNT);
    for (uint32_t i = stretch->end; i-- > stretch->first;) {
        const Instruction *instruction = &code_of(subject)[i];
        if (instruction->opcode->kind == KIND_HINT)
            continue;
        if (!hands_over(instruction))
            live[instruction->writes] = false;
        for (size_t k = 0; k < COUNT_OF(instruction->reads); k++)
            live[instruction->reads[k]] = true;
    }
    bool changed = memcmp(stretch->live_in, live, REGISTER_COUNT) != 0;
    memcpy(stretch->live_in, live, REGISTER_COUNT);
    return changed;
}

void find_liveness(Subject *subject)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = subject->stretch_count; i-- > 0;)
            changed |= update_liveness(subject, &subject->stretches[i]);
    }
}

Descent descent_of_symbol(Subject *subject, const Program *program, Immediate immediate)
{
    if (immediate.section == SECTION_CONSTANT)
        return (Descent){0, 0};
    if (immediate.symbol == NO_INDEX || program != subject->places->before)
        return unknown.descent;
    immediate.value = (int32_t)program->symbols.items[immediate.symbol].address;
    uint32_t root = 0;
    while (root < subject->root_count && !immediate_equal(subject->roots[root], immediate))
        root++;
    if (root == SYMBOL_ROOTS)
        return unknown.descent;
    if (root == subject->root_count)
        subject->roots[subject->root_count++] = immediate;
    uint64_t bit = UINT64_C(1) << (REGISTER_ROOTS + root);
    return (Descent){bit, bit};
}

/* Whether the result is an index, a count or a mask, even if an operand is an address. */
static bool gives_no_address(const Instruction *instruction)
{
    static const char *const starts[] = {"mpy", "ceq", "cgt", "clgt", "clz", "cntb", "gb", "fsm", "shlh"};
    const char *name = instruction->opcode->mnemonic;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (!strncmp(name, starts[i], strlen(starts[i])))
            return true;
    if (!strcmp(name, "shli"))
        return instruction->immediate.value != 0;
    return !strcmp(name, "andi") && instruction->immediate.value >= 0;
}

Descent descent_of_result(const Instruction *instruction, const Descent operands[3], Descent immediate)
{
    if (instruction->opcode->kind != KIND_PLAIN || instruction->opcode->unit == UNIT_SPR)
        return unknown.descent;
    Descent result = immediate;
    for (size_t k = 0; k < 3; k++) {
        result.points_into |= operands[k].points_into;
        result.depends_on |= operands[k].depends_on;
    }
    if (gives_no_address(instruction))
        result.points_into = strcmp(instruction->opcode->mnemonic, "mpya") ? 0 : operands[2].points_into;
    return result;
}

static void apply(Subject *subject, const Instruction *instruction, Fact facts[REGISTER_COUNT + 1])
{
    if (instruction->writes == NO_REGISTER)
        return;
    Descent operands[3];
    for (size_t k = 0; k < 3; k++)
        operands[k] = facts[instruction->reads[k]].descent;
    const char *name = instruction->opcode->mnemonic;
    Descent symbol = descent_of_symbol(subject, subject->places->before, instruction->immediate);
    facts[instruction->writes] = (Fact){
        descent_of_result(instruction, operands, symbol), (uint32_t)instruction->immediate.value,
        instruction->immediate.section == SECTION_CONSTANT && (!strcmp(name, "il") || !strcmp(name, "ila"))};
}

/* Only the stack pointer and the registers that the ABI preserves still point where they did. */
static void forget_at_call(Fact facts[REGISTER_COUNT])
{
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        facts[r].is_constant = false;
        if (r != STACK_REGISTER && r < FIRST_PRESERVED_REGISTER)
            facts[r] = unknown;
    }
}

static bool flow_into(Stretch *stretch, const Fact facts[REGISTER_COUNT])
{
    if (!stretch->is_reached) {
        memcpy(stretch->facts, facts, sizeof stretch->facts);
        return stretch->is_reached = true;
    }
    bool changed = false;
    for (size_t r = 0; r < REGISTER_COUNT; r++) {
        Fact *fact = &stretch->facts[r], was = *fact;
        fact->descent.points_into |= facts[r].descent.points_into;
        fact->descent.depends_on |= facts[r].descent.depends_on;
        fact->is_constant &= facts[r].is_constant && facts[r].constant == fact->constant;
        changed |= fact->is_constant != was.is_constant ||
                   memcmp(&fact->descent, &was.descent, sizeof was.descent) != 0;
    }
    return changed;
}

static bool flow_out_of(Subject *subject, const Stretch *stretch)
{
    Fact facts[REGISTER_COUNT + 1] = {0};
    memcpy(facts, stretch->facts, sizeof stretch->facts);
    for (uint32_t i = stretch->first; i < stretch->end; i++)
        apply(subject, &code_of(subject)[i], facts);
    const Instruction *last = &code_of(subject)[stretch->end - 1];
    if (hands_over(last) && (last->writes != NO_REGISTER || last->opcode->kind == KIND_STOP))
        forget_at_call(facts);
    bool changed = stretch->next != NO_INDEX && flow_into(&subject->stretches[stretch->next], facts);
    return (stretch->target != NO_INDEX && flow_into(&subject->stretches[stretch->target], facts)) || changed;
}

/* A register that the text reads before it writes it is an incoming value. */
static void name_incoming(const Subject *subject, Fact facts[REGISTER_COUNT])
{
    bool seen[REGISTER_COUNT + 1] = {[NO_REGISTER] = true};
    unsigned roots = 0;
    for (uint32_t i = 0; i < subject->function->count; i++) {
        const Instruction *instruction = &code_of(subject)[subject->function->first + i];
        for (size_t k = 0; k < 3; k++) {
            uint8_t r = instruction->reads[k];
            if (!seen[r] && roots < REGISTER_ROOTS) {
                uint64_t bit = UINT64_C(1) << roots++;
                facts[r].descent = (Descent){bit, bit};
            }
            seen[r] = true;
        }
        seen[instruction->writes] = true;
    }
}

void find_facts(Subject *subject)
{
    Fact facts[REGISTER_COUNT];
    for (size_t r = 0; r < REGISTER_COUNT; r++)
        facts[r] = unknown;
    for (uint32_t i = 1; i < subject->stretch_count; i++)
        if (subject->is_entered[subject->stretches[i].first])
            flow_into(&subject->stretches[i], facts);
    name_incoming(subject, facts);
    flow_into(&subject->stretches[0], facts);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < subject->stretch_count; i++)
            if (subject->stretches[i].is_reached)
                changed |= flow_out_of(subject, &subject->stretches[i]);
    }
}
