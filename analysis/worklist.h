/* A first-in, first-out queue of the numbers below a limit, each in it at most once. */
#ifndef ANALYSIS_WORKLIST_H
#define ANALYSIS_WORKLIST_H

#include <stdbool.h>
#include <stdlib.h>

#include "alloc.h"

typedef struct {
    uint32_t *ring;
    bool *is_queued;
    uint32_t limit, head, count;
} Worklist;

static inline void worklist_add(Worklist *list, uint32_t item)
{
    if (!list->is_queued[item])
        list->ring[(list->head + list->count++) % list->limit] = item;
    list->is_queued[item] = true;
}

static inline Worklist worklist_of_all(uint32_t limit)
{
    Worklist list = {alloc_zeroed(limit, sizeof(uint32_t)), alloc_zeroed(limit, sizeof(bool)),
                     .limit = limit};
    for (uint32_t item = 0; item < limit; item++)
        worklist_add(&list, item);
    return list;
}

static inline uint32_t worklist_take(Worklist *list)
{
    uint32_t item = list->ring[list->head];
    list->head = (list->head + 1) % list->limit;
    list->count--;
    list->is_queued[item] = false;
    return item;
}

static inline void worklist_free(Worklist *list)
{
    free(list->ring);
    free(list->is_queued);
}

#endif
