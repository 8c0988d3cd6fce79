/* Surveys a program: what may be rewritten, under which promises, and along which paths it is timed. */
#include "optimize/original.h"

#include <math.h>
#include <stdlib.h>

#include "optimize/counts.h"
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

static void list_own_loops(Original *input)
{
    input->header_of = ARENA_NEW(&input->arena, uint32_t, input->plain.loops.count);
    for (uint32_t l = 0; l < input->plain.loops.count; l++)
        input->header_of[l] = input->plain.loops.items[l].header;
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

static void inherit_bases(Original *draft)
{
    for (uint32_t l = 0; l < draft->input->plain.loops.count; l++)
        if (original_loop_of(draft, l) != NO_INDEX) {
            LoopTiming *loop = &draft->plain.loops.items[original_loop_of(draft, l)];
            loop->trips_basis = draft->input->plain.loops.items[l].trips_basis;
            loop->trips_are_guessed = draft->input->plain.loops.items[l].trips_are_guessed;
        }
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

    TimingOptions all = *options->timing;
    all.functions.count = 0;
    all.advice = all.loop_details = false;
    all.from = all.to = NULL;
    if (is_draft) /* the user's places and the run's counts are those of the input */
        all = (TimingOptions){
            .machine = all.machine, .default_trips = all.default_trips, .guides = original->guides};
    if (!is_draft && options->run) {
        guide_by_run(program, options->run, original->guides);
        all.guides = original->guides;
    }
    timing_compute(&original->plain, program, &all);
    settle_counts(original);
    (is_draft ? inherit_bases : list_own_loops)(original);
    if (!is_draft) {
        guide_by_estimate(&original->plain, original->guides);
        original->memo = memo_make(program->instructions.count);
    }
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
