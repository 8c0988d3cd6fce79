/* Collects and ranks the findings. */
#include "sched/advice/findings.h"
#include "sched/passes.h"
#include "sched/transfers/transfer_advice.h"

const char *advice_key(AdviceKind kind)
{
    static const char *const keys[ADVICE_KIND_COUNT] = {
        [ADVICE_STALL] = "stall",
        [ADVICE_PAIR_ALIGNMENT] = "pair-alignment",
        [ADVICE_PAIR_ORDER] = "pair-order",
        [ADVICE_NO_HINT] = "no-hint",
        [ADVICE_HINT_LATE] = "hint-late",
        [ADVICE_HINT_TOO_NEAR] = "hint-too-near",
        [ADVICE_HINT_REPLACED] = "hint-replaced",
        [ADVICE_HINT_OUT_OF_RANGE] = "hint-out-of-range",
        [ADVICE_HINT_WRONG_TARGET] = "hint-wrong-target",
        [ADVICE_HINT_NOT_TAKEN] = "hint-not-taken",
        [ADVICE_HINT_NO_BRANCH] = "hint-no-branch",
        [ADVICE_HINT_IN_LOOP] = "hint-in-loop",
        [ADVICE_FETCH] = "fetch",
        [ADVICE_CHANNEL_RETRY] = "channel-retry",
        [ADVICE_HANG] = "hang",
        [ADVICE_BRANCH_MISS] = "branch-miss",
        [ADVICE_TWO_BUFFERS] = "two-buffers",
        [ADVICE_WAIT_LATER] = "wait-later",
        [ADVICE_LARGER_TRANSFERS] = "larger-transfers",
        [ADVICE_USE_LIST] = "use-list",
        [ADVICE_ALIGN_TRANSFERS] = "align-transfers",
        [ADVICE_TRANSFER_BOUND] = "transfer-bound",
    };
    return keys[kind];
}

bool worth_advice(const FunctionContext *context, uint32_t instruction, double cycles)
{
    return cycles > 0 && cycles * runs_per_call(context, instruction) * TRIFLE_SHARE >=
                             context->timing->estimate.functions[context->index].self;
}

void advise(const FunctionContext *context, Advice advice)
{
    Timing *timing = context->timing;
    uint32_t loop = timing->loop_of[advice.instruction];
    advice.function = context->index;
    advice.estimated_cycles = advice.cycles * runs_per_call(context, advice.instruction);
    advice.basis = loop == NO_INDEX ? BASIS_NONE : timing->loops.items[loop].count_basis;
    VECTOR_PUSH(timing->advice, advice);
}

const char *describe_place(const FunctionContext *context, uint32_t instruction)
{
    const Instruction *at = &context->instructions[instruction];
    if (at->body_line && at->body_path != context->timing->program->path)
        return SAY(context, "%s:%u", at->body_path, at->body_line);
    uint32_t line = program_shown_line(context->timing->program, at);
    return line ? SAY(context, "line %u", line)
                : place_name(&context->timing->arena, context->timing->program, instruction);
}

bool is_judged_here(const TimedPath *timed, uint32_t position)
{
    const Timing *timing = timed->context->timing;
    uint32_t loop = timing->loop_of[timed->schedule->instructions[position]];
    return timed->loop ? &timing->loops.items[loop] == timed->loop : loop == NO_INDEX;
}

static int compare_advice(const void *left, const void *right)
{
    const Advice *a = left, *b = right;
    if (a->estimated_cycles != b->estimated_cycles)
        return ORDER(b->estimated_cycles, a->estimated_cycles);
    return a->instruction != b->instruction ? ORDER(a->instruction, b->instruction)
           : a->kind != b->kind             ? ORDER(a->kind, b->kind)
                                            : ORDER(a->related, b->related);
}

void rank_advice(Timing *timing)
{
    for (uint32_t i = 0; i < timing->advice.count; i++) {
        Advice *advice = &timing->advice.items[i];
        const FunctionProfile *estimate = &timing->estimate.functions[advice->function];
        advice->estimated_cycles *= estimate->calls;
        advice->basis = basis_least_sure(advice->basis, estimate->calls_basis);
    }
    if (timing->run)
        hold_against_run(timing);
    advise_on_transfers(timing);
    sort_items(timing->advice.items, timing->advice.count, sizeof(Advice), compare_advice);
}
