/* Register allocation for a block whose ops have been reordered. */
#ifndef OPTIMIZE_BLOCK_RENAME_H
#define OPTIMIZE_BLOCK_RENAME_H

#include "optimize/block/dependences.h"

/* Puts the ops into `out` in the order of their cycles, with registers that keep every value intact. The
 * values of `crowded` registers are spread over the spare ones. If some values find no register, it returns
 * their original registers and leaves `out` alone. */
Registers rename_in_order(const DependenceGraph *graph, const int32_t *cycles, Registers crowded, Op *out);

#endif
