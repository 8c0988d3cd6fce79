/* The optimizer chooses by a model of the likely paths. Running its result shows where that misled it. */
#include "guided.h"

#include <stdlib.h>

/* How often it optimizes again without the functions that got slower. */
enum { MAX_RETRIES = 2 };

typedef struct {
    Job *job;
    const Program *program;
    const OptimizeOptions *options;
    bool *is_slower; /* by function, in any version so far */
} RunJudge;

typedef struct {
    uint64_t before, after; /* cycles */
    bool has_new_loser;
} RunTimes;

static double cycles_in(const Execution *execution, uint32_t index)
{
    const Function *function = &execution->program.functions.items[index];
    double cycles = 0;
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        cycles += execution->profile.instructions[i].cycles;
    return cycles;
}

static bool compare_runs(RunJudge *judge, const Execution *old, const Execution *new, RunTimes *times)
{
    Arena arena = {0};
    const char *difference = run_difference(&arena, old, new);
    if (difference)
        diag_error(
            judge->job->diag, judge->program->path,
            "the optimized program and the original differ in %s, so nothing is written; a promise of the "
            "options may be wrong, or the program may depend on its own speed or addresses",
            difference);
    arena_free(&arena);
    *times = (RunTimes){old->whole_cycles, new->whole_cycles, false};
    for (uint32_t f = 0; f < judge->program->functions.count; f++)
        if (!judge->is_slower[f] && cycles_in(new, f) > cycles_in(old, f))
            times->has_new_loser = judge->is_slower[f] = true;
    return !difference;
}

/* Both versions are loaded with room for the larger of each section, so that their data has the same
 * addresses. */
static bool run_both(RunJudge *judge, const Optimized *result, RunTimes *times)
{
    const Program *original = judge->program;
    Program rewritten;
    if (!judge->options->read(judge->options->context, result->text, result->size, &rewritten)) {
        diag_error(judge->job->diag, original->path, "cannot be read again once optimized");
        return false;
    }
    uint32_t *room = alloc_zeroed(original->sections.count, sizeof *room);
    for (uint32_t s = 0; s < original->sections.count; s++)
        room[s] = MAXIMUM(original->sections.items[s].size, rewritten.sections.items[s].size);
    Execution old = {0}, new = {0};
    bool is_same = run_again(judge->job, original, room, &old) &&
                   run_again(judge->job, &rewritten, room, &new) && compare_runs(judge, &old, &new, times);
    execution_free(&old);
    execution_free(&new);
    free(room);
    program_free(&rewritten);
    return is_same;
}

bool gain_in_run(const Job *job, const Program *program, const OptimizeOptions *options,
                 const Optimized *result, double *gain)
{
    Job quiet = *job;
    quiet.diag = &(Diagnostics){0};
    RunJudge judge = {&quiet, program, options, alloc_zeroed(program->functions.count, sizeof(bool))};
    RunTimes times = {0};
    bool is_same = run_both(&judge, result, &times);
    *gain = (double)times.before - (double)times.after;
    free(judge.is_slower);
    return is_same;
}

static bool try_again(RunJudge *judge, Optimized *best, RunTimes *times)
{
    Optimized other;
    RunTimes of_other = {0};
    optimize(&other, judge->program, judge->options);
    bool is_same = run_both(judge, &other, &of_other);
    bool is_better = of_other.after < times->after;
    times->has_new_loser = of_other.has_new_loser;
    optimized_free(is_better ? best : &other);
    if (is_better) {
        *best = other;
        *times = of_other;
    }
    return is_same;
}

bool optimize_by_run(Optimized *result, Job *job, const Program *program, OptimizeOptions options)
{
    RunJudge judge = {job, program, &options, alloc_zeroed(program->functions.count, sizeof(bool))};
    options.run = job->timings;
    options.ran_slower = judge.is_slower;
    optimize(result, program, &options);
    RunTimes times = {0};
    bool is_same = run_both(&judge, result, &times);
    for (int i = 0; is_same && times.has_new_loser && i < MAX_RETRIES; i++)
        is_same = try_again(&judge, result, &times);
    if (is_same && times.after > times.before) {
        for (uint32_t f = 0; f < program->functions.count; f++)
            judge.is_slower[f] = true;
        is_same = try_again(&judge, result, &times);
    }
    if (is_same)
        VECTOR_PUSH(
            result->notes,
            arena_printf(&result->arena,
                         "The run took %llu cycles and takes %llu: %.2f times as fast, with the same result, "
                         "data, output and transfers.",
                         (unsigned long long)times.before, (unsigned long long)times.after,
                         (double)times.before / (double)times.after));
    free(judge.is_slower);
    return is_same;
}
