/* The text that is being written, and the copying of statements and their comments into it. */
#ifndef OPTIMIZE_EMIT_EMITTER_H
#define OPTIMIZE_EMIT_EMITTER_H

#include <stdio.h>

#include "optimize/emit/program.h"

typedef struct {
    uint32_t shift;         /* how far the code that comes next has moved */
    bool repeats_alignment; /* a directive has been written that keeps the section's alignment */
} EmittedSection;

typedef struct {
    FILE *out;
    const Program *program;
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
/* A new line, indented like a statement. */
void emit_line(Emitter *emitter, uint32_t statement, const char *format, ...) PRINTF_LIKE(3, 4);
/* The comment that follows a statement on its line. */
void emit_comment(Emitter *emitter, uint32_t statement);
/* Writes a statement on a line of its own. A macro call, a condition or a repetition is left out, since the
 * statements that it made are written instead. */
void emit_statement(Emitter *emitter, uint32_t index);

/* instruction.c: an instruction that has moved, in the user's words as far as they still hold. */

/* Unless `target` is null, it replaces the last operand. */
void emit_instruction_text(Emitter *emitter, const Op *op, const char *target);
void emit_last_operand(Emitter *emitter, const Op *op);
/* For an op that is no copy, and no branch or hint. */
void emit_made_instruction(Emitter *emitter, int32_t section, const Op *op);

#endif
