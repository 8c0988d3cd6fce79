/* The rounds that change control flow. Each is a Round's `edit`, and check_paths proves it. */
#ifndef OPTIMIZE_BRANCHES_BRANCHES_H
#define OPTIMIZE_BRANCHES_BRANCHES_H

#include "optimize/plan/plan.h"

/* Runs both arms of a short branch, and selects between their results. */
bool make_selects(Plan *plan);
/* Makes one block of a loop that has several exits, so that it can be pipelined. */
bool merge_exits(Plan *plan);
/* Lets the likely way out of a loop's block run on, by moving or copying blocks. */
bool straighten_paths(Plan *plan);
/* Moves the first work of a loop to its end, where a branch waits for its hint. */
bool rotate_loops(Plan *plan);
/* Moves work up into the cycles in which a test waits. */
bool hoist_work(Plan *plan);

#endif
