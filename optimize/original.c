/* Surveys a program: what may be rewritten, under which promises, and along which paths it is timed. */
#include "optimize/original.h"

#include <math.h>
#include <stdlib.h>

#include "optimize/legality/legality.h"
#include "optimize/plan/memo.h"

void original_init(Original *original, const Program *program, const OptimizeOptions *options)
{
    uint32_t functions = program->functions.count, instructions = program->instructions.count;
    *original = (Original){.program = program, .options = options, .input = original};
    Arena *arena = &original->arena;
    original->guides = ARENA_NEW(arena, Guide, instructions);
    original->plans = ARENA_NEW(arena, Plan, functions);
    original->reasons = ARENA_NEW(arena, const char *, functions);
    original->rounds = ARENA_NEW(arena, RoundNotes, functions);
    original->input_of = ARENA_NEW(arena, uint32_t, instructions);
    for (uint32_t i = 0; i < instructions; i++)
        original->input_of[i] = i;
    statement_index_build(&original->statements, arena, program);
}

/* As finely as a mark can say it. */
static double as_marked(double probability)
{
    return round(probability * MARKED_CERTAINTY) / MARKED_CERTAINTY;
}

/* Gives the branches within functions that have no probability yet that of the estimate. */
static void guide_by_estimate(const Timing *timing, Guide *guides)
{
    const Profile *profile = &timing->estimate;
    const Program *program = timing->program;
    double *taken = alloc_zeroed(program->instructions.count, sizeof *taken);
    for (uint32_t e = 0; e < profile->edges.count; e++)
        taken[profile->edges.items[e].from] += profile->edges.items[e].count;
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        const Instruction *branch = &program->instructions.items[i];
        if (branch->opcode->kind != KIND_COND || guides[i].has_probability ||
            profile->instructions[i].count == 0 ||
            function_at_address(program, branch->immediate) != program_function_of(program, i))
            continue;
        guides[i].has_probability = true;
        guides[i].probability = as_marked(taken[i] / profile->instructions[i].count);
    }
    free(taken);
}

/* `run` times the same functions as `program` has, and perhaps more after them. */
static void guide_by_run(const Program *program, const Timing *run, Guide *guides)
{
    const Profile *profile = timing_profile(run);
    for (uint32_t l = 0; l < run->loops.count; l++)
        if (run->loops.items[l].header < program->instructions.count)
            guides[run->loops.items[l].header].passes = fmax(profile->loops[l].trips, 1);
    for (uint32_t i = 0; i < program->instructions.count; i++) {
        double count = profile->instructions[i].count;
        if (count > 0 && opcode_is_conditional(program->instructions.items[i].opcode)) {
            guides[i].has_way = true;
            guides[i].taken = profile->breakdowns[i].taken > count / 2;
            guides[i].has_probability = true;
            guides[i].probability = as_marked(profile->breakdowns[i].taken / count);
        }
    }
}

static bool function_ran(const Function *function, const Timing *run)
{
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        if (timing_profile(run)->instructions[i].count > 0)
            return true;
    return false;
}

/* Adds the reasons that come from the options. */
static void leave_unchosen(Original *original)
{
    const Program *program = original->program;
    const OptimizeOptions *options = original->options;
    for (uint32_t f = 0; options->stretch.end && f < program->functions.count; f++)
        if (f != program_function_of(program, options->stretch.first))
            original->reasons[f] = "it lies outside --from and --to";
    for (uint32_t f = 0; options->run && f < program->functions.count; f++) {
        if (!function_ran(&original->input->program->functions.items[f], options->run))
            original->reasons[f] = "it never ran";
        else if (options->ran_slower && options->ran_slower[f] && !original->reasons[f])
            original->reasons[f] = "its rewrite ran slower";
    }
}

/* A loop runs as often as a round or a run said, whatever can be derived from its code. */
static void settle_counts(Original *original)
{
    for (uint32_t l = 0; l < original->plain.loops.count; l++) {
        LoopTiming *loop = &original->plain.loops.items[l];
        Guide *guide = &original->guides[loop->header];
        if (guide->passes > 0) {
            loop->passes = guide->passes;
            loop->trips = (uint64_t)ceil(guide->passes);
        }
        guide->passes = loop->passes;
    }
}

/* Each of these two fills `plain`, and gives the options by which the program is timed. */
static TimingOptions time_input(Original *input)
{
    TimingOptions all = *input->options->timing;
    all.functions.count = 0;
    all.advice = all.loop_details = false;
    all.from = all.to = NULL;
    if (input->options->run) {
        guide_by_run(input->program, input->options->run, input->guides);
        all.guides = input->guides;
    }
    timing_compute(&input->plain, input->program, &all);
    guide_by_estimate(&input->plain, input->guides);
    input->header_of = ARENA_NEW(&input->arena, uint32_t, input->plain.loops.count);
    for (uint32_t l = 0; l < input->plain.loops.count; l++)
        input->header_of[l] = input->plain.loops.items[l].header;
    return all;
}

/* The user's places and the run's counts are those of the input, so a draft has only its guides. */
static TimingOptions time_draft(Original *draft)
{
    const TimingOptions *given = draft->options->timing;
    TimingOptions all = {
        .machine = given->machine, .default_trips = given->default_trips, .guides = draft->guides};
    timing_compute(&draft->plain, draft->program, &all);
    for (uint32_t l = 0; l < draft->input->plain.loops.count; l++) {
        if (original_loop_of(draft, l) == NO_INDEX)
            continue;
        LoopTiming *loop = &draft->plain.loops.items[original_loop_of(draft, l)];
        loop->trips_basis = draft->input->plain.loops.items[l].trips_basis;
        loop->trips_are_guessed = draft->input->plain.loops.items[l].trips_are_guessed;
    }
    return all;
}

void original_survey(Original *original, Optimized *result)
{
    const Program *program = original->program;
    const OptimizeOptions *options = original->options;
    bool is_draft = original->input != original;
    bool *is_entered = ARENA_NEW(&original->arena, bool, program->instructions.count);
    bool *is_part = find_function_parts(program);
    find_obstacles(&original->statements, &original->arena, original->reasons, is_entered);
    leave_unchosen(original);
    VisibleRegisters *visible = find_visible_registers(program, options, is_entered, result);
    warn_of_idle_promises(options, program, result);

    TimingOptions all = is_draft ? time_draft(original) : time_input(original);
    settle_counts(original);
    original->memo = is_draft ? NULL : memo_make(program->instructions.count);
    Registers *preserved = find_preserved_registers(program);
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        if (original->reasons[f] || !function_is_selected(function, options->timing))
            continue;
        /* The registers of a part of another function may point into the frame, or into one object. */
        original->plans[f] =
            (Plan){options, original->input->memo, .follows_abi = options->abi && !is_part[f],
                   .no_alias = promises_no_alias(options, function) && !is_part[f]};
        plan_start(&original->plans[f], &original->plain, f, is_entered, preserved, visible[f],
                   original->guides);
    }
    all.guides = original->guides;
    timing_compute(&original->timing, program, &all);
    free(visible);
    free(preserved);
    free(is_part);
}

void original_free(Original *original)
{
    for (uint32_t f = 0; f < original->program->functions.count; f++)
        plan_free(&original->plans[f]);
    timing_free(&original->plain);
    timing_free(&original->timing);
    free(original->memo);
    arena_free(&original->arena);
}
