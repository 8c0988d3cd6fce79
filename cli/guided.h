/* --optimize with --run: the result is run too, and must do the same in fewer cycles. */
#ifndef CLI_GUIDED_H
#define CLI_GUIDED_H

#include "passes.h"

/* Optimizes by the counts of the job's run. False, after an error, if the result behaves differently. The
 * result needs freeing either way. */
bool optimize_by_run(Optimized *result, Job *job, const Program *program, OptimizeOptions options);

/* Runs a program and its optimized text quietly. False if they behave differently. */
bool gain_in_run(const Job *job, const Program *program, const OptimizeOptions *options,
                 const Optimized *result, double *gain);

#endif
