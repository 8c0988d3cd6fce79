/* Advice on branches that miss, and on hints that are misplaced or misaimed. */
#include "sched/advice/findings.h"

#include "sched/paths/hint_flow.h"

static bool hint_is_in_range(uint32_t hint_address, uint32_t branch_address)
{
    int32_t distance = (int32_t)(branch_address - hint_address) / 4;
    return distance >= -HINT_RANGE && distance < HINT_RANGE; /* H5 */
}

/* Looks back along the path, round it if it is a loop's, for the last hint, call or sync. */
static uint32_t last_event(const TimedPath *timed, uint32_t position, uint32_t *distance)
{
    const Schedule *schedule = timed->schedule;
    uint32_t length = schedule->path.instruction_count, reach = timed->loop ? length : position;
    for (*distance = 1; *distance <= reach && *distance <= HINT_RANGE; ++*distance) {
        uint32_t index = schedule->instructions[(position + length - *distance) % length];
        if (is_hint_event(timed->context, index))
            return index;
    }
    return timed->context->hints.event_before[schedule->instructions[position] - timed->context->first];
}

static void explain_unused_hint(const TimedPath *timed, uint32_t position, Advice *advice)
{
    const FunctionContext *context = timed->context;
    uint32_t distance, event = last_event(timed, position, &distance);
    if (event == NO_INDEX)
        return;
    const Instruction *last = &context->instructions[event];
    bool is_hint = last->opcode->kind == KIND_HINT;
    if (!is_hint || last->hinted_branch != context->instructions[advice->instruction].address) {
        advice->kind = ADVICE_HINT_REPLACED;
        advice->problem = SAY(context, "this branch misses, as the %s at %s %s its hint at %s",
                              last->opcode->mnemonic, describe_place(context, event),
                              is_hint ? "replaces" : "clears", describe_place(context, advice->related));
        advice->cure = is_hint ? "one hint is active at a time: hint this branch after the other, or drop "
                                 "the one that saves less"
                               : "hint it after that";
    } else if (distance < HINT_LEAD) {
        advice->kind = ADVICE_HINT_TOO_NEAR;
        advice->related = event;
        advice->problem = SAY(context, "this branch misses, as its hint at %s is only %u instruction%s ahead",
                              describe_place(context, event), distance, distance == 1 ? "" : "s");
        advice->cure = "move the hint up, to at least 8 instructions before the branch";
    }
}

static void advise_on_unwanted_hint(const FunctionContext *context, uint32_t branch, const Slot *slot)
{
    advise(context,
           (Advice){.kind = ADVICE_HINT_NOT_TAKEN,
                    .instruction = slot->hint,
                    .related = branch,
                    .cycles = slot->cycles[CAUSE_BRANCH_MISS],
                    .problem = SAY(
                        context, "this hint makes its branch at %s miss, as the timed path does not take it",
                        describe_place(context, branch)),
                    .cure = "remove it, or hint a branch that is usually taken"});
}

void advise_on_miss(const TimedPath *timed, uint32_t position)
{
    const FunctionContext *context = timed->context;
    const Slot *slot = &timed->schedule->slots[position];
    uint32_t index = timed->schedule->instructions[position];
    const Instruction *branch = &context->instructions[index];
    if (branch->opcode->kind == KIND_IRET || !worth_advice(context, index, slot->cycles[CAUSE_BRANCH_MISS]))
        return;
    if (!slot->taken && slot->hint != NO_INDEX)
        advise_on_unwanted_hint(context, index, slot);
    if (!slot->taken || slot->hint != NO_INDEX)
        return;
    bool is_return = opcode_is_indirect(branch->opcode) && !opcode_links(branch->opcode) &&
                     !instruction_is_computed_jump(branch);
    Advice advice = {
        .kind = ADVICE_NO_HINT,
        .instruction = index,
        .related = context->hints.named_by[index - context->first],
        .cycles = slot->cycles[CAUSE_BRANCH_MISS],
        .problem = is_return ? "this return has no hint" : "this branch is taken and has no hint",
        .cure = opcode_is_indirect(branch->opcode) ? "put an hbr at least 8 instructions before it"
                                                   : "put an hbrr at least 8 instructions before it"};
    if (timed->loop && !timed->loop->has_calls &&
        flow_direct_target(&context->flow, branch) == timed->loop->header)
        advice.cure = "put an hbrr for it before the loop";
    if (advice.related != NO_INDEX)
        explain_unused_hint(timed, position, &advice);
    else if (is_return && position < HINT_LEAD) /* no hint would fit */
        return;
    advise(context, advice);
}

/* The loop's one hint, if nothing else in the loop touches hints; otherwise NO_INDEX. */
static uint32_t only_hint(const FunctionContext *context, const Loop *loop)
{
    const Flow *flow = &context->flow;
    uint32_t hint = NO_INDEX;
    for (uint32_t m = 0; m < loop->member_count; m++) {
        const Block *block = &flow->blocks[flow->members[loop->first_member + m]];
        for (uint32_t i = block->first; i <= block_last(block); i++) {
            if (!is_hint_event(context, i))
                continue;
            if (hint != NO_INDEX || context->instructions[i].opcode->kind != KIND_HINT)
                return NO_INDEX;
            hint = i;
        }
    }
    return hint;
}

void advise_on_hint_in_loop(const TimedPath *timed)
{
    const FunctionContext *context = timed->context;
    const LoopTiming *loop = timed->loop;
    uint32_t hint = only_hint(context, &context->flow.loops[loop - context_loop(context, 0)]);
    if (hint == NO_INDEX || loop->has_side_entry || context->instructions[hint].reads[0] != NO_REGISTER ||
        !hint_is_in_range(context->instructions[loop->header].address - 4,
                          context->instructions[hint].hinted_branch))
        return;
    double cycles = loop->steady.causes.cycles[CAUSE_HINT_WAIT];
    for (uint32_t i = 0; i < loop->steady.path.instruction_count; i++)
        if (loop->steady.instructions[i] == hint)
            cycles += loop->steady.slots[i].cycles[CAUSE_SINGLE];
    if (worth_advice(context, hint, cycles))
        advise(
            context,
            (Advice){
                .kind = ADVICE_HINT_IN_LOOP,
                .instruction = hint,
                .related = loop->header,
                .cycles = cycles,
                .problem = "this hint runs in every iteration, though nothing in the loop replaces it",
                .cure = SAY(context, "move it above the loop at %s", describe_place(context, loop->header))});
}

static void advise_on_aim(const FunctionContext *context, uint32_t index)
{
    const Program *program = context->timing->program;
    const Instruction *hint = &context->instructions[index];
    uint32_t function = program_function_at(program, context->flow.function->section, hint->hinted_branch);
    uint32_t branch =
        function == NO_INDEX
            ? NO_INDEX
            : program_instruction_at(program, &program->functions.items[function], hint->hinted_branch);
    Advice advice = {.instruction = index, .related = branch};
    if (!hint_is_in_range(hint->address, hint->hinted_branch)) {
        advice.kind = ADVICE_HINT_OUT_OF_RANGE;
        advice.problem = "this hint cannot reach its branch";
        advice.cure = "move it to within 255 instructions of the branch";
    } else if (branch == NO_INDEX || !opcode_is_branch(context->instructions[branch].opcode)) {
        advice.kind = ADVICE_HINT_NO_BRANCH;
        advice.problem = "this hint names no branch, and only replaces the hint before it";
        advice.cure = "put its first label directly before the branch; a branch over 255 instructions away "
                      "is out of its reach";
    } else if (hint->reads[0] == NO_REGISTER && !opcode_is_indirect(context->instructions[branch].opcode) &&
               !immediate_equal(hint->immediate, context->instructions[branch].immediate)) {
        advice.kind = ADVICE_HINT_WRONG_TARGET;
        advice.problem =
            SAY(context, "this hint's target is not that of its branch at %s, which misses either way",
                describe_place(context, branch));
        advice.cure = "give the hint the branch's target";
    } else {
        return;
    }
    advice.cycles = advice.kind == ADVICE_HINT_NO_BRANCH ? 1 : SHORT_MISS - 1;
    advise(context, advice);
    if (function == context->index && advice.kind != ADVICE_HINT_NO_BRANCH)
        context->timing->advice.items[context->timing->advice.count - 1].estimated_cycles =
            advice.cycles * runs_per_call(context, branch);
}

/* Like GCC, this takes a hinted branch to end the run. */
static bool may_hang(const FunctionContext *context, uint32_t target)
{
    unsigned prefetches = 0;
    if (target + HANG_RUN > context->first + context->flow.function->count)
        return false;
    for (uint32_t i = 0; i < HANG_RUN; i++) {
        const Opcode *opcode = context->instructions[target + i].opcode;
        if (opcode_is_branch(opcode) && (!opcode_is_conditional(opcode) ||
                                         context->hints.named_by[target + i - context->first] != NO_INDEX))
            return false;
        if (opcode->kind == KIND_PREFETCH &&
            i <= (prefetches ? SECOND_PREFETCH_WITHIN : FIRST_PREFETCH_WITHIN))
            prefetches++;
    }
    return prefetches < 2;
}

void advise_on_hints(const FunctionContext *context)
{
    for (uint32_t i = context->first; i < context->first + context->flow.function->count; i++) {
        if (context->instructions[i].opcode->kind != KIND_HINT)
            continue;
        advise_on_aim(context, i);
        uint32_t target = flow_direct_target(&context->flow, &context->instructions[i]);
        if (target != NO_INDEX && may_hang(context, target))
            advise(
                context,
                (Advice){
                    .kind = ADVICE_HANG,
                    .instruction = i,
                    .related = target,
                    .problem = SAY(context,
                                   "48 instructions run in line from this hint's target at %s, which may "
                                   "hang an SPU",
                                   describe_place(context, target)),
                    .cure =
                        "as GCC does, put one hbrp within 6 instructions of the target and one within 22"});
    }
}
