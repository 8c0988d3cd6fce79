/* Ties a program's statements to its instructions and functions. */
#ifndef OPTIMIZE_STATEMENT_INDEX_H
#define OPTIMIZE_STATEMENT_INDEX_H

#include "program.h"

typedef struct {
    uint32_t first, last; /* NO_INDEX if the range is empty */
} StatementRange;

typedef struct {
    const Program *program;
    const Statement *statements;
    uint32_t count;
    uint32_t *statement_of; /* by instruction; NO_INDEX for padding and data */
    uint32_t *loc_of;       /* by instruction: the .loc in force, or NO_INDEX */
    StatementRange *ranges; /* by function: from its first instruction to its last */
} StatementIndex;

void statement_index_build(StatementIndex *index, Arena *arena, const Program *program);

#endif
