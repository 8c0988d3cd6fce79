/* Writes the program out, with plans in place of some functions' text. */
#ifndef OPTIMIZE_EMIT_H
#define OPTIMIZE_EMIT_H

#include "optimize/emit/source_text.h"
#include "optimize/plan/plan.h"

/* `plans` has, by function, a plan or null; each is laid out anew. Code after a plan keeps its place within a
 * fetch line or, if `is_tight`, only its alignment. Gives text for the caller to free, or null if the text
 * around a plan cannot be written out expanded. */
char *emit_program(const Script *script, Plan *const *plans, bool is_tight, size_t *size);

/* What emit.c and emit_function.c share. */
typedef struct {
    FILE *out;
    const Script *script;
    const char *newline;
    bool is_tight;
    uint32_t next_label;
    uint32_t *shifts;   /* by section: how far the code that comes next has moved */
    bool *has_data;     /* by section: it has a label on something that is no instruction */
    bool *has_lead_out; /* by statement: the comments before it are written */
    bool has_failed;
} Emitter;

/* The comments before a statement, the first time only. */
void emit_lead(Emitter *emitter, uint32_t statement);
void emit_slice(Emitter *emitter, Slice slice);
/* On a line of its own. One that only steers the assembler is left out, as what it made is written instead.
 */
void emit_statement(Emitter *emitter, uint32_t index);
const char *emit_new_label(Emitter *emitter, Arena *arena);
void emit_function(Emitter *emitter, Plan *plan, Extent extent);

#endif
