/* The orders in which the schedulers try things. */
#ifndef OPTIMIZE_BLOCK_ORDER_H
#define OPTIMIZE_BLOCK_ORDER_H

#include "alloc.h"

/* The indexes of the keys, by rising key and then by index. The caller frees them. */
uint32_t *order_by(const int32_t *keys, uint32_t count);
/* A number below `limit`. The sequence is fixed, so the same input always gives the same output. */
uint32_t next_random(uint64_t *seed, uint32_t limit);

#endif
