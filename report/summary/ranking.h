/* Picks and orders the rows of the summary's tables. */
#ifndef REPORT_RANKING_H
#define REPORT_RANKING_H

#include "report.h"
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

#endif
