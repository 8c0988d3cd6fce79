/* A hash table from names to indexes. */
#ifndef LEXER_ASM_NAMES_H
#define LEXER_ASM_NAMES_H

#include "lexer/asm/text.h"

typedef struct {
    const char *name; /* terminated */
    uint32_t length;
    uint32_t index;
} NameEntry;

/* {0} is an empty one, and free(table.entries) releases it. */
typedef struct {
    NameEntry *entries;
    uint32_t count, capacity;
} NameTable;

/* NO_INDEX if the name is not there. */
uint32_t names_lookup(const NameTable *table, Span name);

/* The name's entry, which holds until the next is added. A new one has NO_INDEX, and its name in `arena`. */
NameEntry *names_enter(NameTable *table, Arena *arena, Span name);

#endif
