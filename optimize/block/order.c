#include "optimize/block/order.h"

#include <stdlib.h>

typedef struct {
    int32_t key;
    uint32_t index;
} KeyedIndex;

static int compare_keyed(const void *left, const void *right)
{
    const KeyedIndex *a = left, *b = right;
    return a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->index, b->index);
}

uint32_t *order_by(const int32_t *keys, uint32_t count)
{
    KeyedIndex *keyed = alloc_zeroed(count, sizeof *keyed);
    uint32_t *order = alloc_zeroed(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        keyed[i] = (KeyedIndex){keys[i], i};
    sort_items(keyed, count, sizeof *keyed, compare_keyed);
    for (uint32_t i = 0; i < count; i++)
        order[i] = keyed[i].index;
    free(keyed);
    return order;
}

uint32_t next_random(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 33) % limit;
}
