/* The transformations that come before scheduling. Each edits a plan as plan_start made it: in the written
 * order, without nops and hints. It says whether it did. It gives a new branch its `taken`, and a new loop
 * its `passes`. rounds.c has their order. */
#ifndef OPTIMIZE_EDITS_H
#define OPTIMIZE_EDITS_H

#include "optimize/plan/plan.h"

/* branches/ */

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

/* block/ */

/* Moves what each iteration of a loop of one block calculates alike to just before the loop. */
bool move_invariants(Plan *plan);

/* memory/ */

/* Drops work that repeats within a block: copies, equal calculations, and loads of what is already known. */
bool drop_redundancy(Plan *plan);
/* Under --abi, saves registers below the stack pointer around a loop that is short of them. That makes them
 * dead in the loop, where the scheduler later finds them. */
bool save_registers(Plan *plan);
/* The same around a whole function that calls nothing, if its loops need them to lose their branches. */
bool save_registers_for_branches(Plan *plan);
/* Gives a loop a test for overlap, and a copy that runs when the test fails. Both copies are the same here;
 * the scheduler later relies on the test. */
bool version_loops(Plan *plan);

#endif
