/* The input as text: which statement made which instruction, and the comments around statements. */
#ifndef OPTIMIZE_SCRIPT_H
#define OPTIMIZE_SCRIPT_H

#include <stdio.h>

#include "optimize/plan/op.h"
#include "program.h"

typedef struct {
    const char *at;
    size_t length;
} Slice;

typedef struct {
    uint32_t first, last; /* statements; NO_INDEX if it has none */
} Extent;

typedef struct {
    const Program *program;
    const Statement *statements;
    uint32_t count;
    uint32_t *statement_of, *loc_of; /* by instruction: its own, and the .loc in force; or NO_INDEX */
    Extent *extents;                 /* by function: from its first instruction to its last */
    uint32_t *next_written;          /* by statement: the next that is not expanded, or `count` */
    uint32_t *last_written;          /* the latest before it that is not expanded, or NO_INDEX */
} Script;

void script_build(Script *script, const Program *program);
void script_free(Script *script);

/* Takes the next name or number off the text; empty at its end. */
Slice next_word(Slice *text);
bool slice_is(Slice slice, const char *text);

static inline Slice text_of(const Statement *statement)
{
    return (Slice){statement->text, statement->length};
}

/* `names` are separated by spaces. One that ends in * stands for all that start so. */
bool statement_is(const Statement *statement, const char *names);
/* The symbol that it gives a value to; empty if none. */
Slice statement_assigns(const Statement *statement);

#define ALIGNMENTS ".align .p2align* .balign*"
#define REPETITIONS ".rep .rept .irp .irpc .irep .irepc"

/* The comment lines before a statement, then its indentation; and the comment that ends its line. */
Slice script_lead(const Script *script, uint32_t statement);
Slice script_indent(const Script *script, uint32_t statement);
Slice script_trail(const Script *script, uint32_t statement);
/* Where the text goes on after a written statement, with its comment and any body. */
size_t script_end(const Script *script, uint32_t statement);

/* obstacles.c */

/* Sets, by function, why it must be left alone; and by instruction, where other functions come in. */
void find_obstacles(const Script *script, const char **reasons, bool *is_entered);

/* operands.c */

typedef struct {
    const Script *script;
    int32_t section;
    VECTOR(Slice)
    unsettled; /* symbols whose value changes within the region, so that no moved text may use them */
} Wording;

/* Writes a copy of an instruction in the user's words, as far as they still hold. `target` may replace the
 * last operand. */
void write_instruction(FILE *out, const Wording *wording, const Op *op, const char *target);
void write_last_operand(FILE *out, const Wording *wording, const Op *op);

#endif
