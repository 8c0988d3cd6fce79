/* Ties a program's statements to its instructions and functions. */
#include "optimize/statement_index.h"

static void note_instruction(StatementIndex *index, uint32_t position, uint32_t loc)
{
    const Statement *statement = &index->statements[position];
    uint32_t instruction = program_instruction_in(index->program, statement->section, statement->address);
    if (instruction == NO_INDEX)
        return;
    index->statement_of[instruction] = position;
    index->loc_of[instruction] = loc;
    StatementRange *range = &index->ranges[program_function_of(index->program, instruction)];
    *range = (StatementRange){MINIMUM(range->first, position), position};
}

void statement_index_build(StatementIndex *index, Arena *arena, const Program *program)
{
    *index = (StatementIndex){.program = program,
                              .statements = program->statements.items,
                              .count = program->statements.count,
                              .statement_of = ARENA_NEW(arena, uint32_t, program->instructions.count),
                              .loc_of = ARENA_NEW(arena, uint32_t, program->instructions.count),
                              .ranges = ARENA_NEW(arena, StatementRange, program->functions.count)};
    for (uint32_t i = 0; i < program->instructions.count; i++)
        index->statement_of[i] = index->loc_of[i] = NO_INDEX;
    for (uint32_t f = 0; f < program->functions.count; f++)
        index->ranges[f] = (StatementRange){NO_INDEX, NO_INDEX};
    for (uint32_t i = 0, loc = NO_INDEX; i < index->count; i++) {
        if (index->statements[i].kind == STATEMENT_INSTRUCTION)
            note_instruction(index, i, loc);
        else if (index->statements[i].directive == DIRECTIVE_LOC)
            loc = i;
    }
}
