/* Decides which functions may be rewritten. A rewrite moves a function's instructions and changes its length,
 * so it is allowed only if nothing in the file depends on either. */
#ifndef OPTIMIZE_LEGALITY_OBSTACLES_H
#define OPTIMIZE_LEGALITY_OBSTACLES_H

#include "optimize/legality/pins.h"
#include "optimize/statement_index.h"

/* Sets, by function, what stands in the way of a rewrite; and by instruction, where other functions come in.
 */
void find_obstacles(const StatementIndex *index, Obstacle *obstacles, bool *is_entered);

#endif
