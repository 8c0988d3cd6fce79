/* Numbers the pairs that it is shown, from 0: the two ends of an edge, say. {0} is an empty one. */
#ifndef EXEC_PAIR_INDEX_H
#define EXEC_PAIR_INDEX_H

#include "alloc.h"

typedef struct {
    Arena arena;
    struct PairEntry *entries;
    uint32_t count;
} PairIndex;

/* NO_INDEX if the pair has no number yet. */
uint32_t pair_index_find(const PairIndex *index, uint32_t first, uint32_t second);
/* A new pair gets the next number, which is `count` before the call. */
uint32_t pair_index_enter(PairIndex *index, uint32_t first, uint32_t second);
void pair_index_free(PairIndex *index);

#endif
