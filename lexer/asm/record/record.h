/* Fills a program's statements, written operands and mentions, if the options ask for them. */
#ifndef LEXER_ASM_RECORD_RECORD_H
#define LEXER_ASM_RECORD_RECORD_H

#include "lexer/asm/assembler.h"

/* The grammar meets an operand's mentions before the operand, and a statement's operands before the
 * statement. */
struct Record {
    uint32_t next_mention, next_operand;         /* the first that has no owner yet */
    VECTOR(Expr) mention_values, operand_values; /* evaluated once the addresses are final */
};

/* `name` is null for '.'. */
void record_mention(Assembler *as, const char *name, Expr value);
void record_operand(Assembler *as, Expr value, Span text);
void record_statement(Assembler *as, Span text, bool is_label);
/* For the statement that is running: an expression that it reads from its own text, and a use of \@. */
void record_late_operand(Assembler *as, Expr value);
void record_macro_count(Assembler *as);
/* Call when the layout is done and the symbols are exported. */
void record_finish(Assembler *as);
void record_free(Record *record);

/* surroundings.c: sets `around` in each statement that has an offset. */
void find_surroundings(Program *program);

#endif
