/* A table from names to indexes, through uthash. */
#include "name_index.h"

#include <uthash.h>

struct NameIndexEntry {
    uint32_t index;
    UT_hash_handle hh;
};

uint32_t name_index_find(NameIndex table, const char *name, size_t length)
{
    struct NameIndexEntry *entry;
    HASH_FIND(hh, table, name, (unsigned)length, entry);
    return entry ? entry->index : NO_INDEX;
}

void name_index_add(NameIndex *table, Arena *arena, const char *name, uint32_t index)
{
    unsigned length = (unsigned)strlen(name);
    if (name_index_find(*table, name, length) != NO_INDEX)
        return;
    struct NameIndexEntry *entry = ARENA_NEW(arena, struct NameIndexEntry, 1);
    entry->index = index;
    HASH_ADD_KEYPTR(hh, *table, name, length, entry);
}

void name_index_free(NameIndex *table)
{
    HASH_CLEAR(hh, *table);
}
