/* Errors, warnings, and the limits that keep time and memory in bounds. */
#ifndef LEXER_ASM_MESSAGES_H
#define LEXER_ASM_MESSAGES_H

#include "lexer/asm/assembler.h"

enum {
    MAX_EXPANSION = 64 * 1024 * 1024, /* bytes of text from macros, repetitions and included files */
    MAX_TABLE_MEMORY = 400 * 1024 * 1024,
};

/* An error at a character of the current statement, or with a null `at` at its start. It marks the statement
 * as failed, and is dropped if the statement has failed already. */
void asm_error(Assembler *as, const char *at, const char *format, ...) PRINTF_LIKE(3, 4);
void asm_error_at(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
void asm_warning(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);
/* A fatal error: reading stops, and no program is made. */
void asm_refuse(Assembler *as, Site site, const char *format, ...) PRINTF_LIKE(3, 4);

/* These charge work to MAX_EXPANSION and memory to MAX_TABLE_MEMORY. Past the limit they refuse the input. */
bool asm_may_expand(Assembler *as, uint64_t bytes);
bool asm_may_store(Assembler *as, size_t bytes);

#endif
