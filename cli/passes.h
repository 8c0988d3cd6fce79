/* The passes that main runs over a job. Each counts its errors in the job's diagnostics. */
#ifndef CLI_PASSES_H
#define CLI_PASSES_H

#include "files.h"

/* One command line's work. Input i gave the programs from starts[i] up to starts[i + 1]. */
typedef struct {
    const Options *options;
    Diagnostics *diag;
    Input *inputs;
    bool *is_usable; /* by input: it was read whole, or in part under --keep-going */
    bool all_usable;
    uint32_t *starts;
    ProgramList programs;
    RunOptions run;        /* with the bytes of the buffers' files */
    Execution *executions; /* by program; null without --run */
    Timing *timings;       /* by program */
    bool is_misused;       /* an option proved wrong once the program was known */
} Job;

/* job.c */
void read_inputs(Job *job);
/* Says whether every setting named something in the programs. */
bool time_programs(Job *job);
void job_free_programs(Job *job);
void job_free(Job *job);

/* run.c. Says whether all of them ran, however they ended. */
bool run_programs(Job *job);
/* Runs a version of the job's program whole and silently, with that room for each section. */
bool run_again(const Job *job, const Program *program, const uint32_t *section_room, Execution *execution);

/* optimizer_cures.c */
void add_optimizer_cures(Job *job);

/* report.c */
void write_reports(const Job *job);
void write_comparison(const Job *job);
/* Prints the advice and checks the budgets; after a comparison, of the newer input alone. */
void judge_programs(const Job *job);

/* expand.c */
void write_expansion(Job *job);

/* optimize.c */
void write_optimized(Job *job);

#endif
