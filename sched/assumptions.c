/* Says what a result assumes and what it does not count: only what bears on this program. */
#include "sched/passes.h"

static void assume(Timing *timing, bool applies, const char *sentence)
{
    if (applies)
        VECTOR_PUSH(timing->assumptions, sentence);
}

static void stress(Timing *timing, bool applies, const char *phrase)
{
    if (applies)
        VECTOR_PUSH(timing->brief_assumptions, phrase);
}

static void leave_out(Timing *timing, bool applies, const char *sentence)
{
    if (applies)
        VECTOR_PUSH(timing->not_counted, sentence);
}

static uint32_t least_alignment(const Timing *timing)
{
    const Program *program = timing->program;
    uint32_t least = LINE_BYTES;
    for (uint32_t f = 0; f < program->functions.count && !program->is_linked; f++)
        if (timing->functions[f].selected)
            least = MINIMUM(least, program->sections.items[program->functions.items[f].section].alignment);
    return least;
}

static void state_estimates(const ProgramContext *whole)
{
    Timing *timing = whole->timing;
    bool has_loops = false, has_assumed_trips = false;
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        has_loops |= timing->functions[timing->loops.items[l].function].selected;
        has_assumed_trips |= timing->loops.items[l].trips_basis == BASIS_ASSUMED;
    }
    has_assumed_trips = has_assumed_trips && timing->estimate.basis == BASIS_ASSUMED;
    assume(timing, has_loops,
           "A loop's iteration follows the likely path round it, passes each inner loop once, and leaves out "
           "callees.");
    assume(timing, true,
           "An estimate weighs all paths by guessed branch probabilities, passes the test that guards a "
           "loop, and calls once each function that nothing in the input calls.");
    unsigned long long trips = timing->default_trips;
    bool is_default = !whole->options->default_trips;
    assume(
        timing, has_assumed_trips,
        arena_printf(
            &timing->arena,
            "A loop with an assumed count runs %llu times%s; --trips and --default-trips set that.", trips,
            is_default ? ", or as its code suggests, and less if it searches or holds another guess" : ""));
    stress(timing, has_assumed_trips,
           is_default ? "guessed trips where none are known"
                      : arena_printf(&timing->arena, "%llu trips where none are known", trips));
    assume(timing, whole->options->repeats,
           "Code that runs off its end starts again, with no branch and at the same addresses.");
    assume(timing, whole->options->folded.count,
           "The functions named by --fold count as part of their callers.");
    assume(timing, whole->options->jumps.count,
           "The jumps named by --jump go to each of their targets equally often.");
    assume(timing, whole->has_computed_hint, "A hint whose target is computed is right.");
    bool has_kernel = false;
    for (uint32_t f = 0; f < whole->program->functions.count; f++)
        has_kernel |= timing->functions[f].kernel_count && timing->functions[f].selected;
    assume(
        timing, has_kernel,
        "A loop that --optimize pipelined is as it was written then. --trips, budgets and comparisons count "
        "iterations of its original, N in each pass if its label ends in _xN.");
    bool has_fallback = false;
    for (uint32_t l = 0; l < timing->loops.count; l++)
        has_fallback |=
            timing->loops.items[l].is_fallback && timing->functions[timing->loops.items[l].function].selected;
    assume(timing, has_fallback,
           "The pointers that --optimize tests before a loop do not overlap. Estimates, and budgets and "
           "comparisons without --run, leave out the loop's copy that runs if they do.");
    stress(timing, has_fallback && !timing->run, "tested pointers do not overlap");
    bool has_joined = false, derives_past_calls = false, derives_in_callee = false;
    for (uint32_t f = 0; f < whole->program->functions.count; f++)
        has_joined |= whole->is_joined[f];
    for (uint32_t l = 0; l < timing->loops.count; l++) {
        const FunctionProfile *function = &timing->estimate.functions[timing->loops.items[l].function];
        bool is_derived = timing->loops.items[l].trips_basis == BASIS_DERIVED;
        derives_past_calls |= is_derived && function->call_count;
        derives_in_callee |= is_derived && !function->is_root;
    }
    assume(timing, derives_in_callee && !whole->program->is_linked,
           "Derived counts are those of the calls in this file; another file may pass other arguments.");
    assume(timing, has_joined, "A jump or call into the middle of a function counts as a call of all of it.");
    assume(timing, derives_past_calls,
           "For derived counts, callees keep $sp and $80 to $127, as in the ABI, unless their code shows "
           "otherwise.");
    assume(timing, whole->options->branches.count,
           "The branches named by --taken and --not-taken go that way.");

    bool has_transfers = false;
    for (uint32_t l = 0; l < timing->loops.count; l++)
        has_transfers |= timing->loops.items[l].transfers.count &&
                         timing->functions[timing->loops.items[l].function].selected;
    assume(timing, has_transfers,
           "A loop's transfers are aligned to 128 bytes, and timed by a model fitted to one console in the "
           "best case.");
    stress(timing, has_transfers && !timing->run, "aligned transfers, in the best case");

    unsigned lower = timing->estimate.lower;
    leave_out(timing, whole->options->left_out.count, "The functions named by --leave-out, and their calls.");
    leave_out(timing, lower & LOWER_BLOCKING_CHANNEL, "Time blocked on a channel.");
    leave_out(timing, lower & LOWER_UNKNOWN_CALLEE, "Callees that are not in the input.");
    leave_out(timing, lower & LOWER_INDIRECT_CALL,
              "Callees that are called through a register, beyond an equal share for each function whose "
              "address is taken, if those are few.");
    leave_out(timing, lower & LOWER_RECURSION, "Recursive calls whose end the arguments do not show.");
    leave_out(timing, lower & LOWER_NOT_ANALYSED, "Jumps and loops that could not be followed.");
    leave_out(timing, lower & LOWER_CAPPED, "Runs of any code beyond 10^12.");
    leave_out(timing, true, "How the data really sends the branches, and DMA's share of the local store.");
}

void state_assumptions(const ProgramContext *whole)
{
    Timing *timing = whole->timing;
    bool classic = timing->machine.classic;
    assume(timing, classic, "The file runs as one straight line, with no branch taken.");
    leave_out(timing, classic, "Branch misses, hints, instruction fetch and channels.");
    assume(timing, !classic,
           "One pass runs every instruction once, in file order; a branch is taken if it is unconditional, "
           "backward or hinted.");

    uint32_t alignment = least_alignment(timing);
    assume(
        timing, alignment < 8,
        "Each section starts on a 128-byte line. One is not even aligned to 8 bytes, so the linker may undo "
        "every pair in it: add .align 3.");
    assume(
        timing, alignment >= 8 && alignment < LINE_BYTES && !classic,
        "Each section starts on a 128-byte line; elsewhere a miss may differ by a cycle, and fetch may too.");
    assume(timing, timing->machine.march == MARCH_CELLEDP,
           "celledp follows its documentation; nothing of it was checked on hardware.");
    stress(timing, classic, "no branch is taken");
    stress(timing, alignment < 8, "8-byte alignment (add .align 3)");
    stress(timing, timing->machine.march == MARCH_CELLEDP, "celledp is as documented");
    if (!classic)
        state_estimates(whole);
}
