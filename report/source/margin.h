/* The figures beside the source: those of a run, or else the estimate and one pass. */
#ifndef REPORT_SOURCE_MARGIN_H
#define REPORT_SOURCE_MARGIN_H

#include "text.h"
#include "timing.h"

typedef struct {
    const char *title;
    int width;
    double *figures; /* by line */
} Column;

typedef struct {
    Arena arena;
    const Timing *timing;
    Column columns[CAUSE_COUNT + 4];
    unsigned column_count;
} Margin;

/* Its arena needs freeing. */
void margin_plan(Margin *margin, const Timing *timing);
void margin_print_titles(Printer *out, const Margin *margin);
/* `cost` is null for a row without figures. */
void margin_print(Printer *out, const Margin *margin, const LineCost *cost, const char *number);

#endif
