/* The summary's two views of who calls whom. */
#ifndef REPORT_CALL_GRAPH_H
#define REPORT_CALL_GRAPH_H

#include "report.h"

/* Prints the view that options->graph names. */
void print_call_graph(Printer *out, const Timing *timing, const ReportOptions *options);

#endif
