/* The program's instructions by address, and functions made up for code that ran outside them. */
#include "code_map.h"

#include <stdlib.h>
#include <string.h>

void code_map_init(CodeMap *map, const Program *program, const uint32_t *offsets)
{
    *map = (CodeMap){.program = program,
                     .instruction_at = alloc_zeroed(STORE_WORDS, sizeof(uint32_t)),
                     .function_at = alloc_zeroed(STORE_WORDS, sizeof(uint32_t))};
    for (size_t i = 0; i < STORE_WORDS; i++)
        map->instruction_at[i] = NO_INDEX;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        uint32_t offset = offsets[function->section];
        for (uint32_t i = function->first; i < function->first + function->count && offset != NO_INDEX; i++) {
            uint32_t word = (program->instructions.items[i].address + offset) / 4 % STORE_WORDS;
            map->instruction_at[word] = i;
            map->function_at[word] = f;
        }
    }
}

void code_map_free(CodeMap *map)
{
    free(map->instruction_at);
    free(map->function_at);
    free(map->found.items);
}

void code_map_add(CodeMap *map, const Instruction *instruction, uint32_t function)
{
    const Program *program = map->program;
    if (function == NO_INDEX || function < program->functions.count)
        function = program->functions.count + map->found_functions++;
    uint32_t index = program->instructions.count + map->found.count;
    map->instruction_at[instruction->address / 4] = index;
    map->function_at[instruction->address / 4] = function;
    VECTOR_PUSH(map->found, (FoundInstruction){*instruction, function, index});
}

static uint32_t extend_place(PairIndex *places, uint32_t place, SourcePlace source)
{
    return pair_index_enter(places, pair_index_enter(places, place, source.file), source.line);
}

uint32_t code_map_place(const CodeMap *map, PairIndex *places, uint32_t instruction)
{
    const Program *program = map->program;
    if (instruction >= program->instructions.count || !program->instructions.items[instruction].source.line)
        return extend_place(places, NO_INDEX, (SourcePlace){.file = NO_INDEX, .line = instruction});
    const Instruction *known = &program->instructions.items[instruction];
    uint32_t place = extend_place(places, NO_INDEX, known->source);
    for (const InlinedCall *call = known->inlined_at; call; call = call->outer)
        place = extend_place(places, place, call->source);
    return place;
}

static int compare_found(const void *first, const void *second)
{
    const FoundInstruction *a = first, *b = second;
    return a->function != b->function ? ORDER(a->function, b->function)
                                      : ORDER(a->instruction.address, b->instruction.address);
}

static void *copy_with_room(Arena *arena, const void *items, size_t count, size_t more, size_t size)
{
    void *copy = arena_alloc(arena, count + more, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

#define MAKE_ROOM(arena, vector, more)                                                                       \
    ((vector).items = copy_with_room(arena, (vector).items, (vector).count, more, sizeof *(vector).items),   \
     (vector).capacity = (vector).count + (more))

/* Each has a section of its own, since its addresses may lie between another's. */
static void begin_function(Program *program, uint32_t address, Arena *arena)
{
    const char *name = arena_printf(arena, "code_at_0x%x", address);
    VECTOR_PUSH(program->functions_by_address, program->functions.count);
    VECTOR_PUSH(program->functions, (Function){.name = name,
                                               .demangled_name = name,
                                               .display_name = name,
                                               .section = (int32_t)program->sections.count,
                                               .address = address,
                                               .first = program->instructions.count});
    VECTOR_PUSH(program->sections,
                (Section){.name = "(found by running)", .address = address, .alignment = 4, .is_code = true});
}

Program code_map_extend(CodeMap *map, Arena *arena)
{
    Program program = *map->program;
    if (!map->found.count)
        return program;
    MAKE_ROOM(arena, program.instructions, map->found.count);
    MAKE_ROOM(arena, program.functions, map->found_functions);
    MAKE_ROOM(arena, program.functions_by_address, map->found_functions);
    MAKE_ROOM(arena, program.sections, map->found_functions);
    map->final_indexes = ARENA_NEW(arena, uint32_t, map->found.count);

    sort_items(map->found.items, map->found.count, sizeof(FoundInstruction), compare_found);
    for (uint32_t i = 0; i < map->found.count; i++) {
        const FoundInstruction *found = &map->found.items[i];
        Instruction instruction = {.address = found->instruction.address};
        if (found->function == program.functions.count)
            begin_function(&program, instruction.address, arena);
        Function *function = &program.functions.items[found->function];
        instruction_set_word(&instruction, found->instruction.opcode, found->instruction.word,
                             function->section);
        function->count++;
        program.sections.items[function->section].size = instruction.address + 4 - function->address;
        map->final_indexes[found->index - map->program->instructions.count] = program.instructions.count;
        VECTOR_PUSH(program.instructions, instruction);
    }
    return program;
}

uint32_t code_map_final_index(const CodeMap *map, uint32_t instruction)
{
    uint32_t known = map->program->instructions.count;
    return instruction < known || instruction == NO_INDEX ? instruction
                                                          : map->final_indexes[instruction - known];
}
