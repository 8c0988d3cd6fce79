/* The summary's tables for a run. */
#ifndef REPORT_RUN_TABLES_H
#define REPORT_RUN_TABLES_H

#include "report.h"

/* The costliest functions, loops, source lines and branches, by the cycles that they really took. */
void print_run_tables(Printer *out, const Timing *timing, const ReportOptions *options);

#endif
