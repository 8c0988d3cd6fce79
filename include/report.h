/* Timings to text. Each format renders the same results and computes no cycle of its own. */
#ifndef REPORT_H
#define REPORT_H

#include "text.h"
#include "timing.h"

typedef enum { SORT_SELF, SORT_INCLUSIVE, SORT_CYCLES, SORT_CPI, SORT_NAME } SortOrder;
typedef enum { GRAPH_NONE, GRAPH_CALLEES, GRAPH_CALLERS } GraphView;

typedef struct {
    bool running_count;
    bool compact;           /* listing: only the instructions, under their source lines */
    bool all_caveats;       /* and not only those that bear on this result */
    bool loop_charts;       /* listing: each loop's steady state, in full */
    bool trace;             /* the text formats: first chart the instructions as they ran */
    SortOrder sort;         /* summary */
    double threshold;       /* summary: the least share to show, in percent; negative: what fits a screen */
    GraphView graph;        /* summary */
    bool with_instructions; /* source */
    VECTOR(const char *) source_dirs;
} ReportOptions;

typedef void Report(Printer *out, const Timing *timings, size_t count, const ReportOptions *options);

Report report_listing, report_json, report_summary, report_source, report_html, report_callgrind;
Report report_trace_events; /* only for runs */

/* The instructions of a run as they issued, in the listing's form. */
void report_trace(Printer *out, const Timing *timing, const ReportOptions *options);

/* The path of the ordinary file that a source's name stands for, or null. */
const char *find_source(Arena *arena, const Program *program, const char *name, const ReportOptions *options);

/* Prints the advice as a compiler's warnings. */
void report_warnings(Diagnostics *diag, const Timing *timing);
/* Warns of each missing wait, and reports a bad end as an error, with its backtrace and registers. */
void report_run_messages(Diagnostics *diag, const struct Execution *execution);

#endif
