/* What standard error is told about a run. */
#ifndef CLI_RUN_MESSAGES_H
#define CLI_RUN_MESSAGES_H

#include "diag.h"
#include "execution.h"

/* Warns of each finding, and reports a bad end as an error, with its place, backtrace and registers. */
void tell_how_it_ran(Diagnostics *diag, const Execution *execution);

#endif
