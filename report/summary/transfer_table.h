/* The summary's part on a run's transfers. */
#ifndef REPORT_TRANSFER_TABLE_H
#define REPORT_TRANSFER_TABLE_H

#include "report.h"

/* Prints nothing for a run that gave no command. */
void print_transfers(Printer *out, const Timing *timing, const ReportOptions *options);

#endif
