/* Compares two programs. The cuts divide a rewritten function into stretches; each must take any two states
 * that agree on the live registers to two that agree again, and go on to the same place. */
#include <stdlib.h>
#include <string.h>

#include "optimize/check/proof.h"

static Immediate address_of(const Function *function, uint32_t address)
{
    return (Immediate){(int32_t)address, function->section, NO_INDEX};
}

static bool same_operation(const Places *places, const Instruction *old, const Instruction *new)
{
    unsigned halves = INSTRUCTION_HIGH_HALF | INSTRUCTION_LOW_HALF;
    return bare_word(old, true) == bare_word(new, true) && old->writes == new->writes &&
           (old->flags & halves) == (new->flags &halves) &&
           same_place(places, old->immediate, new->immediate);
}

static uint32_t count_written(const Program *program, const Function *function)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < function->count; i++)
        count += !(program->instructions.items[function->first + i].flags & INSTRUCTION_PADDING);
    return count;
}

static const char *check_unchanged(const Subject *subject)
{
    const Places *places = subject->places;
    const Function *function = subject->function;
    if (count_written(places->before, function) != count_written(places->after, subject->new_function))
        return "its length changed";
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Instruction *old = &places->before->instructions.items[i];
        if ((old->flags & INSTRUCTION_PADDING) || old->opcode->kind == KIND_HINT)
            continue;
        const Instruction *new = &places->after->instructions.items[places->instruction[i]];
        if (!same_operation(places, old, new) || memcmp(old->reads, new->reads, sizeof old->reads) != 0)
            return "an operand changed";
    }
    return NULL;
}

/* Stretches */

static uint32_t stretch_at(const Subject *subject, Immediate address)
{
    const Program *before = subject->places->before;
    if (address.section != subject->function->section)
        return NO_INDEX;
    uint32_t index = program_instruction_at(before, subject->function, (uint32_t)address.value);
    uint32_t low = 0, high = subject->stretch_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(subject->stretches[middle].first <= index ? &low : &high) = middle;
    }
    return subject->stretches[low].first == index ? low : NO_INDEX;
}

static bool is_unbroken(const Instruction *code, uint32_t first, uint32_t end)
{
    return first == end || code[end - 1].address - code[first].address == 4 * (end - 1 - first);
}

static const char *link_stretch(const Subject *subject, Stretch *stretch)
{
    const Places *places = subject->places;
    const Instruction *old = places->before->instructions.items, *new = places->after->instructions.items;
    if (stretch->first >= stretch->end || stretch->new_first > stretch->new_end ||
        !is_unbroken(old, stretch->first, stretch->end) ||
        !is_unbroken(new, stretch->new_first, stretch->new_end))
        return "its parts are out of order";
    for (uint32_t i = stretch->first; i + 1 < stretch->end; i++)
        if (hands_over(&old[i]) || subject->is_entered[i + 1])
            return "code moved across a branch or an entry";

    const Instruction *last = &old[stretch->end - 1];
    OpcodeKind kind = last->opcode->kind;
    stretch->next = stretch->target = NO_INDEX;
    if (kind == KIND_JUMP || kind == KIND_COND)
        stretch->target = stretch_at(subject, last->immediate);
    stretch->leaves = hands_over(last) && stretch->target == NO_INDEX;
    if (opcode_ends_flow(last->opcode))
        return NULL;
    Immediate following = address_of(subject->function, last->address + 4);
    stretch->next = stretch_at(subject, following);
    stretch->leaves |= stretch->next == NO_INDEX;
    bool is_at_end = program_function_at(places->before, following.section, last->address + 4) == NO_INDEX;
    if (is_at_end || stretch->new_first == stretch->new_end ||
        same_place(places, following, address_of(subject->function, new[stretch->new_end - 1].address + 4)))
        return NULL;
    return "it runs on into other code";
}

static const char *check_ending(const Subject *subject, const Instruction *old, const State *old_state,
                                const Instruction *new, const State *new_state)
{
    if (!same_operation(subject->places, old, new))
        return "a branch differs";
    for (size_t k = 0; k < COUNT_OF(old->reads); k++)
        if (old_state->registers[old->reads[k]] != new_state->registers[new->reads[k]])
            return "a branch's operand differs";
    return NULL;
}

static const char *check_straight(Algebra *algebra, const Stretch *stretch)
{
    const Program *before = algebra->subject->places->before, *after = algebra->subject->places->after;
    State old = state_at(algebra, stretch), new = state_like(algebra, &old, stretch->live_in);
    uint32_t old_end = run_straight(algebra, &old, before, stretch->first, stretch->end);
    uint32_t new_end = run_straight(algebra, &new, after, stretch->new_first, stretch->new_end);
    const char *fault = state_difference(&old, &new, stretch->live_out);
    if ((old_end < stretch->end) != (new_end < stretch->new_end))
        fault = "a branch was added or lost";
    if (!fault && old_end < stretch->end)
        fault = check_ending(algebra->subject, &before->instructions.items[old_end], &old,
                             &after->instructions.items[new_end], &new);
    while (!fault && ++new_end < stretch->new_end)
        if (!opcode_is_nop(after->instructions.items[new_end].opcode))
            fault = "code follows a branch";
    state_free(&old);
    state_free(&new);
    return fault;
}

static const char *check_stretch(Subject *subject, uint32_t index)
{
    const Stretch *stretch = &subject->stretches[index];
    const Instruction *last = &subject->places->before->instructions.items[stretch->end - 1];
    Algebra algebra;
    algebra_init(&algebra, subject, stretch);
    bool is_loop = stretch->target == index && last->opcode->kind == KIND_COND;
    const char *fault = is_loop ? check_loop(&algebra, stretch) : check_straight(&algebra, stretch);
    algebra_free(&algebra);
    return fault;
}

static const char *check_rewritten(Subject *subject, const Claim *claim)
{
    const Function *old = subject->function, *new = subject->new_function;
    Cut end = {old->first + old->count, new->first + new->count};
    if (claim->items[0].before != old->first || claim->items[0].after != new->first)
        return "its start moved";
    subject->stretch_count = claim->count;
    subject->stretches = alloc_zeroed(claim->count, sizeof(Stretch));
    for (uint32_t i = 0; i < claim->count; i++) {
        Cut from = claim->items[i], to = i + 1 < claim->count ? claim->items[i + 1] : end;
        subject->stretches[i] =
            (Stretch){.first = from.before, .end = to.before, .new_first = from.after, .new_end = to.after};
    }
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < claim->count; i++)
        fault = link_stretch(subject, &subject->stretches[i]);
    if (!fault) {
        find_liveness(subject);
        find_facts(subject);
    }
    for (uint32_t i = 0; !fault && i < claim->count; i++)
        fault = check_stretch(subject, i);
    free(subject->stretches);
    return fault;
}

/* The whole program */

static void mark_entered(const Program *program, bool *is_entered, Immediate address, uint32_t unless_in)
{
    uint32_t function = program_function_at(program, address.section, (uint32_t)address.value);
    if (function == NO_INDEX || function == unless_in)
        return;
    uint32_t index =
        program_instruction_at(program, &program->functions.items[function], (uint32_t)address.value);
    if (index != NO_INDEX)
        is_entered[index] = true;
}

static bool *find_entries(const Program *program)
{
    bool *is_entered = alloc_zeroed(program->instructions.count, sizeof *is_entered);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const Instruction *instruction = &program->instructions.items[i];
        OpcodeKind kind = instruction->opcode->kind;
        if (kind != KIND_HINT && instruction->immediate.section >= 0)
            mark_entered(program, is_entered, instruction->immediate,
                         kind == KIND_JUMP || kind == KIND_COND ? program_function_of(program, i) : NO_INDEX);
    }
    for (uint32_t i = 0; i < program->code_pointers.count; i++) {
        const CodePointer *pointer = &program->code_pointers.items[i];
        mark_entered(program, is_entered, (Immediate){(int32_t)pointer->target, pointer->target_section, 0},
                     NO_INDEX);
    }
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (symbol->is_global)
            mark_entered(program, is_entered, (Immediate){(int32_t)symbol->address, symbol->section, 0},
                         NO_INDEX);
    }
    return is_entered;
}

static bool same_outline(const Program *before, const Program *after)
{
    if (before->sections.count != after->sections.count ||
        before->functions.count != after->functions.count ||
        before->code_pointers.count != after->code_pointers.count)
        return false;
    for (uint32_t i = 0; i < before->sections.count; i++) {
        const Section *old = &before->sections.items[i], *new = &after->sections.items[i];
        bool describes_code = old->is_code || !strncmp(old->name, ".debug", 6) ||
                              !strcmp(old->name, ".eh_frame") || !strncmp(old->name, ".stab", 5) ||
                              !strncmp(old->name, ".gcc_except", 11);
        if (strcmp(old->name, new->name) != 0 || (!describes_code && old->size != new->size))
            return false;
    }
    for (uint32_t i = 0; i < before->functions.count; i++)
        if (before->functions.items[i].section != after->functions.items[i].section)
            return false;
    return true;
}

static bool same_pointers(const Places *places)
{
    for (uint32_t i = 0; i < places->before->code_pointers.count; i++) {
        const CodePointer *old = &places->before->code_pointers.items[i];
        const CodePointer *new = &places->after->code_pointers.items[i];
        if (!same_place(places, (Immediate){(int32_t)old->target, old->target_section, NO_INDEX},
                        (Immediate){(int32_t) new->target, new->target_section, NO_INDEX}))
            return false;
    }
    for (uint32_t i = 0; i < places->before->symbols.count; i++) {
        const Symbol *old = &places->before->symbols.items[i];
        if (!old->is_global || old->section < 0)
            continue;
        if (places->symbol[i] == NO_INDEX)
            return false;
        const Symbol *new = &places->after->symbols.items[places->symbol[i]];
        if (!same_place(places, (Immediate){(int32_t)old->address, old->section, i},
                        (Immediate){(int32_t) new->address, new->section, places->symbol[i]}))
            return false;
    }
    return true;
}

bool check_programs(const Program *before, const Program *after, const Claim *claims, Promises promises,
                    const char **faults)
{
    if (!same_outline(before, after))
        return false;
    Places places;
    places_build(&places, before, after, claims);
    bool *is_entered = find_entries(before);
    for (uint32_t f = 0; f < before->functions.count; f++) {
        Subject subject = {.places = &places,
                           .function = &before->functions.items[f],
                           .new_function = &after->functions.items[f],
                           .promises = promises,
                           .is_entered = is_entered};
        faults[f] = claims[f].count ? check_rewritten(&subject, &claims[f]) : check_unchanged(&subject);
    }
    bool agrees = same_pointers(&places);
    free(is_entered);
    places_free(&places);
    return agrees;
}
