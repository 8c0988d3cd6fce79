/* A table from names to indexes, through uthash. */
#include "name_index.h"

/* On names as short as a mnemonic, FNV is faster than uthash's default. */
#define HASH_FUNCTION HASH_FNV
#define uthash_malloc(size) alloc_resize(NULL, 1, size)
#include <uthash.h>

struct NameIndexEntry {
    UT_hash_handle hh;
    uint32_t index;
    char name[];
};

uint32_t name_index_find(NameIndex table, const char *name, size_t length)
{
    struct NameIndexEntry *entry;
    HASH_FIND(hh, table, name, (unsigned)length, entry);
    return entry ? entry->index : NO_INDEX;
}

uint32_t *name_index_enter(NameIndex *table, Arena *arena, const char *name, size_t length)
{
    struct NameIndexEntry *entry;
    unsigned hash;
    HASH_VALUE(name, (unsigned)length, hash);
    HASH_FIND_BYHASHVALUE(hh, *table, name, (unsigned)length, hash, entry);
    if (!entry) {
        entry = arena_alloc(arena, 1, sizeof *entry + length);
        entry->index = NO_INDEX;
        memcpy(entry->name, name, length);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, *table, entry->name, (unsigned)length, hash, entry);
    }
    return &entry->index;
}

void name_index_add(NameIndex *table, Arena *arena, const char *name, uint32_t index)
{
    uint32_t *stored = name_index_enter(table, arena, name, strlen(name));
    if (*stored == NO_INDEX)
        *stored = index;
}

void name_index_free(NameIndex *table)
{
    HASH_CLEAR(hh, *table);
}
