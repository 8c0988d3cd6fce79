/* A result's totals, in the words that the text formats share. */
#ifndef REPORT_TOTALS_H
#define REPORT_TOTALS_H

#include "text.h"
#include "timing.h"

#define CLOCK_HERTZ 3.2e9

/* What the estimate's basis is said of: its trip counts, unless only branches were guessed. */
const char *basis_subject(const Timing *timing);
/* The input's name, and its totals: those of the run, or else for one pass and as estimated. */
void print_totals(Printer *out, const Timing *timing);
/* A run's totals and how it ended. Every line starts with `prefix`. */
void print_run_totals(Printer *out, const char *prefix, const Timing *timing);

#endif
