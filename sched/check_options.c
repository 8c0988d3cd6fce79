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

/* A function's name is easy to mistake, so the error offers the first few. */
static void require_function(const Timing *timings, size_t count, const char *glob, Diagnostics *diag)
{
    enum { MOST_NAMES = 5 };
    for (size_t i = 0; i < count; i++)
        if (names_function(&timings[i], glob))
            return;
    Arena arena = {0};
    const char *names = "";
    size_t seen = 0;
    for (size_t i = 0; i < count; i++)
        for (uint32_t f = 0; f < timings[i].program->functions.count; f++)
            if (seen++ < MOST_NAMES)
                names = arena_printf(&arena, "%s%s%.60s", names, seen == 1 ? "; the input has " : ", ",
                                     timings[i].program->functions.items[f].display_name);
    if (seen > MOST_NAMES)
        names = arena_printf(&arena, "%s and %zu more", names, seen - MOST_NAMES);
    diag_error(diag, NULL, "no function matches '%s'%s", glob, names);
    arena_free(&arena);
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
        require_function(timings, count, options->functions.items[i], diag);
    for (uint32_t i = 0; i < options->branches.count; i++)
        require(timings, count, names_branch, options->branches.items[i].place,
                "there is no conditional branch at", diag);
    for (uint32_t i = 0; i < options->trips.count; i++)
        require(timings, count, names_loop, options->trips.items[i].place, "there is no loop at", diag);
    for (uint32_t i = 0; i < options->folded.count; i++)
        require_function(timings, count, options->folded.items[i], diag);
    for (uint32_t i = 0; i < options->left_out.count; i++)
        require_function(timings, count, options->left_out.items[i], diag);
    for (uint32_t i = 0; i < options->jumps.count; i++)
        require(timings, count, names_jump, options->jumps.items[i],
                "there is no computed jump with the targets of", diag);
    if (options->from)
        require_stretch(timings, count, options, diag);
    return diag->errors == errors;
}
