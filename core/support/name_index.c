/* A table from names to indexes, through uthash. */
#include "name_index.h"

/* On names as short as a mnemonic, FNV is faster than uthash's default. */
#define HASH_FUNCTION HASH_FNV
#define uthash_malloc(size) alloc_resize(NULL, 1, size)
#include <uthash.h>

struct NameIndexEntry {
    UT_hash_handle hh;
    uint32_t index;
};

uint32_t name_index_find(NameIndex table, const char *name, size_t length)
{
    struct NameIndexEntry *entry;
    HASH_FIND(hh, table, name, (unsigned)length, entry);
    return entry ? entry->index : NO_INDEX;
}

static uint32_t *add_entry(NameIndex *table, Arena *arena, const char *name, size_t length)
{
    struct NameIndexEntry *entry = ARENA_NEW(arena, struct NameIndexEntry, 1);
    entry->index = NO_INDEX;
    HASH_ADD_KEYPTR(hh, *table, name, (unsigned)length, entry);
    return &entry->index;
}

uint32_t *name_index_enter(NameIndex *table, Arena *arena, const char *name, size_t length)
{
    struct NameIndexEntry *entry;
    HASH_FIND(hh, *table, name, (unsigned)length, entry);
    return entry ? &entry->index : add_entry(table, arena, arena_string(arena, name, length), length);
}

void name_index_add(NameIndex *table, Arena *arena, const char *name, uint32_t index)
{
    *add_entry(table, arena, name, strlen(name)) = index;
}

void name_index_free(NameIndex *table)
{
    HASH_CLEAR(hh, *table);
}
