/* Writes one plan in place of its function's statements. */
#ifndef OPTIMIZE_EMIT_FUNCTION_H
#define OPTIMIZE_EMIT_FUNCTION_H

#include "optimize/emit/emitter.h"

typedef struct {
    const char *start, *branch;
    bool is_start_new, is_branch_new; /* it is not the user's, so it must be written */
} PieceLabels;

typedef struct {
    Emitter *emitter;
    const Program *program;
    const Statement *statements;
    Plan *plan;
    const Function *function;
    StatementRange range;
    uint32_t address;    /* of the new code */
    uint32_t next;       /* the first statement that is not yet passed */
    uint32_t loc;        /* the .loc in force */
    PieceLabels *labels; /* by piece */
    IndexVector tables;  /* the statements of jump tables, which are written after the code */
    Arena arena;
} FunctionWriter;

/* function.c */
void emit_function(Emitter *emitter, Plan *plan, StatementRange range);

/* labels.c */

/* Names the pieces and the branches that the words refer to. */
void name_labels(FunctionWriter *writer, const Ops *words);
/* Whether it is a branch that no longer goes where its text says. */
bool has_new_target(const FunctionWriter *writer, const Op *op);

/* marks.c: each writes a mark if it needs one. */

void mark_kernel(FunctionWriter *writer, uint32_t piece);
void mark_loop(FunctionWriter *writer, uint32_t region);
void mark_branch(FunctionWriter *writer, const Piece *piece, const Op *op);

/* spacing.c */

/* Adds nops before the last word, which make a draft as long as the original but for whole lines. */
void pad_draft(FunctionWriter *writer, Ops *words);
/* Whether it is a label or a word of a jump table within the function. */
bool is_of_jump_table(const FunctionWriter *writer, const Statement *statement);
/* Writes the jump tables, and the padding that keeps what follows the function aligned. */
void put_ending(FunctionWriter *writer, const Ops *words);

#endif
