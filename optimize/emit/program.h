/* Writes the program out, with plans in place of some functions' text. */
#ifndef OPTIMIZE_EMIT_PROGRAM_H
#define OPTIMIZE_EMIT_PROGRAM_H

#include "optimize/plan/plan.h"
#include "optimize/statement_index.h"

/* What follows a rewritten function keeps its place in a fetch line, or only its alignment. A draft keeps the
 * line too, by nops within the function, which the next rewriting drops. */
typedef enum { SPACING_LINES, SPACING_TIGHT, SPACING_DRAFT } Spacing;

/* `plans` has, by function, a plan or null; each is laid out anew. `heading` becomes a comment on the first
 * line. Returns text for the caller to free, or null if the text around a plan cannot be written out
 * expanded. */
char *emit_program(const StatementIndex *index, Plan *const *plans, Spacing spacing, const char *heading,
                   size_t *size);

#endif
