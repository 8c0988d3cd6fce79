/* The passes from a program to its timing. */
#include "sched/passes.h"

#include <stdlib.h>

#include "sched/estimate/call_graph.h"
#include "sched/paths/region.h"
#include "sched/profile/sums.h"

/* Functions that are not selected are analysed too: they may be callers or callees of those that are. */
static void analyse_flow(ProgramContext *whole)
{
    Timing *timing = whole->timing;
    CallGraph calls;
    call_graph_init(&calls, whole);
    whole->calls = &calls;
    FunctionContext context;
    for (uint32_t f = 0; f < whole->program->functions.count; f++) {
        function_context_survey(&context, whole, f);
        describe_loops(&context);
        list_calls(&context);
        flow_free(&context.flow);
    }
    order_functions(whole);
    whole->callee_writes = calls.writes;
    for (uint32_t i = calls.order.count; i--;) {
        uint32_t f = calls.order.items[i];
        function_context_open(&context, whole, f);
        time_loops(&context);
        estimate_function(&context);
        flow_free(&context.flow);
    }
    estimate_program(whole);
    call_graph_free(&calls);
    whole->calls = NULL;
    whole->callee_writes = NULL;
    if (whole->options->run)
        profile_sum(whole->options->run, timing);
    if (whole->options->advice)
        advise_program(whole);
    if (whole->options->from)
        time_stretch(whole);
}

void timing_compute(Timing *timing, const Program *program, const TimingOptions *options)
{
    *timing = (Timing){.program = program,
                       .machine = options->machine,
                       .run = options->run,
                       .transfers = options->transfers,
                       .default_trips = options->default_trips ? options->default_trips : DEFAULT_TRIPS};
    timing->slots = ARENA_NEW(&timing->arena, Slot, program->instructions.count);
    profile_init(&timing->estimate, program, false);
    timing->loop_of = ARENA_NEW(&timing->arena, uint32_t, program->instructions.count);
    timing->functions = ARENA_NEW(&timing->arena, FunctionTiming, program->functions.count);

    for (uint32_t f = 0; f < program->functions.count; f++)
        timing->functions[f].selected = function_is_selected(&program->functions.items[f], options);
    ProgramContext whole;
    program_context_open(&whole, timing, options);
    time_one_pass(&whole);
    sum_lines(timing);
    if (!options->machine.classic)
        analyse_flow(&whole);
    if (!options->cycles_only)
        state_assumptions(&whole);
    program_context_close(&whole);
}

void timing_free(Timing *timing)
{
    if (timing->lines.items != timing->compiled_lines.items)
        free(timing->lines.items);
    free(timing->compiled_lines.items);
    free(timing->loops.items);
    profile_free(&timing->estimate);
    free(timing->advice.items);
    free(timing->assumptions.items);
    free(timing->not_counted.items);
    free(timing->brief_assumptions.items);
    arena_free(&timing->arena);
    *timing = (Timing){0};
}
