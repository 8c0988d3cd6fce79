/* Advice on the cycles that a function's timed paths lose: stalls, pairs, fetch and channels. */
#include "advisor.h"

enum {
    TRIFLE_SHARE = 50, /* less than one part in this many of a function's cycles */
    STALLS_PER_PATH = 3,
    LONG_STALL_IN_LOOP = 3,
    LONG_STALL = 5,
};

bool worth_advice(const Subject *subject, uint32_t instruction, double cycles)
{
    return cycles > 0 && cycles * runs_per_call(subject, instruction) * TRIFLE_SHARE >=
                             subject->timing->estimate.functions[subject->index].self;
}

void advise(const Subject *subject, Advice advice)
{
    Timing *timing = subject->timing;
    uint32_t loop = timing->loop_of[advice.instruction];
    advice.function = subject->index;
    advice.estimated_cycles = advice.cycles * runs_per_call(subject, advice.instruction);
    advice.basis = loop == NO_INDEX ? BASIS_NONE : timing->loops.items[loop].count_basis;
    VECTOR_PUSH(timing->advice, advice);
}

const char *spoken_place(const Subject *subject, uint32_t instruction)
{
    uint32_t line = subject->instructions[instruction].line;
    return line ? SAY(subject, "line %u", line)
                : place_name(&subject->timing->arena, subject->timing->program, instruction);
}

static bool is_judged_here(const Scene *scene, uint32_t position)
{
    const Timing *timing = scene->subject->timing;
    uint32_t loop = timing->loop_of[scene->schedule->instructions[position]];
    return scene->loop ? &timing->loops.items[loop] == scene->loop : loop == NO_INDEX;
}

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

static void advise_on_stall(const Scene *scene, uint32_t position)
{
    const Subject *subject = scene->subject;
    const Slot *slot = &scene->schedule->slots[position];
    uint32_t index = scene->schedule->instructions[position];
    unsigned cycles = slot->cycles[CAUSE_DEPENDENCY];
    advise(subject, (Advice){.kind = ADVICE_STALL,
                             .instruction = index,
                             .related = slot->producer,
                             .cycles = cycles,
                             .problem = SAY(subject, "%s waits for $%u from the %s at %s",
                                            subject->instructions[index].opcode->mnemonic, slot->awaited,
                                            subject->instructions[slot->producer].opcode->mnemonic,
                                            spoken_place(subject, slot->producer)),
                             .cure = stall_cure(scene->loop, index)});
}

static void advise_on_longest_stalls(const Scene *scene)
{
    const Schedule *schedule = scene->schedule;
    unsigned left = STALLS_PER_PATH, longest = 0;
    for (uint32_t i = 0; i < schedule->path.instruction_count; i++)
        longest = MAXIMUM(longest, schedule->slots[i].cycles[CAUSE_DEPENDENCY]);
    for (unsigned cycles = longest; cycles >= (scene->loop ? LONG_STALL_IN_LOOP : LONG_STALL); cycles--) {
        for (uint32_t i = 0; i < schedule->path.instruction_count && left; i++) {
            if (schedule->slots[i].cycles[CAUSE_DEPENDENCY] == cycles && is_judged_here(scene, i) &&
                worth_advice(scene->subject, schedule->instructions[i], cycles)) {
                advise_on_stall(scene, i);
                left--;
            }
        }
    }
}

static bool uses(const Instruction *instruction, uint8_t reg)
{
    return reg != NO_REGISTER && (instruction->reads[0] == reg || instruction->reads[1] == reg ||
                                  instruction->reads[2] == reg || instruction->writes == reg);
}

static bool issues_alone(const Scene *scene, uint32_t position)
{
    const Slot *slot = &scene->schedule->slots[position];
    return slot->pairing == PAIRING_NONE && slot->cycles[CAUSE_SINGLE] && !slot->cycles[CAUSE_DOUBLE] &&
           is_judged_here(scene, position);
}

/* Two neighbours of different pipes that were both ready, where no stall next would eat the cycle won. */
static bool is_lost_pair(const Scene *scene, uint32_t position, unsigned first_pipe)
{
    const Schedule *schedule = scene->schedule;
    const Instruction *first = &scene->subject->instructions[schedule->instructions[position]];
    const Instruction *second = &scene->subject->instructions[schedule->instructions[position + 1]];
    if (opcode_pipe(first->opcode) != first_pipe || opcode_pipe(second->opcode) == first_pipe ||
        !issues_alone(scene, position) || !issues_alone(scene, position + 1) || second != first + 1 ||
        opcode_is_branch(first->opcode) || slot_wait_cycles(&schedule->slots[position + 1]))
        return false;
    if (position + 2 < schedule->path.instruction_count && slot_wait_cycles(&schedule->slots[position + 2]))
        return false;
    return first_pipe == 0 ? first->address % 8 != 0
                           : first->address % 8 == 0 && !uses(first, second->writes);
}

static void advise_on_pairs(const Scene *scene, AdviceKind kind)
{
    const Subject *subject = scene->subject;
    uint32_t count = 0, first = NO_INDEX;
    for (uint32_t i = 0; i + 1 < scene->schedule->path.instruction_count; i++)
        if (is_lost_pair(scene, i, kind == ADVICE_PAIR_ORDER) && !count++)
            first = scene->schedule->instructions[i];
    if (!count || !worth_advice(subject, first, count))
        return;
    const char *problem =
        SAY(subject, "%s and %s do not pair, as %s%s", subject->instructions[first].opcode->mnemonic,
            subject->instructions[first + 1].opcode->mnemonic,
            kind == ADVICE_PAIR_ORDER ? "the pipe-1 one comes first" : "the first is at an odd word",
            count > 1 ? SAY(subject, "; %u pairs on this path are lost so", count) : "");
    advise(subject,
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

static bool advise_on_loop_alignment(const Scene *scene)
{
    const LoopTiming *loop = scene->loop;
    double gain = loop->steady.cycles - loop->moved_one_word;
    if (loop->moved_one_word == 0 || loop->has_inner_loops ||
        !worth_advice(scene->subject, loop->header, gain))
        return false;
    advise(scene->subject,
           (Advice){.kind = ADVICE_PAIR_ALIGNMENT,
                    .instruction = loop->header,
                    .related = NO_INDEX,
                    .cycles = gain,
                    .problem =
                        SAY(scene->subject, "this loop takes %.4g cycles, and would take %.4g one word later",
                            loop->steady.cycles, loop->moved_one_word),
                    .cure = "put a nop or lnop before its label"});
    return true;
}

static void advise_on_waits(const Scene *scene, uint32_t position)
{
    const Subject *subject = scene->subject;
    const Slot *slot = &scene->schedule->slots[position];
    Advice advice = {.instruction = scene->schedule->instructions[position], .related = NO_INDEX};
    if (worth_advice(subject, advice.instruction, advice.cycles = slot->cycles[CAUSE_FETCH])) {
        advice.kind = ADVICE_FETCH;
        advice.problem = "loads and stores kept this line of code from being fetched in time";
        advice.cure = "put an hbrp among the first ten instructions of the 128-byte line two before this one";
        advise(subject, advice);
    }
    if (worth_advice(subject, advice.instruction, advice.cycles = slot->cycles[CAUSE_CHANNEL_RETRY])) {
        advice.kind = ADVICE_CHANNEL_RETRY;
        advice.problem =
            SAY(subject, "channel %u was used 5 cycles or fewer before, so this access is retried",
                instruction_channel(&subject->instructions[advice.instruction]));
        advice.cure = "keep accesses to one channel at least 6 cycles apart";
        advise(subject, advice);
    }
    if (slot->hint != NO_INDEX &&
        worth_advice(subject, advice.instruction, advice.cycles = slot->cycles[CAUSE_HINT_WAIT])) {
        advice.kind = ADVICE_HINT_LATE;
        advice.related = advice.instruction;
        advice.instruction = slot->hint;
        advice.problem =
            SAY(subject, "this hint comes late, so %s waits for it", spoken_place(subject, advice.related));
        advice.cure = "move it up, to 11 cycles ahead of the sixth instruction before its branch";
        advise(subject, advice);
    }
}

static void advise_on_path(const Scene *scene)
{
    for (uint32_t i = 0; i < scene->schedule->path.instruction_count; i++) {
        if (!slot_stall_cycles(&scene->schedule->slots[i]) || !is_judged_here(scene, i))
            continue;
        advise_on_waits(scene, i);
        advise_on_miss(scene, i);
    }
    advise_on_longest_stalls(scene);
    if (!scene->loop || !advise_on_loop_alignment(scene)) {
        advise_on_pairs(scene, ADVICE_PAIR_ALIGNMENT);
        advise_on_pairs(scene, ADVICE_PAIR_ORDER);
    }
    if (scene->loop)
        advise_on_hint_in_loop(scene);
}

void advise_function(const Subject *subject)
{
    advise_on_path(&(Scene){subject, &subject->call_path, NULL});
    for (uint32_t l = 0; l < subject->flow.loop_count; l++) {
        const LoopTiming *loop = subject_loop(subject, l);
        if (!loop->problem)
            advise_on_path(&(Scene){subject, &loop->steady, loop});
    }
    advise_on_hints(subject);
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
    sort_items(timing->advice.items, timing->advice.count, sizeof(Advice), compare_advice);
}
