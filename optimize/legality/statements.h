/* The rules for the statements that stand between a function's instructions. */
#ifndef OPTIMIZE_LEGALITY_STATEMENTS_H
#define OPTIMIZE_LEGALITY_STATEMENTS_H

#include "optimize/legality/entries.h"
#include "optimize/legality/pins.h"
#include "optimize/statement_index.h"

/* Pins the function unless each of them is of a kind that is known to survive a rewrite. */
void check_function_text(Pins *pins, const Entries *entries, const StatementIndex *index, uint32_t function);

#endif
