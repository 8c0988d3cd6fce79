/* What the parts of the summary share. Each table shows the top of a ranking. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report.h"
#include "report/common/phrases.h"
#include "report/common/places.h"
#include "report/common/table.h"

typedef struct {
    uint32_t index;
    double key;       /* the highest comes first */
    double cost;      /* what the threshold is held against */
    const char *name; /* of a function */
} Ranked;

typedef struct {
    VECTOR(Ranked) rows;
    uint32_t shown; /* the rows before this are shown */
} Ranking;

/* What shares are shares of: the run or the estimate or, for a classic machine, one pass. */
double ranking_whole(const Timing *timing);

/* Adds a row that is ordered by its cost. */
void ranking_add(Ranking *ranking, uint32_t index, double cost);
/* Orders the rows. Those that reach the threshold are shown; without one, the first `fitting`. */
void ranking_cut(Ranking *ranking, double whole, const ReportOptions *options, uint32_t fitting);

/* The selected functions, in the order that the options ask for. */
Ranking rank_functions(const Timing *timing, const ReportOptions *options, uint32_t fitting);

/* Says how many rows are not shown, and frees the ranking. */
void ranking_finish(Ranking *ranking, Printer *out);

typedef struct {
    const char *heading, *titles;
    void (*add_row)(Table *table, const Timing *timing, uint32_t index);
} RankedTable;

/* Prints the rows that are shown, if there are any, and finishes the ranking. */
void print_ranking(Printer *out, const Timing *timing, Ranking *ranking, RankedTable form);

/* call_graph.c: the view that options->graph names. */
void print_call_graph(Printer *out, const Timing *timing, const ReportOptions *options);
/* run_tables.c: the functions, loops, source lines and branches that took most of a run. */
void print_run_tables(Printer *out, const Timing *timing, const ReportOptions *options);
/* transfer_table.c: prints nothing for a run that gave no command. */
void print_transfers(Printer *out, const Timing *timing, const ReportOptions *options);

#endif
