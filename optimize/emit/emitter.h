/* The text that is being written, and the copying of statements and their comments into it. */
#ifndef OPTIMIZE_EMIT_EMITTER_H
#define OPTIMIZE_EMIT_EMITTER_H

#include <stdio.h>

#include "optimize/statement_index.h"

/* What follows a rewritten function keeps its place in a fetch line, or only its alignment. A draft keeps the
 * line too, by nops within the function, which the next rewriting drops. */
typedef enum { SPACING_LINES, SPACING_TIGHT, SPACING_DRAFT } Spacing;

typedef struct {
    uint32_t shift;         /* how far the code that comes next has moved */
    bool repeats_alignment; /* a directive has been written that keeps the section's alignment */
} EmittedSection;

typedef struct {
    FILE *out;
    const StatementIndex *index;
    const char *newline;
    Spacing spacing;
    uint32_t next_label;
    EmittedSection *sections;
    bool *has_lead_out;            /* by statement: the comments before it are written */
    VECTOR(const char *) changing; /* symbols that are assigned within the block that is being written */
    bool has_failed;
} Emitter;

/* Where `$` must be put in a statement's text for GNU as 2.40, which takes `nop 127` for 127 bytes of nops;
 * or NO_INDEX. */
uint32_t missing_dollar(const Program *program, const Statement *statement);
/* Copies the program's text between two offsets. */
void emit_copy(Emitter *emitter, uint32_t start, uint32_t end);
/* The comment lines before a statement, the first time only. */
void emit_lead(Emitter *emitter, uint32_t statement);
void emit_indent(Emitter *emitter, uint32_t statement);
/* The comment that follows a statement on its line. */
void emit_comment(Emitter *emitter, uint32_t statement);
/* Writes a statement on a line of its own. A macro call, a condition or a repetition is left out, since the
 * statements that it made are written instead. */
void emit_statement(Emitter *emitter, uint32_t index);

#endif
