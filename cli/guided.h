/* --optimize with --run: the result is run too, and must do the same in fewer cycles. */
#ifndef CLI_GUIDED_H
#define CLI_GUIDED_H

#include "passes.h"

/* Optimizes by the counts of the job's run. False, after an error, if the result behaves differently. The
 * result needs freeing either way. */
bool optimize_by_run(Optimized *result, Job *job, const Program *program, OptimizeOptions options);

#endif
