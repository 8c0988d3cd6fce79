/* A table from names to indexes, over uthash. */
#ifndef LEXER_ASM_SYNTAX_NAMES_H
#define LEXER_ASM_SYNTAX_NAMES_H

#include "lexer/asm/syntax/text.h"

/* {0} is an empty table. */
typedef struct {
    struct NameSlot *slots;
} NameMap;

/* NO_INDEX if the name is not there. */
uint32_t name_map_lookup(const NameMap *table, Span name);
/* Where the name's index is stored. A new name is copied into `arena`, and starts with NO_INDEX. */
uint32_t *name_map_enter(NameMap *table, Arena *arena, Span name);
/* Call before the arena is freed. */
void name_map_free(NameMap *table);

#endif
