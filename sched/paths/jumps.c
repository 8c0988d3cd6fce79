/* Finds the jumps whose targets the whole program, or the user, makes known. */
#include "sched/paths/jumps.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DETOUR = 256 }; /* instructions */

static uint32_t jump_at(const Program *program, const char *text)
{
    NamedPlace place = place_find(program, text);
    uint32_t found = NO_INDEX;
    if (place.instructions.count) {
        uint32_t first = place.instructions.items[0];
        const Function *function = function_holding(program, first);
        uint32_t count = place.is_line ? place.instructions.count : function->first + function->count - first;
        for (uint32_t k = 0; k < count && found == NO_INDEX; k++) {
            uint32_t i = place.is_line ? place.instructions.items[k] : first + k;
            const Instruction *at = &program->instructions.items[i];
            if (instruction_is_computed_jump(at) ||
                (opcode_links(at->opcode) && opcode_is_indirect(at->opcode)))
                found = i;
        }
    }
    place_free(&place);
    return found;
}

bool read_named_jump(const Program *program, const char *text, KnownJumps *jumps)
{
    Arena arena = {0};
    size_t length = strcspn(text, "=");
    uint32_t jump = jump_at(program, arena_string(&arena, text, length)), count = jumps->count;
    bool is_found = jump != NO_INDEX && text[length];
    for (text += length; is_found && *text; text += length) {
        length = strcspn(++text, ",");
        NamedPlace target = place_find(program, arena_string(&arena, text, length));
        is_found = target.instructions.count;
        if (is_found)
            VECTOR_PUSH(*jumps, (KnownJump){jump, target.instructions.items[0]});
        place_free(&target);
    }
    jumps->count = is_found ? jumps->count : count;
    arena_free(&arena);
    return is_found;
}

/* The branch that ends straight code from `start` on and goes back into the middle of `home`, or NO_INDEX. */
static uint32_t end_of_detour(const Program *program, uint32_t start, const Function *home)
{
    const Function *away = function_holding(program, start);
    if (away->first != start || away->count > MAX_DETOUR)
        return NO_INDEX;
    uint32_t end = start;
    while (end + 1 < start + away->count && !opcode_is_branch(program->instructions.items[end].opcode))
        end++;
    const Instruction *back = &program->instructions.items[end];
    return back->opcode->kind == KIND_JUMP && back->immediate.section == home->section &&
                   (uint32_t)back->immediate.value != home->address &&
                   program_instruction_at(program, home, (uint32_t)back->immediate.value) != NO_INDEX
               ? end
               : NO_INDEX;
}

/* Code that lies beyond another function, and that a function branches to and comes straight back from, is a
 * function of its own. The branch counts as a call that returns to where that code goes. */
static void add_detour(ProgramContext *whole, const Function *home, uint32_t branch, uint32_t start)
{
    uint32_t end = end_of_detour(whole->program, start, home);
    if (end == NO_INDEX)
        return;
    uint32_t address = (uint32_t)whole->program->instructions.items[end].immediate.value;
    VECTOR_PUSH(whole->jumps, (KnownJump){branch, program_instruction_at(whole->program, home, address)});
    VECTOR_PUSH(whole->jumps, (KnownJump){end, NO_INDEX});
}

typedef struct {
    uint32_t branch, function;
} Join;

void find_jumps(ProgramContext *whole)
{
    const Program *program = whole->program;
    VECTOR(Join) joins = {0};
    registers_add(&whole->links, LINK_REGISTER);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        const Instruction *code = program->instructions.items,
                          *last = &code[function->first + function->count - 1];
        for (const Instruction *at = &code[function->first]; at <= last; at++) {
            if (at->opcode->kind == KIND_HINT && at->reads[0] != NO_REGISTER && at->reads[0] != LINK_REGISTER)
                whole->has_computed_hint = true;
            if (!opcode_is_branch(at->opcode))
                continue;
            uint32_t target = (uint32_t)at->immediate.value, branch = (uint32_t)(at - code);
            bool is_call = instruction_is_call(at, function->section);
            registers_add(&whole->links, is_call ? at->writes : NO_REGISTER);
            if (at->immediate.section < 0 ||
                (at->immediate.section == function->section && target >= function->address &&
                 target <= last->address && !is_call))
                continue;
            uint32_t to = program_function_at(program, at->immediate.section, target);
            if (to != NO_INDEX && program->functions.items[to].address != target)
                VECTOR_PUSH(joins, (Join){branch, to});
            else if (to != NO_INDEX && !is_call)
                add_detour(whole, function, branch, program->functions.items[to].first);
        }
    }
    for (uint32_t s = 0; s < whole->options->jumps.count; s++)
        read_named_jump(program, whole->options->jumps.items[s], &whole->jumps);
    known_jumps_sort(&whole->jumps);

    whole->is_joined = alloc_zeroed(program->functions.count, sizeof *whole->is_joined);
    for (uint32_t j = 0; j < joins.count; j++)
        whole->is_joined[joins.items[j].function] |= !known_jumps_have(&whole->jumps, joins.items[j].branch);
    free(joins.items);
}
