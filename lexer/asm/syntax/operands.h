/* What a directive needs to read its operands. A function that returns false has reported an error. */
#ifndef LEXER_ASM_SYNTAX_OPERANDS_H
#define LEXER_ASM_SYNTAX_OPERANDS_H

#include "lexer/asm/assembler.h"

/* The number is `fallback` if the operand is left out. */
bool operand_number(Assembler *as, uint32_t index, int64_t fallback, int64_t *number);
bool operand_name(Assembler *as, uint32_t index, Span *name);

/* These two remove what they read from the front of `text`. A string's bytes are left in as->string. */
bool text_take_symbol(Assembler *as, Span *text, Span *name);
bool text_take_string(Assembler *as, Span *text);
bool text_expect_end(Assembler *as, Span text);

/* The result may be in as->string. */
Span lower_case(Assembler *as, Span name);
/* The directive of this name, which may lack its dot; or null. */
const Directive *find_directive(Assembler *as, Span name);

#endif
