/* The directives. To add one, write its function and add a row to the table at the end of its file. It can
 * then be written in any case, and with or without its dot. */
#ifndef LEXER_ASM_DIRECTIVES_DIRECTIVES_H
#define LEXER_ASM_DIRECTIVES_DIRECTIVES_H

#include "lexer/asm/assembler.h"

/* Each table ends with a null name. The last two are in macros/. */
extern const Directive data_directives[], diagnostic_directives[], file_directives[], ignored_directives[],
    line_directives[], section_directives[], space_directives[], symbol_directives[], condition_directives[],
    macro_directives[];

/* Emits an operand's value in `size` bytes. */
void data_emit_value(Assembler *as, const Operand *operand, uint32_t size);

#endif
