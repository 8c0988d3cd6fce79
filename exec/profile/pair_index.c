/* A hash table from two numbers to a third. */
#include "pair_index.h"

#include <uthash.h>

typedef struct PairEntry {
    uint64_t key;
    uint32_t number;
    UT_hash_handle hh;
} PairEntry;

/* Fibonacci hashing, which costs a run far less on each call than uthash's function for strings. */
static unsigned hash_of(uint64_t key)
{
    return (unsigned)((key ^ key >> 21) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

uint32_t pair_index_find(const PairIndex *index, uint32_t first, uint32_t second)
{
    uint64_t key = (uint64_t)first << 32 | second;
    PairEntry *entry;
    HASH_FIND_BYHASHVALUE(hh, index->entries, &key, sizeof key, hash_of(key), entry);
    return entry ? entry->number : NO_INDEX;
}

uint32_t pair_index_enter(PairIndex *index, uint32_t first, uint32_t second)
{
    uint32_t number = pair_index_find(index, first, second);
    if (number != NO_INDEX)
        return number;
    PairEntry *entry = ARENA_NEW(&index->arena, PairEntry, 1);
    entry->key = (uint64_t)first << 32 | second;
    entry->number = index->count++;
    HASH_ADD_BYHASHVALUE(hh, index->entries, key, sizeof entry->key, hash_of(entry->key), entry);
    return entry->number;
}

void pair_index_free(PairIndex *index)
{
    HASH_CLEAR(hh, index->entries);
    arena_free(&index->arena);
}
