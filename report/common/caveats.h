/* What a result assumes and what it leaves out. */
#ifndef REPORT_CAVEATS_H
#define REPORT_CAVEATS_H

#include "text.h"
#include "timing.h"

/* Each once: skipped code, notes on the input and on a run, and the assumptions that bear on the result.
 * `all` gives every assumption in full, and what is not counted. Every line starts with `prefix`. */
void print_caveats(Printer *out, const char *prefix, const Timing *timings, size_t count, bool all);

#endif
