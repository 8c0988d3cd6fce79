/* Writes the program out, with plans in place of some functions' text. */
#ifndef OPTIMIZE_EMIT_PROGRAM_H
#define OPTIMIZE_EMIT_PROGRAM_H

#include "optimize/emit/emitter.h"
#include "optimize/plan/plan.h"
#include "optimize/statement_index.h"

/* `plans` has, by function, a plan or null; each is laid out anew. Code after a plan keeps its place within a
 * fetch line or, if `is_tight`, only within a quadword. `heading` becomes a comment on the first line.
 * Returns text for the caller to free, or null if the text around a plan cannot be written out expanded. */
char *emit_program(const StatementIndex *index, Plan *const *plans, Spacing spacing, const char *heading,
                   size_t *size);

#endif
