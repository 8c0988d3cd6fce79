/* Open addressing. With uthash's 56 bytes an entry, the symbols would outweigh the instructions. */
#include "lexer/asm/names.h"

#include <stdlib.h>

static Span entry_name(const NameEntry *entry)
{
    return (Span){entry->name, entry->name + entry->length};
}

/* The name's entry, or the empty one where it belongs. */
static NameEntry *probe(const NameTable *table, Span name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *at = name.start; at < name.end; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    for (hash ^= hash >> 15;; hash++) {
        NameEntry *entry = &table->entries[hash & (table->capacity - 1)];
        if (!entry->name || span_equal(entry_name(entry), name))
            return entry;
    }
}

static void grow(NameTable *table)
{
    NameTable old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 8;
    table->entries = alloc_zeroed(table->capacity, sizeof(NameEntry));
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *probe(table, entry_name(&old.entries[i])) = old.entries[i];
    free(old.entries);
}

uint32_t names_lookup(const NameTable *table, Span name)
{
    const NameEntry *entry = table->count ? probe(table, name) : NULL;
    return entry && entry->name ? entry->index : NO_INDEX;
}

NameEntry *names_enter(NameTable *table, Arena *arena, Span name)
{
    if (table->count >= table->capacity / 2)
        grow(table);
    NameEntry *entry = probe(table, name);
    if (!entry->name) {
        size_t length = span_length(name);
        *entry = (NameEntry){arena_string(arena, name.start, length), (uint32_t)length, NO_INDEX};
        table->count++;
    }
    return entry;
}
