/* The functions of name_index.h, for names that are spans. */
#ifndef LEXER_ASM_SYNTAX_NAMES_H
#define LEXER_ASM_SYNTAX_NAMES_H

#include "lexer/asm/syntax/text.h"
#include "name_index.h"

static inline uint32_t names_lookup(const NameIndex *table, Span name)
{
    return name_index_find(*table, name.start, span_length(name));
}

static inline uint32_t *names_enter(NameIndex *table, Arena *arena, Span name)
{
    return name_index_enter(table, arena, name.start, span_length(name));
}

#endif
