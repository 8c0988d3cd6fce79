/* Tries the optimizer on the functions that lose most, so that advice names it only with what it gains. */
#include <math.h>
#include <string.h>

#include "guided.h"
#include "rereader.h"

/* The optimizer reads the whole file several times for each try, so these bound the time. */
enum {
    MOST_FUNCTIONS = 3,
    LONGEST_FUNCTION = 1000,
    INSTRUCTIONS_TO_READ = 8000,
    LONGEST_RERUN = 1000000 /* instructions */
};

static const double least_gain = 0.02; /* of the function's cycles */

static bool optimizer_may_cure(const Advice *advice)
{
    return advice->estimated_cycles > 0 &&
           (advice->kind < ADVICE_HANG || advice->kind == ADVICE_SINGLE_ISSUE);
}

/* The share of a loop's cycles that its row in the optimizer's table saves. */
static double share_saved(const Timing *timing, const Optimized *result, uint32_t loop)
{
    for (const OptimizeRow *row = result->rows.items; row < result->rows.items + result->rows.count; row++)
        if (loop != NO_INDEX && row->depth && row->before > 0 &&
            !strcmp(row->name, timing->loops.items[loop].name))
            return MAXIMUM(1 - row->after / row->before, 0);
    return 0;
}

/* The gain is the whole function's. It is told with the costliest finding in a loop that gains. */
static Advice *finding_to_cure(const Timing *timing, uint32_t function, const Optimized *result)
{
    const double least_share = 0.01;
    Advice *best = NULL;
    double most = 0;
    for (Advice *advice = timing->advice.items; advice < timing->advice.items + timing->advice.count;
         advice++) {
        if (advice->function != function || !optimizer_may_cure(advice))
            continue;
        double weight =
            advice->estimated_cycles *
            MAXIMUM(share_saved(timing, result, timing->loop_of[advice->instruction]), least_share);
        if (weight > most) {
            most = weight;
            best = advice;
        }
    }
    return best;
}

/* A short run is repeated with the result. Otherwise the optimizer's table says what share is saved. */
static double gain_of_result(const Job *job, const Timing *timing, uint32_t function, const Program *program,
                             const OptimizeOptions *settings, const Optimized *result)
{
    const OptimizeRow *row = NULL;
    for (uint32_t i = 0; i < result->rows.count; i++) {
        if (row && !result->rows.items[i].depth) /* two functions have this name */
            return 0;
        row = row ? row : &result->rows.items[i];
    }
    if (!row || row->after >= row->before)
        return 0;
    const Execution *run = timing->execution;
    double gain = (1 - row->after / row->before) * timing_profile(timing)->functions[function].total_self;
    if (run && execution_ended_well(run) && !job->options->timing.from &&
        run->whole_instructions <= LONGEST_RERUN)
        return gain_in_run(job, program, settings, result, &gain) ? gain : 0;
    return callers_keep_hints(timing->program, timing_profile(timing), function) ? 0 : gain;
}

static void add_cure(Timing *timing, Advice *advice, bool abi, double gain)
{
    const Profile *profile = timing_profile(timing);
    uint32_t loop = timing->loop_of[advice->instruction];
    Cure cure = {CURE_OPTIMIZE, .estimated_gain = round(gain)};
    /* The gain is the whole function's, and may be less sure than the finding that it is told with. */
    bool is_less_sure = !timing->run && advice->basis != BASIS_ASSUMED &&
                        profile->functions[advice->function].self_basis == BASIS_ASSUMED;
    cure.text = arena_printf(&timing->arena, "%suse --optimize%s --function=%s%s",
                             abi ? "if the code keeps to the ABI, " : "", abi ? " --abi" : "",
                             timing->program->functions.items[advice->function].name,
                             timing->run    ? " with the same --run"
                             : is_less_sure ? " for a gain that rests on guessed counts"
                                            : "");
    cure.is_per_call = loop == NO_INDEX || timing->functions[advice->function].loop_count > 1;
    cure.gain = cure.estimated_gain / MAXIMUM(cure.is_per_call ? profile->functions[advice->function].calls
                                                               : profile->loops[loop].iterations,
                                              1);
    advice_add_cure(advice, cure);
}

static void try_optimizer(const Job *job, Timing *timing, uint32_t function, Rereader *rereader)
{
    const Program *program = &rereader->program;
    const char *name = timing->program->functions.items[function].name;
    TimingOptions chosen = job->options->timing;
    chosen.functions.items = &name;
    chosen.functions.count = 1;
    chosen.from = chosen.to = NULL;
    Advice *advice = NULL;
    for (int abi = 0; abi < 2; abi++) {
        OptimizeOptions settings = {.timing = &chosen,
                                    .abi = abi,
                                    .run = timing->run ? timing : NULL,
                                    .heading = "",
                                    .read = read_again,
                                    .context = rereader};
        Optimized result;
        optimize(&result, program, &settings);
        double gain = gain_of_result(job, timing, function, program, &settings, &result);
        if (gain >= MAXIMUM(least_gain * timing_profile(timing)->functions[function].total_self, 1)) {
            advice = advice ? advice : finding_to_cure(timing, function, &result);
            add_cure(timing, advice, abi, gain);
        }
        optimized_free(&result);
    }
}

static uint32_t choose_functions(const Timing *timing, uint32_t most, uint32_t chosen[MOST_FUNCTIONS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < timing->advice.count && count < most; i++) {
        const Advice *advice = &timing->advice.items[i];
        bool is_wanted = optimizer_may_cure(advice) &&
                         advice->estimated_cycles >= least_gain * timing_profile(timing)->selected.cycles &&
                         timing->program->functions.items[advice->function].count <= LONGEST_FUNCTION;
        for (uint32_t k = 0; k < count; k++)
            is_wanted &= chosen[k] != advice->function;
        if (is_wanted)
            chosen[count++] = advice->function;
    }
    return count;
}

void add_optimizer_cures(Job *job)
{
    uint32_t left = INSTRUCTIONS_TO_READ;
    for (uint32_t i = 0; i < job->options->inputs.count; i++) {
        if (job->starts[i + 1] != job->starts[i] + 1)
            continue;
        const Program *input = &job->programs.items[job->starts[i]];
        Timing *timing = &job->timings[job->starts[i]];
        /* The gains of faster code are not known while transfers are waited for. */
        if (!input->text || input->skipped.count || timing->machine.classic ||
            (timing->transfers && timing->transfers->commands.count))
            continue;
        uint32_t size = MAXIMUM(input->instructions.count, INSTRUCTIONS_TO_READ / 10), chosen[MOST_FUNCTIONS];
        /* Who asks for advice by name will wait for one try. */
        uint32_t most = MAXIMUM(MINIMUM(left / size, MOST_FUNCTIONS), job->options->advice);
        uint32_t count = choose_functions(timing, most, chosen);
        left -= MINIMUM(left, count * size);
        Rereader rereader = {0};
        if (count && rereader_open(&rereader, &job->inputs[i], job->options))
            for (uint32_t k = 0; k < count; k++)
                try_optimizer(job, timing, chosen[k], &rereader);
        rereader_close(&rereader);
    }
}
