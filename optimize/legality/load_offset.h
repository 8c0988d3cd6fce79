/* Position-independent code finds how far from its linked address it was loaded:
 *
 *     ila  $75,.+8        # the linked address of the word after the brsl
 *     brsl $126,4         # its real address
 *     sf   $126,$75,$126
 *
 * The difference is the same wherever the three lie, so they may move. */
#ifndef OPTIMIZE_LEGALITY_LOAD_OFFSET_H
#define OPTIMIZE_LEGALITY_LOAD_OFFSET_H

#include "program.h"

/* By instruction: whether it is such an ila or brsl, whose result nothing but the sf reads. Release it with
 * free(). */
bool *find_load_offsets(const Program *program);

#endif
