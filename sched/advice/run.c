/* Holds the advice against a run: its stakes become the cycles that were lost, and what only the data shows
 * is added. */
#include <stdlib.h>

#include "sched/advice/findings.h"

static double lost_at(const Profile *run, uint32_t instruction, Cause cause)
{
    return instruction == NO_INDEX ? 0 : run->breakdowns[instruction].causes[cause];
}

static double cycles_lost(const Timing *timing, const Advice *advice, bool *is_told)
{
    const Profile *run = timing->run;
    double most = advice->cycles * run->instructions[advice->instruction].count;
    switch (advice->kind) {
    case ADVICE_STALL:
        return lost_at(run, advice->instruction, CAUSE_DEPENDENCY);
    case ADVICE_FETCH:
        return lost_at(run, advice->instruction, CAUSE_FETCH);
    case ADVICE_CHANNEL_RETRY:
        return lost_at(run, advice->instruction, CAUSE_CHANNEL_RETRY);
    case ADVICE_HINT_LATE:
        return lost_at(run, advice->related, CAUSE_HINT_WAIT);
    case ADVICE_NO_HINT:
    case ADVICE_HINT_TOO_NEAR:
    case ADVICE_HINT_REPLACED:
        is_told[advice->instruction] = true;
        return lost_at(run, advice->instruction, CAUSE_BRANCH_MISS);
    case ADVICE_HINT_NOT_TAKEN:
    case ADVICE_HINT_WRONG_TARGET:
    case ADVICE_HINT_OUT_OF_RANGE:
        if (advice->related != NO_INDEX)
            is_told[advice->related] = true;
        return lost_at(run, advice->related, CAUSE_BRANCH_MISS);
    default:
        return most;
    }
}

static void advise_on_missed_branch(Timing *timing, uint32_t function, uint32_t branch)
{
    const Profile *run = timing->run;
    double lost = lost_at(run, branch, CAUSE_BRANCH_MISS), count = run->instructions[branch].count;
    if (!opcode_is_conditional(timing->program->instructions.items[branch].opcode) || lost == 0 ||
        lost * TRIFLE_SHARE < run->functions[function].total_self)
        return;
    VECTOR_PUSH(
        timing->advice,
        (Advice){.kind = ADVICE_BRANCH_MISS,
                 .function = function,
                 .instruction = branch,
                 .related = NO_INDEX,
                 .cycles = lost / count,
                 .estimated_cycles = lost,
                 .problem = arena_printf(&timing->arena, "this branch missed in %.0f of its %.0f runs",
                                         run->breakdowns[branch].missed, count),
                 .cure = "let its usual way run on, or compute both ways and select"});
}

void hold_against_run(Timing *timing)
{
    const Program *program = timing->program;
    bool *is_told = alloc_zeroed(program->instructions.count, sizeof *is_told);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < timing->advice.count; i++) {
        Advice advice = timing->advice.items[i];
        double count = timing->run->instructions[advice.instruction].count;
        advice.estimated_cycles = cycles_lost(timing, &advice, is_told);
        advice.basis = BASIS_NONE;
        if (count == 0 || (advice.estimated_cycles == 0 && advice.kind != ADVICE_HANG))
            continue;
        advice.cycles = advice.estimated_cycles / count;
        timing->advice.items[kept++] = advice;
    }
    timing->advice.count = kept;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = function->first; i < function->first + function->count; i++)
            if (timing->functions[f].selected && !is_told[i])
                advise_on_missed_branch(timing, f, i);
    }
    free(is_told);
}
