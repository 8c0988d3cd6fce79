/* From a program to its timing, and the options that steer that. */
#ifndef COMPUTE_TIMING_H
#define COMPUTE_TIMING_H

#include "diag.h"
#include "timing.h"

enum { DEFAULT_TRIPS = 100 };

/* A place is how the user names code: LABEL, LABEL+OFFSET, 0xADDRESS, LINE of the input, or SOURCE:LINE. */
typedef struct {
    const char *place;
    uint64_t value; /* whether the branch is taken; or the loop's trips */
} Setting;

/* What to assume at one instruction, so that two versions of a function are timed along the same paths. */
typedef struct {
    double passes;       /* of a loop's header: its runs for each entry, if not 0. It may be a fraction. */
    bool has_way, taken; /* of a branch: if `has_way`, timed paths go as `taken` says where they can */
    /* Of a branch: how often it is taken in the estimate, 0 to 1. Without one, its way is certain. */
    bool has_probability;
    double probability;
} Guide;

typedef struct {
    Machine machine;
    const Guide *guides;            /* by instruction; may be null */
    VECTOR(const char *) functions; /* globs; none selects all */
    /* Globs of the functions whose cycles the estimate charges to their calls, and that it leaves out. */
    VECTOR(const char *) folded, left_out;
    VECTOR(Setting) branches;
    VECTOR(Setting) trips;
    VECTOR(const char *) jumps; /* each is PLACE=PLACE,...: a computed jump or call, and its targets */
    bool repeats;               /* code that runs off its end starts again */
    uint64_t default_trips;     /* 0: DEFAULT_TRIPS */
    const char *from, *to;      /* a stretch to time; both or neither */
    Profile *run;               /* what a run of the program counted, or null; the timing adds the sums */
    const Transfers *transfers; /* those of that run, or null */
    MemoryModel memory;         /* a field that is 0 has its default */
    bool advice;
    /* In a whole program, a function whose calls are all known not to run adds nothing to the estimate. */
    bool omits_dead_functions;
    /* The estimate gives trips, calls and caveats, but no cycles. Loops keep no slots without `loop_details`.
     */
    bool counts_only;
    bool cycles_only;  /* leave out the loops' bounds, and the sentences on what is assumed */
    bool loop_details; /* fill in each loop's `cheapest`, `dearest` and `moved_*` */
} TimingOptions;

/* Times a program, which must outlive the result. Settings that name nothing in it are ignored. */
void timing_compute(Timing *timing, const Program *program, const TimingOptions *options);
void timing_free(Timing *timing);

/* Reports each glob, place or stretch of the options that applied to none of the results. */
bool timing_check_options(const Timing *timings, size_t count, const TimingOptions *options,
                          Diagnostics *diag);

bool function_is_selected(const Function *function, const TimingOptions *options);

#endif
