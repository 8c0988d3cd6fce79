/* Instructions in the order in which they issue, ready to be drawn: the cycles that each spans, what it
 * waited for, the critical chain, and the sums by line. */
#ifndef CHART_H
#define CHART_H

#include "timing.h"

/* The lines that instructions are charged to, and what each costs in timing_profile(). They are the timing's,
 * except that assembly without line information is its own source: there line 0 holds the padding. */
typedef struct {
    Arena arena;
    bool is_of_input;
    uint32_t count;
    const uint32_t *line_of; /* by instruction */
    const CostSum *costs;    /* null for a classic machine */
    Breakdown *breakdowns;   /* null without a run */
    uint32_t *scratch;       /* by line; zeros between the making of two charts */
} LineTable;

void line_table_build(LineTable *table, const Timing *timing);
void line_table_free(LineTable *table);

typedef struct {
    const Slot *slot;
    int64_t start, end; /* its waits begin at `start`, and its penalties are over at `end` */
    uint32_t instruction;
    /* The step that it waited for, or NO_INDEX. One that is no earlier step belongs to the period before. */
    uint32_t producer;
    /* On the critical chain each step is held up by the one before: it needs its result, or it issues in
     * order behind it. `chain_cycles` is how much later it ends than that one, so they add up to the whole.
     */
    bool is_critical;
    uint32_t chain_cycles;
} ChartStep;

/* For one iteration, if the chart is of a loop. */
typedef struct {
    uint32_t line; /* in the table */
    double cycles, waited, made_wait;
} ChartLine;

/* It leaves out the instructions of functions that are not selected. */
typedef struct {
    VECTOR(ChartStep) steps;
    VECTOR(ChartLine) lines;
} Chart;

/* Each function has a chain of its own. */
Chart chart_of_one_pass(const Timing *timing, LineTable *table);
/* One period of the steady state. */
Chart chart_of_loop(const Timing *timing, LineTable *table, const LoopTiming *loop);
/* These two are empty if the timing has no such thing. A trace has no chain. */
Chart chart_of_stretch(const Timing *timing, LineTable *table);
Chart chart_of_trace(const Timing *timing, LineTable *table);
void chart_free(Chart *chart);

#endif
