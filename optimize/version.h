/* One version of the whole output: written, read again, checked and timed. */
#ifndef OPTIMIZE_VERSION_H
#define OPTIMIZE_VERSION_H

#include "optimize/emit/program.h"
#include "optimize/original.h"

typedef struct {
    Arena arena; /* holds its tables */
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

/* Writes the plans that are wanted, reads the text and checks it. False if the result is unfit in a way that
 * is no one function's. */
bool version_write(Version *version, Original *original, const bool *is_wanted, Spacing spacing);
/* The same for scheduled plans, and it times the result. */
bool version_make(Version *version, Original *original, const bool *is_wanted, bool is_tight);
/* Sets the guides of one of the version's functions, so that it is timed along the original's paths. */
void carry_guides(const Version *version, const Original *original, uint32_t function, Guide *guides);
void version_free(Version *version);
/* For each iteration of one of the original's loops; infinite if the loop is lost. */
double version_loop_cycles(const Version *version, uint32_t loop);

/* gains.c */

void fill_rows(Optimized *result, const Original *original, const Version *version);

#endif
