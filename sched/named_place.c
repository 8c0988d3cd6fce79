/* Turns the user's names for code into instructions, branches and loops. */
#include "named_place.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "portable.h"

bool function_matches(const Function *function, const char *glob)
{
    const char *name = function->demangled_name;
    if (glob_matches(glob, function->name) || glob_matches(glob, name) || !strcmp(glob, name) ||
        !strcmp(glob, function->display_name))
        return true;
    /* A C++ name may be given without its parameters. */
    size_t length = strlen(glob);
    return !strncmp(glob, name, length) && name[length] == '(';
}

/* Decimal, or hexadecimal after 0x. */
static bool parse_number(const char *text, uint32_t *value)
{
    if (!isdigit((unsigned char)text[0]))
        return false;
    char *end;
    unsigned long long number = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    *value = (uint32_t)number;
    return !*end && number <= UINT32_MAX;
}

static uint32_t instruction_in_section(const Program *program, int32_t section, uint32_t address)
{
    uint32_t function = program_function_at(program, section, address);
    return function == NO_INDEX
               ? NO_INDEX
               : program_instruction_at(program, &program->functions.items[function], address);
}

static void add_address(const Program *program, int32_t section, uint32_t address, NamedPlace *place)
{
    uint32_t instruction = instruction_in_section(program, section, address);
    if (instruction != NO_INDEX)
        VECTOR_PUSH(place->instructions, instruction);
    if (place->ends_after == NO_INDEX)
        place->ends_after = instruction_in_section(program, section, address - 4);
}

static bool is_named(const char *name, const char *text, size_t length)
{
    return !strncmp(name, text, length) && !name[length];
}

static void find_label(const Program *program, const char *text, NamedPlace *place)
{
    const char *plus = strrchr(text, '+');
    uint32_t offset = 0;
    bool has_offset = plus && parse_number(plus + 1, &offset);
    size_t length = has_offset ? (size_t)(plus - text) : strlen(text);
    offset = has_offset ? offset : 0;

    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        if (is_named(function->name, text, length) || (!has_offset && function_matches(function, text))) {
            add_address(program, function->section, function->address + offset, place);
            place->is_function = !has_offset;
        }
    }
    if (place->instructions.count)
        return;
    for (uint32_t i = 0; i < program->symbols.count; i++) {
        const Symbol *symbol = &program->symbols.items[i];
        if (is_named(symbol->name, text, length))
            add_address(program, symbol->section, symbol->address + offset, place);
    }
}

/* A line without an instruction stands for the next that has one, as a label does. */
static void find_input_line(const Program *program, uint32_t line, NamedPlace *place)
{
    const Instruction *instructions = program->instructions.items;
    uint32_t next = NO_INDEX, previous = NO_INDEX;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        if (instructions[i].line == line || program_shown_line(program, &instructions[i]) == line)
            VECTOR_PUSH(place->instructions, i);
        else if (instructions[i].line > line &&
                 (next == NO_INDEX || instructions[i].line < instructions[next].line))
            next = i;
        else if (instructions[i].line < line &&
                 (previous == NO_INDEX || instructions[i].line >= instructions[previous].line))
            previous = i;
    }
    place->is_line = place->instructions.count;
    place->ends_after = previous;
    if (!place->is_line && next != NO_INDEX)
        VECTOR_PUSH(place->instructions, next);
}

/* The user may leave out any of the leading folders. */
static bool path_ends_with(const char *path, const char *text, size_t length)
{
    size_t full = strlen(path);
    return full >= length && !memcmp(path + full - length, text, length) &&
           (full == length || path[full - length - 1] == '/');
}

static void find_source_line(const Program *program, const char *file, size_t length, uint32_t line,
                             NamedPlace *place)
{
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        SourcePlace source = program->instructions.items[i].source;
        if (source.line == line && path_ends_with(program->source_files.items[source.file], file, length))
            VECTOR_PUSH(place->instructions, i);
    }
    place->is_line = true;
    if (!place->instructions.count && program->text && path_ends_with(program->path, file, length))
        find_input_line(program, line, place);
}

NamedPlace place_find(const Program *program, const char *text)
{
    NamedPlace place = {.ends_after = NO_INDEX};
    const char *colon = strrchr(text, ':');
    uint32_t number;
    if (colon && parse_number(colon + 1, &number) && number) {
        find_source_line(program, text, (size_t)(colon - text), number, &place);
    } else if (!parse_number(text, &number)) {
        find_label(program, text, &place);
    } else if (tolower((unsigned char)text[1]) == 'x') {
        for (uint32_t section = 0; section < program->sections.count; section++)
            add_address(program, (int32_t)section, number, &place);
    } else if (program->text && number) {
        find_input_line(program, number, &place);
    }
    sort_indexes(place.instructions.items, place.instructions.count);
    return place;
}

void place_free(NamedPlace *place)
{
    free(place->instructions.items);
}

void place_branches(const Program *program, const NamedPlace *place, IndexVector *branches)
{
    const Instruction *instructions = program->instructions.items;
    for (uint32_t i = 0; i < place->instructions.count; i++) {
        uint32_t at = place->instructions.items[i];
        const Function *function = function_holding(program, at);
        while (!place->is_line && at + 1 < function->first + function->count &&
               !opcode_is_conditional(instructions[at].opcode) && !opcode_ends_flow(instructions[at].opcode))
            at++;
        if (opcode_is_conditional(instructions[at].opcode))
            VECTOR_PUSH(*branches, at);
    }
}

/* The label of a loop that was pipelined stands at its prologue, and still names it. */
static uint32_t loop_named_by(const Timing *timing, const FunctionTiming *function, uint32_t instruction)
{
    for (uint32_t l = function->first_loop;
         function->kernel_count && l < function->first_loop + function->loop_count; l++)
        if (timing->loops.items[l].prologue <= instruction && instruction < timing->loops.items[l].header)
            return l;
    return timing->loop_of[instruction];
}

void place_loops(const Timing *timing, const NamedPlace *place, uint32_t function, IndexVector *loops)
{
    const Function *code = &timing->program->functions.items[function];
    const FunctionTiming *timed = &timing->functions[function];
    uint32_t first = count_below(place->instructions.items, place->instructions.count, code->first);
    uint32_t end =
        count_below(place->instructions.items, place->instructions.count, code->first + code->count);
    if (place->is_function) {
        for (uint32_t l = 0; l < timed->loop_count && first < end; l++)
            VECTOR_PUSH(*loops, timed->first_loop + l);
        return;
    }
    uint32_t start = loops->count, deepest = 0;
    for (uint32_t i = first; i < end; i++) {
        uint32_t loop = loop_named_by(timing, timed, place->instructions.items[i]);
        if (loop == NO_INDEX || timing->loops.items[loop].depth < deepest)
            continue;
        if (timing->loops.items[loop].depth > deepest)
            loops->count = start;
        deepest = timing->loops.items[loop].depth;
        if (loops->count == start || loops->items[loops->count - 1] != loop)
            VECTOR_PUSH(*loops, loop);
    }
}

void timing_find_loops(const Timing *timing, const char *text, IndexVector *loops)
{
    if (!timing->loops.count)
        return;
    NamedPlace place = place_find(timing->program, text);
    for (uint32_t f = 0; f < timing->program->functions.count; f++)
        place_loops(timing, &place, f, loops);
    place_free(&place);
}

const char *place_name(Arena *arena, const Program *program, uint32_t instruction)
{
    const Function *function = function_holding(program, instruction);
    uint32_t address = program->instructions.items[instruction].address;
    /* A number would be taken for a line, and a function's name for all its loops. */
    for (uint32_t i = program_first_label(program, function->section, address); i < program->labels.count;
         i++) {
        const Symbol *label = &program->symbols.items[program->labels.items[i]];
        if (label->section != function->section || label->address != address || symbol_is_debugging(label))
            break;
        if (!isdigit((unsigned char)label->name[0]) && strcmp(label->name, function->name) != 0)
            return label->name;
    }
    return arena_printf(arena, "%s+0x%x", function->name, address - function->address);
}
