/* Plans every function, and then keeps the plans that the checker proves and the timing of the whole output
 * shows to be gains. */
#include <stdlib.h>

#include "optimize/passes.h"
#include "optimize/version.h"

/* Bounds the search for the plans that upset other code: each version is a reading of the whole file. */
enum { MAX_VERSIONS = 48 };

/* Packing the functions tightly may cost this share of the cycles. */
static const double price_of_space = 0.002;

typedef struct {
    Original original;
    Optimized *result;
    bool *is_wanted;
    Version kept;
    uint32_t versions, loops_tried, done;
} Job;

static void advance(void *context, uint32_t instructions)
{
    Job *job = context;
    const OptimizeOptions *options = job->original.options;
    job->done += instructions;
    if (options->progress)
        options->progress(options->context, job->done, job->original.program->instructions.count);
}

static void make_plans(Job *job)
{
    Original *original = &job->original;
    const Program *program = original->program;
    bool *is_entered = alloc_zeroed(program->instructions.count, sizeof *is_entered);
    find_obstacles(&original->script, original->reasons, is_entered);

    TimingOptions all = *original->options->timing;
    all.functions.count = 0;
    all.advice = all.loop_details = false;
    Registers *preserved = find_preserved_registers(program);
    Timing plain;
    timing_compute(&plain, program, &all);
    for (uint32_t l = 0; l < plain.loops.count; l++)
        original->guides[plain.loops.items[l].header].passes = plain.loops.items[l].passes;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        if (original->reasons[f] ||
            !function_is_selected(&program->functions.items[f], original->options->timing)) {
            advance(job, program->functions.items[f].count);
            continue;
        }
        plan_start(&original->plans[f], &plain, f, is_entered, preserved, original->options,
                   original->guides);
        improve_plan(&original->plans[f], &job->loops_tried, advance, job);
    }
    timing_free(&plain);
    all.guides = original->guides;
    timing_compute(&original->timing, program, &all);
    free(preserved);
    free(is_entered);
}

/* Below 0 if the function is faster, above if it is slower in any way. A pipelined loop makes the one pass
 * through its function longer, so that counts only where there is no loop. */
static int compare_function(const Original *original, const Version *version, uint32_t index)
{
    const FunctionTiming *old = &original->timing.functions[index], *new = &version->timing.functions[index];
    int call = ORDER(version->timing.estimate.functions[index].self,
                     original->timing.estimate.functions[index].self);
    int pass = old->loop_count && version->plans[index] ? 0 : ORDER(new->totals.cycles, old->totals.cycles);
    for (uint32_t l = old->first_loop; l < old->first_loop + old->loop_count; l++) {
        const LoopTiming *loop = &original->timing.loops.items[l];
        if (!loop->has_inner_loops && version_loop_cycles(version, l) > loop->steady.cycles)
            return 1;
    }
    return call > 0 || pass > 0 ? 1 : call + pass;
}

typedef enum { VERDICT_GOOD, VERDICT_BAD_PLANS, VERDICT_BAD_WHOLE } Verdict;

/* With `rejects`, the plans that are to blame are given up. */
static Verdict judge(Job *job, const Version *version, bool rejects)
{
    Original *original = &job->original;
    bool has_bad_plan = false, has_victim = false;
    for (uint32_t f = 0; f < original->program->functions.count; f++) {
        int change = compare_function(original, version, f);
        if (!version->plans[f]) {
            has_victim |= version->faults[f] || change > 0;
        } else if (version->faults[f] || change >= 0) {
            has_bad_plan = true;
            job->is_wanted[f] &= !rejects;
            if (rejects)
                original->reasons[f] =
                    version->faults[f]
                        ? arena_printf(&job->result->arena, "the checker could not prove the rewrite (%s)",
                                       version->faults[f])
                        : "no gain";
        }
    }
    return has_bad_plan ? VERDICT_BAD_PLANS : has_victim ? VERDICT_BAD_WHOLE : VERDICT_GOOD;
}

static bool keep_if_good(Job *job)
{
    Verdict verdict = VERDICT_BAD_PLANS;
    while (verdict == VERDICT_BAD_PLANS && job->versions++ < MAX_VERSIONS) {
        Version version;
        verdict = version_make(&version, &job->original, job->is_wanted, false) ? judge(job, &version, true)
                                                                                : VERDICT_BAD_WHOLE;
        version_free(verdict == VERDICT_GOOD ? &job->kept : &version);
        if (verdict == VERDICT_GOOD)
            job->kept = version;
    }
    return verdict == VERDICT_GOOD;
}

/* Adds the plans of some functions to the kept version, halving the range until those to blame are found. */
static void settle(Job *job, uint32_t first, uint32_t end)
{
    Original *original = &job->original;
    uint32_t wanted = 0;
    for (uint32_t f = first; f < end; f++)
        wanted += job->is_wanted[f] = original->plans[f].pieces.count && !original->reasons[f];
    if (!wanted || keep_if_good(job))
        return;
    bool can_halve = wanted > 1 && job->versions < MAX_VERSIONS;
    for (uint32_t f = first; f < end; f++) {
        if (job->is_wanted[f] && !can_halve)
            original->reasons[f] =
                wanted > 1
                    ? "a rewrite of it or its neighbours would be out of range, or change or slow other code"
                    : "a rewrite would be out of range, or change or slow other code";
        job->is_wanted[f] = false;
    }
    if (can_halve) {
        settle(job, first, (first + end) / 2);
        settle(job, (first + end) / 2, end);
    }
}

static double total_of(const Version *version)
{
    double total = 0;
    for (uint32_t f = 0; f < version->program.functions.count; f++)
        total += version->timing.estimate.functions[f].self;
    return total;
}

static void pack(Job *job)
{
    for (uint32_t f = 0; f < job->original.program->functions.count; f++)
        job->is_wanted[f] = job->kept.plans[f] != NULL;
    Version tight;
    bool is_good = version_make(&tight, &job->original, job->is_wanted, true) &&
                   judge(job, &tight, false) == VERDICT_GOOD &&
                   total_of(&tight) <= total_of(&job->kept) * (1 + price_of_space);
    for (uint32_t l = 0; is_good && l < job->original.timing.loops.count; l++)
        is_good = job->original.timing.loops.items[l].has_inner_loops ||
                  version_loop_cycles(&tight, l) <= version_loop_cycles(&job->kept, l);
    version_free(is_good ? &job->kept : &tight);
    if (is_good)
        job->kept = tight;
}

void optimize(Optimized *result, const Program *program, const OptimizeOptions *options)
{
    uint32_t count = program->functions.count;
    *result = (Optimized){.text = program->text, .size = program->text_size};
    Job job = {.result = result, .is_wanted = alloc_zeroed(count, sizeof(bool))};
    Original *original = &job.original;
    *original = (Original){.program = program,
                           .options = options,
                           .guides = alloc_zeroed(program->instructions.count, sizeof(Guide)),
                           .plans = alloc_zeroed(count, sizeof(Plan)),
                           .reasons = alloc_zeroed(count, sizeof(char *))};
    script_build(&original->script, program);
    make_plans(&job);
    if (keep_if_good(&job)) {
        settle(&job, 0, count);
        pack(&job);
        result->text = arena_string(&result->arena, job.kept.text, job.kept.size);
        result->size = job.kept.size;
        fill_rows(result, original, &job.kept);
    } else {
        VECTOR_PUSH(result->notes,
                    "The input does not read the same way twice, so it is written out unchanged.");
    }
    version_free(&job.kept);
    for (uint32_t f = 0; f < count; f++)
        plan_free(&original->plans[f]);
    timing_free(&original->timing);
    script_free(&original->script);
    free(original->guides);
    free(original->plans);
    free((void *)original->reasons);
    free(job.is_wanted);
}

void optimized_free(Optimized *result)
{
    free(result->rows.items);
    free((void *)result->notes.items);
    arena_free(&result->arena);
}
