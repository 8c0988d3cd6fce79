/* Running a program: an interpreter that times each instruction through the pipeline, and fills a profile.
 * The program is data. It reaches nothing of the host but the bytes in these options. */
#ifndef RUN_H
#define RUN_H

#include "diag.h"
#include "execution.h"

#define DEFAULT_MAX_CYCLES UINT64_C(1000000000)
/* A profile counts in doubles, which are exact up to here. */
#define MAX_CYCLE_LIMIT UINT64_C(1000000000000000)
enum { MAX_MAIN_MEMORY = 1024 * 1024 * 1024 };

/* A buffer as the user described it. */
typedef struct {
    const char *name;
    const char *content; /* SIZE, random:SIZE, floats:SIZE, {VALUE,...} or @PATH */
    bool is_main;        /* in main memory, and not in the local store */
    const char *bytes;   /* for @PATH: the file, which the caller has read */
    size_t size;
} BufferOption;

/* The part of a run that is profiled: each pass from an instruction of `from` up to one of `to`. */
typedef struct {
    IndexVector from; /* empty: from the start */
    IndexVector to;   /* empty: to the end */
    bool includes_to; /* it ends after that instruction, and not before it */
} RunStretch;

/* What the caller hears while the program runs. Either function may be null. */
typedef struct {
    void *context;
    void (*print)(void *context, const char *bytes, size_t size);
    /* Called many times a second. False interrupts the run. */
    bool (*go_on)(void *context, uint64_t cycles, uint64_t instructions);
} RunObserver;

typedef struct {
    const char *function; /* null: the entry point of a linked program, or else main */
    VECTOR(const char *) arguments;
    VECTOR(const char *) mailbox;
    VECTOR(BufferOption) buffers;
    VECTOR(const char *) saved; /* the buffers and symbols whose bytes are wanted afterwards */
    uint64_t max_cycles;        /* 0: DEFAULT_MAX_CYCLES */
    RunStretch stretch;
    /* Record the profiled instructions that issue in these cycles, both included. */
    bool wants_trace;
    uint64_t trace_first, trace_last;
    MemoryModel memory;      /* a field that is 0 has its default */
    uint32_t timeline_limit; /* the events of each series; 0 records none */
    /* By section of an unlinked program, the least room that it gets; may be null. Common symbols then lie in
     * the order of their names, so that two versions of a program have their data at the same addresses. */
    const uint32_t *section_room;
    RunObserver observer;
} RunOptions;

typedef enum { RUN_DONE, RUN_BAD_PROGRAM, RUN_BAD_OPTION } RunStatus;

/* RUN_DONE however the program ends. Otherwise it could not start, and `diag` has been told why.
 * The execution needs freeing either way, before the program is. */
RunStatus run_program(Execution *execution, const Program *program, March march, const RunOptions *options,
                      Diagnostics *diag);

/* What tells two such runs apart, as in "their transfers"; or null. The stack is left out. */
const char *run_difference(Arena *arena, const Execution *a, const Execution *b);

#endif
