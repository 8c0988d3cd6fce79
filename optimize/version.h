/* One version of the whole output: written, read again, checked and timed. */
#ifndef OPTIMIZE_VERSION_H
#define OPTIMIZE_VERSION_H

#include "optimize/check/check.h"
#include "optimize/original.h"

typedef struct {
    char *text;
    size_t size;
    Program program;
    Timing timing;
    Plan **plans;         /* by function: the one that was used, or null */
    const char **faults;  /* by function: what the checker found */
    uint32_t *loop_of;    /* by loop of the original: its counterpart, or NO_INDEX */
    uint32_t *iterations; /* by loop of the original: how many each pass of that stands for */
} Version;

/* version.c */

/* Uses the plans that are wanted. False if the result is unfit in a way that is no one function's. */
bool version_make(Version *version, Original *original, const bool *is_wanted, bool is_tight);
/* The same for the plans that a round has edited, which `check` proves. It is not timed. */
bool version_draft(Version *version, Original *original, const bool *is_wanted, FunctionCheck *check);
void version_free(Version *version);
/* For each iteration of one of the original's loops; infinite if the loop is lost. */
double version_loop_cycles(const Version *version, uint32_t loop);

/* gains.c */

void fill_rows(Optimized *result, const Original *original, const Version *version);

#endif
