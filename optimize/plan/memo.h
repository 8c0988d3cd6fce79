/* The same code is timed again and again: at each price of a word, in each draft, and for each place of a
 * hint. This remembers the latest results. Two codes with one hash could cause a poor choice, but no wrong
 * code or figure. */
#ifndef OPTIMIZE_PLAN_MEMO_H
#define OPTIMIZE_PLAN_MEMO_H

#include "compute_timing.h"

typedef struct {
    uint64_t hash;
    double cycles, loop_cycles;
} TimedCode;

typedef struct TimingMemo {
    size_t count;
    TimedCode slots[]; /* by hash % count */
} TimingMemo;

/* For a file of so many instructions. Release it with free(). */
TimingMemo *memo_make(uint32_t instructions);
/* Of a program of one function. It is the same wherever that lies, at the same place in a fetch line. */
uint64_t memo_hash(const Program *program, const Guide *guides, uint64_t seed);

#endif
