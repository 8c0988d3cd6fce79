/* A table from names to indexes, over uthash. */
#include "lexer/asm/syntax/names.h"

/* On names as short as a mnemonic, FNV is faster than uthash's default. */
#define HASH_FUNCTION HASH_FNV
#define uthash_malloc(size) alloc_resize(NULL, 1, size)
#include <uthash.h>

typedef struct NameSlot {
    UT_hash_handle hh;
    uint32_t index;
    char name[];
} NameSlot;

static NameSlot *find_slot(const NameMap *table, Span name)
{
    NameSlot *slot;
    HASH_FIND(hh, table->slots, name.start, (unsigned)span_length(name), slot);
    return slot;
}

uint32_t name_map_lookup(const NameMap *table, Span name)
{
    const NameSlot *slot = find_slot(table, name);
    return slot ? slot->index : NO_INDEX;
}

uint32_t *name_map_enter(NameMap *table, Arena *arena, Span name)
{
    NameSlot *slot = find_slot(table, name);
    if (!slot) {
        slot = arena_alloc(arena, 1, sizeof *slot + span_length(name));
        slot->index = NO_INDEX;
        memcpy(slot->name, name.start, span_length(name));
        HASH_ADD_KEYPTR(hh, table->slots, slot->name, (unsigned)span_length(name), slot);
    }
    return &slot->index;
}

void name_map_free(NameMap *table)
{
    HASH_CLEAR(hh, table->slots);
}
