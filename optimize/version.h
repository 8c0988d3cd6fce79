/* One version of the whole output: written, read again, checked and timed. */
#ifndef OPTIMIZE_VERSION_H
#define OPTIMIZE_VERSION_H

#include "optimize/plan/plan.h"
#include "optimize/statement_index.h"

/* What all versions are made from. */
typedef struct {
    const Program *program;
    const OptimizeOptions *options;
    /* The options as far as the file allows them: for a function, and for a part of one that lies out of
     * line. */
    OptimizeOptions for_function, for_part;
    StatementIndex statements;
    Guide *guides;
    Timing timing;        /* by the guides */
    Plan *plans;          /* by function; empty where there is none */
    const char **reasons; /* by function: why it stays as it is, or null */
} Original;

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
void version_free(Version *version);
/* For each iteration of one of the original's loops; infinite if the loop is lost. */
double version_loop_cycles(const Version *version, uint32_t loop);

/* rows.c */

void fill_rows(Optimized *result, const Original *original, const Version *version);

#endif
