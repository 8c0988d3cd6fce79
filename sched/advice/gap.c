/* Divides the cycles by which a loop exceeds its bound among their causes. After a run it does so for the
 * mean iteration; otherwise for the timed path, whose cycles and bound the reports show. */
#include "sched/advice/findings.h"

double cycles_lost(const HotSpot *spot, uint32_t instruction, Cause cause)
{
    const Baseline *base = spot->base;
    return base->profile->breakdowns
               ? base->profile->breakdowns[instruction].causes[cause]
               : base->breakdowns[instruction - spot->flow->function->first].causes[cause];
}

Advice loss_at(const HotSpot *spot, uint32_t instruction, AdviceKind kind, Cause cause)
{
    return (Advice){kind, .instruction = instruction, .related = NO_INDEX,
                    .estimated_cycles = cycles_lost(spot, instruction, cause),
                    .gap_cycles = lost_at(spot, instruction)->causes[cause] * spot->gap_share};
}

static void add_load(const HotSpot *spot, uint32_t instruction, double runs, double loads[2])
{
    const Opcode *opcode = spot->flow->instructions[instruction].opcode;
    if (opcode_is_nop(opcode))
        return;
    loads[opcode_pipe(opcode)] += runs;
    if (machine_issue_cycles(spot->timing->machine, opcode) > 1) /* D1 */
        loads[1] += runs;
}

static void count_timed_path(HotSpot *spot, double loads[2])
{
    const Schedule *steady = &spot->loop->steady;
    for (uint32_t i = 0; i < steady->period * steady->path.instruction_count; i++) {
        uint32_t instruction = steady->instructions[i];
        if (&spot->timing->loops.items[spot->timing->loop_of[instruction]] != spot->loop)
            continue;
        add_load(spot, instruction, 1.0 / steady->period, loads);
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            lost_at(spot, instruction)->causes[cause] +=
                (double)steady->slots[i].cycles[cause] / steady->period;
        Slot *worst = &spot->base->worst[instruction - spot->flow->function->first];
        if (slot_stall_cycles(&steady->slots[i]))
            *worst = steady->slots[i];
    }
}

static void count_mean_iteration(HotSpot *spot, double loads[2])
{
    for (uint32_t i = 0; i < spot->code.count; i++) {
        uint32_t instruction = spot->code.items[i];
        add_load(spot, instruction, runs_of_instruction(spot, instruction) / spot->passes, loads);
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            lost_at(spot, instruction)->causes[cause] = cycles_lost(spot, instruction, cause) / spot->passes;
    }
}

void divide_gap(HotSpot *spot)
{
    spot->spare_bound = spot->cycles / spot->passes / 2;
    if (!spot->loop || (spot->loop->problem && !spot->timing->run))
        return;
    double loads[2] = {0}, sums[CAUSE_COUNT] = {0};
    if (spot->timing->run)
        count_mean_iteration(spot, loads);
    else
        count_timed_path(spot, loads);
    for (uint32_t i = 0; i < spot->code.count; i++)
        for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
            sums[cause] += lost_at(spot, spot->code.items[i])->causes[cause];

    double held = sums[CAUSE_DOUBLE] + sums[CAUSE_CHANNEL_READ], bound = MAXIMUM(loads[0], loads[1]) + held;
    if (!spot->loop->problem && !spot->loop->has_inner_loops)
        bound = MAXIMUM(bound, spot->loop->bounds.cycles[BOUND_RECURRENCE]);
    double issue = sums[CAUSE_SINGLE] + sums[CAUSE_DUAL] + sums[CAUSE_NOP];
    double waits = sums[CAUSE_DEPENDENCY] + sums[CAUSE_FP_CONFLICT];
    double front_end =
        sums[CAUSE_BRANCH_MISS] + sums[CAUSE_HINT_WAIT] + sums[CAUSE_FETCH] + sums[CAUSE_CHANNEL_RETRY];
    double gap = MAXIMUM(issue + held + waits + front_end - bound, 0), rest = MAXIMUM(gap - front_end, 0);
    spot->gap = gap;
    spot->gap_share = front_end > gap ? gap / front_end : 1;
    spot->stalls = MINIMUM(waits, rest);
    spot->singles = rest - spot->stalls > 1e-9 ? rest - spot->stalls : 0;
    spot->spare_bound = bound;
}
