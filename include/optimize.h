/* Assembly to faster assembly that does the same. */
#ifndef OPTIMIZE_H
#define OPTIMIZE_H

#include "compute_timing.h"

typedef struct {
    bool is_given;
    double percent;
} GrowthLimit;

/* Instructions of one function. `end` is 0 if there is no stretch. */
typedef struct {
    uint32_t first, end;
} ChosenStretch;

typedef struct {
    const TimingOptions *timing; /* the machine, the selected functions, and counts to weigh loops by */
    bool scratch[REGISTER_COUNT];
    bool abi;
    VECTOR(const char *) no_alias; /* globs: the functions for which it is promised */
    GrowthLimit max_growth;
    ChosenStretch stretch;  /* all that may be rewritten */
    const Timing *run;      /* of a run of the input, whose counts guide the choices; may be null */
    const bool *ran_slower; /* by function: a run has shown its rewrite to lose; may be null */
    const char *heading;    /* the comment on the first line of the output */

    /* Reads rewritten text as the input was read, quietly. The text outlives the program. */
    bool (*read)(void *context, const char *text, size_t size, Program *program);
    /* Told of the work done so far; may be null. */
    void (*progress)(void *context, uint32_t done, uint32_t total);
    void *context;
} OptimizeOptions;

/* One row of the table: a function or a loop. */
typedef struct {
    const char *name;
    uint32_t depth;   /* of a loop; 0 for a function */
    const char *unit; /* what the cycles are for */
    double before, after;
    double bound;       /* 0: none */
    const char *remark; /* what was done or held it back; may be null */
} OptimizeRow;

typedef struct {
    const char *text;
    uint32_t line; /* of the input, or 0 */
} OptimizeWarning;

typedef struct {
    Arena arena;
    const char *text;
    size_t size;
    uint64_t size_before, size_after; /* bytes of code and data in the local store */
    VECTOR(OptimizeRow) rows;
    VECTOR(const char *) notes; /* sentences that follow the table */
    VECTOR(OptimizeWarning) warnings;
} Optimized;

/* `program` was read from assembly that needs no preprocessor. What cannot be improved is left as it is. */
void optimize(Optimized *result, const Program *program, const OptimizeOptions *options);
void optimized_free(Optimized *result);

/* Prints the table. */
void report_optimized(FILE *out, const Optimized *result);

#endif
