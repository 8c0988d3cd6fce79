/* Advice on waits: for an operand, for fetch, for a channel or for a hint. */
#include "sched/advice/findings.h"

enum { STALLS_PER_PATH = 3, LONG_STALL_IN_LOOP = 3, LONG_STALL = 5 };

static bool is_on_chain(const LoopTiming *loop, uint32_t instruction)
{
    for (uint32_t i = 0; i < loop->bounds.chain_length; i++)
        if (loop->bounds.chain[i] == instruction)
            return true;
    return false;
}

static const char *stall_cure(const LoopTiming *loop, uint32_t instruction)
{
    if (!loop)
        return "move independent instructions between the two; --optimize does";
    if (loop->bounds.binding == BOUND_RECURRENCE && is_on_chain(loop, instruction))
        return "it is on the recurrence that bounds the loop: shorten that chain, or run several side by "
               "side";
    return "overlap iterations, by unrolling or with --optimize";
}

static void advise_on_stall(const TimedPath *timed, uint32_t position)
{
    const FunctionContext *context = timed->context;
    const Slot *slot = &timed->schedule->slots[position];
    uint32_t index = timed->schedule->instructions[position];
    unsigned cycles = slot->cycles[CAUSE_DEPENDENCY];
    advise(context,
           (Advice){.kind = ADVICE_STALL,
                    .instruction = index,
                    .related = slot->producer,
                    .cycles = cycles,
                    .problem = SAY(context, "%s waits for %s from the %s at %s",
                                   context->instructions[index].opcode->mnemonic,
                                   program_register_name(&context->timing->arena, context->timing->program,
                                                         index, slot->awaited),
                                   context->instructions[slot->producer].opcode->mnemonic,
                                   describe_place(context, slot->producer)),
                    .cure = stall_cure(timed->loop, index)});
}

void advise_on_longest_stalls(const TimedPath *timed)
{
    const Schedule *schedule = timed->schedule;
    unsigned left = STALLS_PER_PATH, longest = 0;
    for (uint32_t i = 0; i < schedule->path.instruction_count; i++)
        longest = MAXIMUM(longest, schedule->slots[i].cycles[CAUSE_DEPENDENCY]);
    for (unsigned cycles = longest; cycles >= (timed->loop ? LONG_STALL_IN_LOOP : LONG_STALL); cycles--) {
        for (uint32_t i = 0; i < schedule->path.instruction_count && left; i++) {
            if (schedule->slots[i].cycles[CAUSE_DEPENDENCY] == cycles && is_judged_here(timed, i) &&
                worth_advice(timed->context, schedule->instructions[i], cycles)) {
                advise_on_stall(timed, i);
                left--;
            }
        }
    }
}

void advise_on_waits(const TimedPath *timed, uint32_t position)
{
    const FunctionContext *context = timed->context;
    const Slot *slot = &timed->schedule->slots[position];
    Advice advice = {.instruction = timed->schedule->instructions[position], .related = NO_INDEX};
    if (worth_advice(context, advice.instruction, advice.cycles = slot->cycles[CAUSE_FETCH])) {
        advice.kind = ADVICE_FETCH;
        advice.problem = "loads and stores kept this line of code from being fetched in time";
        advice.cure = "put an hbrp among the first ten instructions of the 128-byte line two before this one";
        advise(context, advice);
    }
    if (worth_advice(context, advice.instruction, advice.cycles = slot->cycles[CAUSE_CHANNEL_RETRY])) {
        advice.kind = ADVICE_CHANNEL_RETRY;
        advice.problem =
            SAY(context, "channel %u was used 5 cycles or fewer before, so this access is retried",
                instruction_channel(&context->instructions[advice.instruction]));
        advice.cure = "keep accesses to one channel at least 6 cycles apart";
        advise(context, advice);
    }
    if (slot->hint != NO_INDEX &&
        worth_advice(context, advice.instruction, advice.cycles = slot->cycles[CAUSE_HINT_WAIT])) {
        advice.kind = ADVICE_HINT_LATE;
        advice.related = advice.instruction;
        advice.instruction = slot->hint;
        advice.problem =
            SAY(context, "this hint comes late, so %s waits for it", describe_place(context, advice.related));
        advice.cure = "move it up, to 11 cycles ahead of the sixth instruction before its branch";
        advise(context, advice);
    }
}
