/* What several text formats say in the same words: a result's totals, and what it leaves out. */
#ifndef REPORT_OVERVIEW_H
#define REPORT_OVERVIEW_H

#include "timing.h"

/* The input's name, and its totals: those of the run, or else for one pass and as estimated. */
void print_totals(FILE *out, bool color, const Timing *timing);
/* A run's totals and how it ended. Every line starts with `prefix`. */
void print_run_totals(FILE *out, const char *prefix, const Timing *timing);

/* Each sentence once: skipped code, flow that was not followed, notes, what is assumed and not counted.
 * Every line starts with `prefix`. */
void print_caveats(FILE *out, const char *prefix, const Timing *timings, size_t count);

#endif
