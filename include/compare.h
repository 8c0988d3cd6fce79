/* For an edit loop and CI: two versions side by side, and cycle budgets. */
#ifndef COMPARE_H
#define COMPARE_H

#include "printer.h"
#include "timing.h"

/* Compares the first `before_count` timings with the rest, by function and loop, with what got slower first;
 * as a table or as JSON. */
void report_comparison(Printer *out, const Timing *timings, size_t before_count, size_t count, bool as_json,
                       bool all_caveats);

/* Without a run these limit one pass of a function, and a loop's steady state. With one they limit the mean
 * cycles of a call with its callees, and of an iteration with its inner loops. */
typedef enum { BUDGET_FUNCTION, BUDGET_LOOP, BUDGET_RUN } BudgetKind;

typedef struct {
    const char *name; /* a function's glob or, for a loop, also a place; null for the whole run */
    BudgetKind kind;
    double cycles;
} Budget;

/* Reports each budget that is exceeded, cannot be judged or matches nothing. */
void report_budgets(Diagnostics *diag, const Timing *timings, size_t count, const Budget *budgets,
                    size_t budget_count);

#endif
