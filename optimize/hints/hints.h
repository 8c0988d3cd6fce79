/* The passes that place branch hints. */
#ifndef OPTIMIZE_HINTS_HINTS_H
#define OPTIMIZE_HINTS_HINTS_H

#include "optimize/plan/plan.h"

/* Puts the original's hints back, each as near to its old place as it is free. */
void restore_hints(Plan *plan);
/* Gives a piece's branch the hint that pays best, if any does. */
void improve_hint(Plan *plan, Window window, uint32_t piece);
/* Takes out the hints for a piece's branch, and the padding that they needed. */
void remove_hints(Plan *plan, Window window, uint32_t piece);

#endif
