/* The passes that improve a function. */
#ifndef OPTIMIZE_PASSES_H
#define OPTIMIZE_PASSES_H

#include "optimize/rounds.h"

/* The rounds before scheduling; see run_rounds. */
Draft *transform(Original *input, const bool *skips_rounds);

/* Calls `advance` with the instructions that each step has dealt with. `loops_tried` counts for the whole
 * file. */
void improve_plan(Plan *plan, uint32_t *loops_tried, void (*advance)(void *context, uint32_t instructions),
                  void *context);

#endif
