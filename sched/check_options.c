/* A setting that names nothing is an error: the result would silently be for something else. */
#include "compute_timing.h"
#include "named_place.h"
#include "sched/paths/jumps.h"

#include <stdlib.h>

typedef bool Applies(const Timing *timing, const char *text);

static bool names_function(const Timing *timing, const char *glob)
{
    const Program *program = timing->program;
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (function_matches(&program->functions.items[f], glob))
            return true;
    return false;
}

static bool names_branch(const Timing *timing, const char *text)
{
    NamedPlace place = place_find(timing->program, text);
    IndexVector branches = {0};
    place_branches(timing->program, &place, &branches);
    place_free(&place);
    free(branches.items);
    return branches.count;
}

static bool names_jump(const Timing *timing, const char *text)
{
    KnownJumps jumps = {0};
    bool is_found = read_named_jump(timing->program, text, &jumps);
    free(jumps.items);
    return is_found;
}

static bool names_loop(const Timing *timing, const char *text)
{
    IndexVector loops = {0};
    timing_find_loops(timing, text, &loops);
    free(loops.items);
    return loops.count;
}

static void require(const Timing *timings, size_t count, Applies *applies, const char *text,
                    const char *complaint, Diagnostics *diag)
{
    for (size_t i = 0; i < count; i++)
        if (applies(&timings[i], text))
            return;
    diag_error(diag, NULL, "%s '%s'", complaint, text);
}

static void require_stretch(const Timing *timings, size_t count, const TimingOptions *options,
                            Diagnostics *diag)
{
    const char *problem = "no input has code at both places";
    for (size_t i = 0; i < count; i++) {
        if (timings[i].stretch)
            return;
        problem = timings[i].stretch_problem ? timings[i].stretch_problem : problem;
    }
    diag_error(diag, NULL, "cannot time the stretch from '%s' to '%s': %s", options->from, options->to,
               problem);
}

bool timing_check_options(const Timing *timings, size_t count, const TimingOptions *options,
                          Diagnostics *diag)
{
    uint32_t errors = diag->errors;
    for (uint32_t i = 0; i < options->functions.count; i++)
        require(timings, count, names_function, options->functions.items[i], "no function matches", diag);
    for (uint32_t i = 0; i < options->branches.count; i++)
        require(timings, count, names_branch, options->branches.items[i].place,
                "there is no conditional branch at", diag);
    for (uint32_t i = 0; i < options->trips.count; i++)
        require(timings, count, names_loop, options->trips.items[i].place, "there is no loop at", diag);
    for (uint32_t i = 0; i < options->folded.count; i++)
        require(timings, count, names_function, options->folded.items[i], "no function matches", diag);
    for (uint32_t i = 0; i < options->left_out.count; i++)
        require(timings, count, names_function, options->left_out.items[i], "no function matches", diag);
    for (uint32_t i = 0; i < options->jumps.count; i++)
        require(timings, count, names_jump, options->jumps.items[i],
                "there is no computed jump with the targets of", diag);
    if (options->from)
        require_stretch(timings, count, options, diag);
    return diag->errors == errors;
}
