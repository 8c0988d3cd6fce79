/* The passes that turn the laid-out sections into an image, in the order in which they run. */
#ifndef LEXER_ASM_LAYOUT_OUTPUT_H
#define LEXER_ASM_LAYOUT_OUTPUT_H

#include "bytes.h"
#include "lexer/asm/layout/layout.h"

/* contents.c: the bytes of every section. */
void contents_build(Assembler *as);
uint8_t *contents_of(Assembler *as, uint32_t index);
uint8_t *contents_at(Assembler *as, Place place);
/* Writes `size` bytes that repeat the pattern. */
void contents_fill(Assembler *as, Place place, uint32_t size, Span pattern);

/* words.c: an Instruction for each word of a code section. */
void words_build(Assembler *as);
/* Null outside the code. */
Instruction *words_find(Assembler *as, Place place);
void words_mark_data(Assembler *as, Place place);
void words_mark_error(Assembler *as, Place place);

/* fixups.c: the values that had to wait for the addresses, and the relocations. It calls export.c. */
void fixups_resolve(Assembler *as);
void export_symbols(Assembler *as);
/* Returns the symbol's index in the program. */
uint32_t export_symbol(Assembler *as, uint32_t index, int32_t section, int64_t address);

/* words.c: copies the resolved data into the words of code, and places the names of registers. */
void words_finish(Assembler *as);

#endif
