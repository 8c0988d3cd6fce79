/* The way of a statement: the scanner reads its tokens, the grammar its operands, and dispatch.c runs it. */
#ifndef LEXER_ASM_SYNTAX_PARSER_H
#define LEXER_ASM_SYNTAX_PARSER_H

#include "lexer/asm/assembler.h"

/* grammar.y */
/* Reads and runs the statements of the text on the stack of sources. */
void parse_statements(Assembler *as);
/* Reads an expression from text that the scanner has passed over. It must be a number that is known. */
bool parse_number(Assembler *as, Span text, int64_t *number);

/* scanner.l */
/* The scanner of the stack of sources; or, if `expression` is not null, of just that text. */
void *scanner_create(Assembler *as, const Span *expression);
void scanner_destroy(void *scanner);
/* Call after a directive, which may have started or left a text, a body or a skipped branch. */
void scanner_resume(void *scanner);

/* dispatch.c */
void keywords_init(Assembler *as);
/* Looks up the current statement's name, and says how its operands are to be read. */
Syntax statement_classify(Assembler *as, Span name);
void statement_add_operand(Assembler *as, const Operand *operand);
void statement_run(Assembler *as, Span text);
void statement_run_datum(Assembler *as, Expr value, Modifier modifier, Span text);
void statement_report_unexpected(Assembler *as, Span token);

/* instructions.c */
void encode_instruction(Assembler *as);

/* suggestions.c */
void report_unknown_name(Assembler *as, Span name);

#endif
