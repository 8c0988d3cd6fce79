/* A table from names to indexes. */
#ifndef NAME_INDEX_H
#define NAME_INDEX_H

#include "alloc.h"

/* Null is an empty one. */
typedef struct NameIndexEntry *NameIndex;

/* NO_INDEX if the name is not there. */
uint32_t name_index_find(NameIndex table, const char *name, size_t length);
/* Adds a name that is not there yet, without copying it. The name and the arena must outlive the table. */
void name_index_add(NameIndex *table, Arena *arena, const char *name, uint32_t index);
/* Where the index of a name is stored. A new name is copied into the arena, and starts with NO_INDEX. */
uint32_t *name_index_enter(NameIndex *table, Arena *arena, const char *name, size_t length);
void name_index_free(NameIndex *table);

#endif
