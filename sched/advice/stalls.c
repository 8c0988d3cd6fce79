/* Advice on waits for operands, on lost pairs, and on waits for fetch or a channel. */
#include "sched/advice/findings.h"

enum { LONGEST_LISTED_ORDER = 16 };

/* "lines 15, 18, 16, nop", where that is short. */
static const char *list_order(const HotSpot *spot, const CopyBlock *block)
{
    const char *list = "";
    for (const CopyOp *op = block->ops; op < block->ops + block->count; op++) {
        if (block->count > LONGEST_LISTED_ORDER ||
            (op->origin != NO_INDEX && (!op->code.line || op->code.body)))
            return "";
        const char *item =
            op->origin == NO_INDEX ? op->code.opcode->mnemonic : SAY(spot, "%u", op->code.line);
        list = SAY(spot, "%s%s%s", list, *list ? ", " : ": lines ", item);
    }
    return list;
}

static void try_reordering(const HotSpot *spot, Advice *advice)
{
    const Flow *flow = spot->flow;
    uint32_t b = flow_block_of(flow, advice->instruction);
    FunctionCopy copy = copy_open(spot->base);
    copy_reorder(&copy, b, false);
    const char *order = list_order(spot, &copy.blocks[b]);
    const char *text = SAY(spot, "reorder the block from %s to interleave its independent chains%s",
                           describe_place(spot->timing, flow->blocks[b].first),
                           *order ? order : ", as the edits in --format=json say");
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_REORDER, .text = text});
}

static void try_shifting(const HotSpot *spot, Advice *advice)
{
    const Flow *flow = spot->flow;
    if (!spot->loop || spot->loop->has_inner_loops || !spot->blocks.items[0])
        return;
    FunctionCopy copy = copy_open(spot->base);
    uint32_t first = spot->blocks.items[0];
    for (uint32_t b = first; b <= spot->blocks.items[spot->blocks.count - 1]; b++)
        copy.blocks[b].is_shifted = true;
    const char *text = SAY(spot, "move the loop by one word, with a nop directly before the label at %s",
                           describe_place(spot->timing, flow->blocks[first].first));
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_PAD, .text = text});
}

static bool issues_alone(const HotSpot *spot, uint32_t instruction)
{
    return cycles_lost(spot, instruction, CAUSE_SINGLE) * 2 > runs_of_instruction(spot, instruction);
}

/* Two neighbours of different pipes issue alone though both are ready. Gives the reason, or else
 * ADVICE_SINGLE_ISSUE. */
static AdviceKind kind_of_lost_pair(const HotSpot *spot, uint32_t index)
{
    const Instruction *first = &spot->flow->instructions[index], *second = first + 1;
    if (index == block_last(&spot->flow->blocks[flow_block_of(spot->flow, index)]) ||
        opcode_pipe(first->opcode) == opcode_pipe(second->opcode) || !issues_alone(spot, index) ||
        !issues_alone(spot, index + 1) || slot_wait_cycles(worst_slot(spot, index + 1)) ||
        opcode_is_nop(second->opcode))
        return ADVICE_SINGLE_ISSUE;
    if (opcode_pipe(first->opcode))
        return first->address % 8 ? ADVICE_SINGLE_ISSUE : ADVICE_PAIR_ORDER;
    return first->address % 8 ? ADVICE_PAIR_ALIGNMENT : ADVICE_SINGLE_ISSUE;
}

/* All of them are one finding, at the first. */
static Advice find_lost_pairs(const HotSpot *spot)
{
    Advice advice = {ADVICE_PAIR_ORDER, .instruction = spot->code.items[0]};
    uint32_t count = 0;
    for (uint32_t i = 0; i < spot->code.count; i++) {
        uint32_t index = spot->code.items[i];
        AdviceKind kind = kind_of_lost_pair(spot, index);
        if (kind == ADVICE_SINGLE_ISSUE)
            continue;
        if (!count++)
            advice = (Advice){kind, .instruction = index, .related = index + 1};
        advice.estimated_cycles += runs_of_instruction(spot, index);
        advice.gap_cycles += lost_at(spot, index)->causes[CAUSE_SINGLE];
        i++;
    }
    advice.gap_cycles = MINIMUM(advice.gap_cycles, spot->singles);
    const Instruction *first = &spot->flow->instructions[advice.instruction];
    if (count)
        advice.problem =
            SAY(spot, "%s and %s do not pair, as %s%s", first->opcode->mnemonic, first[1].opcode->mnemonic,
                advice.kind == ADVICE_PAIR_ORDER ? "the one for the odd pipe comes first"
                                                 : "the first is at an odd word",
                count > 1 ? SAY(spot, "; %u pairs are lost here", count) : "");
    return advice;
}

/* All of them are one finding, at the longest. */
static Advice find_stalls(const HotSpot *spot)
{
    Advice advice = {ADVICE_STALL, .instruction = spot->code.items[0], .gap_cycles = spot->stalls};
    double longest = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < spot->code.count; i++) {
        uint32_t index = spot->code.items[i];
        double lost =
            cycles_lost(spot, index, CAUSE_DEPENDENCY) + cycles_lost(spot, index, CAUSE_FP_CONFLICT);
        advice.estimated_cycles += lost;
        if (spot->stalls > 0)
            lost = lost_at(spot, index)->causes[CAUSE_DEPENDENCY] * spot->passes;
        count += lost * 2 >= runs_of_instruction(spot, index);
        if (lost > longest && worst_slot(spot, index)->cycles[CAUSE_DEPENDENCY]) {
            longest = lost;
            advice.instruction = index;
        }
    }
    const Slot *slot = worst_slot(spot, advice.instruction);
    const Instruction *code = spot->flow->instructions;
    Timing *timing = spot->timing;
    advice.related = longest > 0 ? slot->producer : NO_INDEX;
    advice.problem = "instructions here wait for their operands or their unit";
    if (longest > 0)
        advice.problem = SAY(
            spot, "%s waits for %s from the %s at %s%s", code[advice.instruction].opcode->mnemonic,
            program_register_name(&timing->arena, timing->program, advice.instruction, slot->awaited),
            code[slot->producer].opcode->mnemonic, describe_place(timing, slot->producer),
            count > 1 ? SAY(spot, ", the longest of %u stalls%s", count, spot->loop ? " in this loop" : "")
                      : "");
    return advice;
}

static Advice *larger_loss(Advice *a, Advice *b)
{
    return a->gap_cycles + a->estimated_cycles >= b->gap_cycles + b->estimated_cycles ? a : b;
}

void advise_on_stalls(const HotSpot *spot)
{
    Advice stalls = find_stalls(spot), pairs = find_lost_pairs(spot);
    Advice singles = {
        ADVICE_SINGLE_ISSUE, .instruction = spot->loop ? spot->loop->header : spot->code.items[0],
        .related = NO_INDEX, .gap_cycles = spot->singles - pairs.gap_cycles,
        .problem =
            "instructions of the less busy pipe issue alone, and not in pairs with those of the other"};
    if (spot->loop) /* what is no part of its gap is part of its bound */
        stalls.estimated_cycles = pairs.estimated_cycles = 0;
    Advice *largest = larger_loss(larger_loss(&stalls, &pairs), &singles);
    if (largest->gap_cycles + largest->estimated_cycles > 0) {
        try_shifting(spot, pairs.gap_cycles > 0 ? &pairs : largest);
        try_reordering(spot, largest);
        try_unrolling(spot, largest);
    }
    advise(spot, stalls);
    advise(spot, pairs);
    advise(spot, singles);
}

static void try_padding(const HotSpot *spot, Advice *advice, uint32_t before, OpcodeId id, uint32_t pairs)
{
    const Flow *flow = spot->flow;
    uint32_t b = flow_block_of(flow, before);
    FunctionCopy copy = copy_open(spot->base);
    for (uint32_t i = 0; i < pairs; i++)
        copy_insert_pair(&copy, b, before - flow->blocks[b].first, flow->instructions[before].address / 4 % 2,
                         blank_op(id));
    const char *text = SAY(spot, "put %u pair%s of nop and %s before %s", pairs, plural(pairs),
                           opcode_table[id].mnemonic, describe_place(spot->timing, before));
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_PAD, .text = text});
}

void advise_on_waits(const HotSpot *spot, uint32_t instruction)
{
    Advice advice = loss_at(spot, instruction, ADVICE_FETCH, CAUSE_FETCH);
    if (advice.estimated_cycles + advice.gap_cycles > 0) {
        /* F2: the line was asked for at the start of the line two before it. */
        uint32_t back = 2 * LINE_BYTES / 4 - FETCH_WINDOW / 2 + 1;
        advice.problem = "loads and stores kept this line of code from being fetched in time";
        if (instruction - spot->flow->function->first >= back)
            try_padding(spot, &advice, instruction - back, OP_HBRP, 1);
        advise(spot, advice);
    }
    advice = loss_at(spot, instruction, ADVICE_CHANNEL_RETRY, CAUSE_CHANNEL_RETRY);
    if (advice.estimated_cycles + advice.gap_cycles > 0) {
        advice.problem = SAY(spot, "channel %u was used 5 cycles or fewer before, so this access is retried",
                             instruction_channel(&spot->flow->instructions[instruction]));
        for (uint32_t pairs = 1; pairs <= CHANNEL_WINDOW; pairs++)
            try_padding(spot, &advice, instruction, OP_LNOP, pairs);
        advise(spot, advice);
    }
}
