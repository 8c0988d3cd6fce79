/* Advice on pairs that are lost to alignment or to order. */
#include "sched/advice/findings.h"

static bool uses(const Instruction *instruction, uint8_t reg)
{
    return reg != NO_REGISTER && (instruction->reads[0] == reg || instruction->reads[1] == reg ||
                                  instruction->reads[2] == reg || instruction->writes == reg);
}

static bool issues_alone(const TimedPath *timed, uint32_t position)
{
    const Slot *slot = &timed->schedule->slots[position];
    return slot->pairing == PAIRING_NONE && slot->cycles[CAUSE_SINGLE] && !slot->cycles[CAUSE_DOUBLE] &&
           is_judged_here(timed, position);
}

/* Two neighbours of different pipes issue alone though both are ready. Pairing them gains nothing if the next
 * instruction stalls anyway. */
static bool is_lost_pair(const TimedPath *timed, uint32_t position, unsigned first_pipe)
{
    const Schedule *schedule = timed->schedule;
    const Instruction *first = &timed->context->instructions[schedule->instructions[position]];
    const Instruction *second = &timed->context->instructions[schedule->instructions[position + 1]];
    if (opcode_pipe(first->opcode) != first_pipe || opcode_pipe(second->opcode) == first_pipe ||
        !issues_alone(timed, position) || !issues_alone(timed, position + 1) || second != first + 1 ||
        opcode_is_branch(first->opcode) || slot_wait_cycles(&schedule->slots[position + 1]))
        return false;
    if (position + 2 < schedule->path.instruction_count && slot_wait_cycles(&schedule->slots[position + 2]))
        return false;
    return first_pipe == 0 ? first->address % 8 != 0
                           : first->address % 8 == 0 && !uses(first, second->writes);
}

static void advise_on_lost_pairs(const TimedPath *timed, AdviceKind kind)
{
    const FunctionContext *context = timed->context;
    uint32_t count = 0, first = NO_INDEX;
    for (uint32_t i = 0; i + 1 < timed->schedule->path.instruction_count; i++)
        if (is_lost_pair(timed, i, kind == ADVICE_PAIR_ORDER) && !count++)
            first = timed->schedule->instructions[i];
    if (!count || !worth_advice(context, first, count))
        return;
    const char *problem =
        SAY(context, "%s and %s do not pair, as %s%s", context->instructions[first].opcode->mnemonic,
            context->instructions[first + 1].opcode->mnemonic,
            kind == ADVICE_PAIR_ORDER ? "the pipe-1 one comes first" : "the first is at an odd word",
            count > 1 ? SAY(context, "; %u pairs on this path are lost so", count) : "");
    advise(context,
           (Advice){
               .kind = kind,
               .instruction = first,
               .related = first + 1,
               .cycles = count,
               .problem = problem,
               .cure = kind == ADVICE_PAIR_ORDER
                           ? "swap the two"
                           : "shift the code by one word, with an lnop after an earlier pipe-0 instruction"});
}

static bool advise_on_loop_alignment(const TimedPath *timed)
{
    const LoopTiming *loop = timed->loop;
    double gain = loop->steady.cycles - loop->moved_one_word;
    if (loop->moved_one_word == 0 || loop->has_inner_loops ||
        !worth_advice(timed->context, loop->header, gain))
        return false;
    advise(timed->context,
           (Advice){.kind = ADVICE_PAIR_ALIGNMENT,
                    .instruction = loop->header,
                    .related = NO_INDEX,
                    .cycles = gain,
                    .problem =
                        SAY(timed->context, "this loop takes %.4g cycles, and would take %.4g one word later",
                            loop->steady.cycles, loop->moved_one_word),
                    .cure = "put a nop or lnop before its label"});
    return true;
}

void advise_on_pairs(const TimedPath *timed)
{
    if (timed->loop && advise_on_loop_alignment(timed))
        return;
    advise_on_lost_pairs(timed, ADVICE_PAIR_ALIGNMENT);
    advise_on_lost_pairs(timed, ADVICE_PAIR_ORDER);
}
