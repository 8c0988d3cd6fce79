/* What binds a run that transfers data, in words. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "execution.h"

/* One sentence. */
const char *transfers_verdict(Arena *arena, const Execution *execution);

#endif
