/* Advice on branches that miss and hints that come late: why, and where a hint would serve. */
#include "sched/advice/findings.h"

/* How far before its branch a hint is tried, besides as early as it can stand. */
static const uint32_t hint_leads[] = {20, 14, HINT_LEAD + 1};

static bool changes_hint(const Flow *flow, uint32_t index)
{
    const Instruction *code = &flow->instructions[index];
    return code->opcode->kind == KIND_HINT || code->opcode->kind == KIND_SYNC ||
           instruction_is_call(code, flow->function->section);
}

/* The instruction before this one on every way to it, or NO_INDEX. */
static uint32_t step_back(const Flow *flow, uint32_t index)
{
    const Block *block = &flow->blocks[flow_block_of(flow, index)];
    return index > block->first           ? index - 1
           : block->dominator == NO_INDEX ? NO_INDEX
                                          : block_last(&flow->blocks[block->dominator]);
}

static uint32_t find_hint(const Flow *flow, uint32_t branch)
{
    uint32_t first = flow->function->first, end = MINIMUM(first + flow->function->count, branch + HINT_RANGE);
    for (uint32_t i = branch - MINIMUM(branch - first, HINT_RANGE); i < end; i++)
        if (flow->instructions[i].opcode->kind == KIND_HINT &&
            flow->instructions[i].hinted_branch == flow->instructions[branch].address)
            return i;
    return NO_INDEX;
}

static void insert_with_nop(FunctionCopy *copy, uint32_t index, bool is_after, CopyOp op)
{
    const Flow *flow = copy->base->flow;
    uint32_t b = flow_block_of(flow, index), at = 0;
    while (at < copy->blocks[b].count && copy->blocks[b].ops[at].origin != index)
        at++;
    bool is_odd = (flow->instructions[index].address / 4 + is_after) % 2;
    at = at < copy->blocks[b].count ? at + is_after : index - flow->blocks[b].first;
    copy_insert_pair(copy, b, at, is_odd, op);
}

static CopyOp hint_for(const HotSpot *spot, uint32_t branch, uint8_t reg)
{
    const Flow *flow = spot->flow;
    uint32_t b = flow_block_of(flow, branch);
    CopyOp hint = new_op(reg == NO_REGISTER ? OP_HBRR : OP_HBR, NO_REGISTER, reg, NO_REGISTER, NO_REGISTER);
    hint.code.immediate = flow->instructions[branch].immediate;
    hint.target = spot->base->blocks[b].ops[branch - flow->blocks[b].first].target;
    hint.hinted = branch;
    return hint;
}

/* Gives the words to add to the cure. */
static const char *guard_against_hang(FunctionCopy *copy, uint32_t branch)
{
    const Flow *flow = copy->base->flow;
    uint32_t target = flow_direct_target(flow, &flow->instructions[branch]);
    if (target == NO_INDEX || !may_hang(flow->program, flow->function, target))
        return "";
    insert_with_nop(copy, target + 2, false, blank_op(OP_HBRP));
    insert_with_nop(copy, target + 14, false, blank_op(OP_HBRP));
    return ", and an hbrp with a nop 2 and 14 instructions after its target, against a hang";
}

/* For a loop that the function starts with. */
static void try_hint_at_entry(const HotSpot *spot, Advice *advice, uint32_t branch)
{
    const Flow *flow = spot->flow;
    FunctionCopy copy = copy_open(spot->base);
    copy_drop_hints(&copy, branch);
    copy_insert_pair(&copy, flow->block_count, 0, flow->function->address / 4 % 2,
                     hint_for(spot, branch, NO_REGISTER));
    const char *guards = guard_against_hang(&copy, branch);
    const char *text =
        SAY(spot, "put an hbrr for the %s and a nop before the loop's label at %s%s%s",
            flow->instructions[branch].opcode->mnemonic, describe_place(spot->timing, spot->loop->header),
            find_hint(flow, branch) == NO_INDEX ? "" : ", and an lnop in the place of the old hint", guards);
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_HINT, .text = text});
}

/* Where a new hint goes: in the place of an lnop, or else beside an instruction. */
typedef struct {
    uint32_t instruction;
    bool is_after;
    uint32_t padding; /* lnops that follow it */
} HintPlace;

static void try_hint_at(const HotSpot *spot, Advice *advice, uint32_t branch, HintPlace place)
{
    const Flow *flow = spot->flow;
    const Instruction *code = &flow->instructions[branch], *there = &flow->instructions[place.instruction];
    uint32_t b = flow_block_of(flow, branch), to = flow_block_of(flow, place.instruction);
    bool is_indirect = opcode_is_indirect(code->opcode);
    uint8_t reg = is_indirect ? (uint8_t)operand_decode(OPERAND_RA, code->word) : NO_REGISTER;
    for (uint32_t i = place.instruction + place.is_after; is_indirect && i != branch; i++)
        if (i > branch || flow->instructions[i].writes == reg ||
            flow->blocks[to].loop != flow->blocks[b].loop)
            return;
    CopyOp hint = hint_for(spot, branch, reg);

    FunctionCopy copy = copy_open(spot->base);
    copy_drop_hints(&copy, branch);
    uint32_t at = place.instruction - flow->blocks[to].first;
    bool replaces =
        instruction_is(&copy.blocks[to].ops[at].code, OP_LNOP) && !(there->flags & INSTRUCTION_PADDING);
    for (uint32_t i = 0; i < place.padding; i += 2)
        insert_with_nop(&copy, branch, false, blank_op(OP_LNOP));
    if (replaces)
        copy_splice(&copy, to, at, 1, &hint, 1);
    else
        insert_with_nop(&copy, place.instruction, place.is_after, hint);
    uint32_t old = find_hint(flow, branch);
    const char *guards = guard_against_hang(&copy, branch);
    const char *text =
        SAY(spot, "put an %s for the %s %s %s%s%s%s%s", hint.code.opcode->mnemonic, code->opcode->mnemonic,
            replaces         ? "in the place of the instruction at"
            : place.is_after ? "and a nop after"
                             : "and a nop before",
            describe_place(spot->timing, place.instruction),
            /* A line of a macro stands for many instructions. */
            there->body && place.instruction < branch
                ? SAY(spot, " (%u instructions before the branch)", branch - place.instruction)
                : "",
            old == NO_INDEX || old == place.instruction ? "" : ", and an lnop in the place of the old hint",
            place.padding ? SAY(spot, ", and %u nops before the branch", place.padding) : "", guards);
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_HINT, .text = text});
}

/* Says whether that cures it. */
static bool try_hint_before_loop(const HotSpot *spot, Advice *advice, uint32_t branch)
{
    const Flow *flow = spot->flow;
    uint32_t before = step_back(flow, spot->loop->header);
    const char *cure = advice->cure;
    if (before != NO_INDEX) {
        const Instruction *last = &flow->instructions[before];
        while (last->flags & INSTRUCTION_PADDING && before > flow->blocks[flow_block_of(flow, before)].first)
            last = &flow->instructions[--before];
        bool is_after = !opcode_is_branch(last->opcode) || opcode_links(last->opcode);
        try_hint_at(spot, advice, branch, (HintPlace){before, is_after, 0});
    } else if (spot->loop->header == flow->function->first &&
               !opcode_is_indirect(flow->instructions[branch].opcode)) {
        try_hint_at_entry(spot, advice, branch);
    }
    return advice->cure != cure;
}

/* Says whether the best place is before the loop. */
static bool try_hints(const HotSpot *spot, Advice *advice, uint32_t branch)
{
    const Flow *flow = spot->flow;
    if (spot->keeps_hintless)
        return false;
    const char *outside = spot->loop && try_hint_before_loop(spot, advice, branch) ? advice->cure : NULL;
    /* The instructions before the branch, as far back as a hint there could make anything wait (H4). */
    uint32_t way[HINT_STALL_REACH + 4] = {branch}, length = 0, own = find_hint(flow, branch), lnops = 0;
    for (uint32_t i; length + 1 < COUNT_OF(way) && (i = step_back(flow, way[length])) != NO_INDEX &&
                     (i == own || !changes_hint(flow, i));)
        way[++length] = i;
    for (uint32_t lead = length; lead >= HINT_LEAD && lnops < 2; lead--) {
        if (instruction_is(&flow->instructions[way[lead]], OP_LNOP) || way[lead] == own) {
            try_hint_at(spot, advice, branch, (HintPlace){way[lead], false, 0});
            lnops++;
        }
    }
    uint32_t padding = length < HINT_LEAD ? (HINT_LEAD + 1 - length) / 2 * 2 : 0;
    if (length)
        try_hint_at(spot, advice, branch, (HintPlace){way[length], false, padding});
    for (size_t i = 0; i < COUNT_OF(hint_leads); i++)
        if (hint_leads[i] < length)
            try_hint_at(spot, advice, branch, (HintPlace){way[hint_leads[i]], false, 0});
    return outside && advice->cure == outside;
}

static void try_dropping(const HotSpot *spot, Advice *advice, uint32_t hint)
{
    const Flow *flow = spot->flow;
    uint32_t b = flow_block_of(flow, hint);
    FunctionCopy copy = copy_open(spot->base);
    copy_edit(&copy, b)->ops[hint - flow->blocks[b].first] = blank_op(OP_LNOP);
    const char *text =
        SAY(spot, "put an lnop in the place of the hint at %s", describe_place(spot->timing, hint));
    try_cure(spot, advice, &copy, (Cure){.kind = CURE_HINT, .text = text});
}

/* The branch has a hint, which did not serve. Gives another hint that is to blame, or NO_INDEX. */
static uint32_t explain_unused_hint(const HotSpot *spot, Advice *advice, uint32_t hint)
{
    const Flow *flow = spot->flow;
    uint32_t event = step_back(flow, advice->instruction), distance = 1;
    for (; event != NO_INDEX && !changes_hint(flow, event) && distance < HINT_RANGE; distance++)
        event = step_back(flow, event);
    const char *place = describe_place(spot->timing, hint);
    advice->related = hint;
    advice->kind = ADVICE_HINT_REPLACED;
    if (event == hint && distance < HINT_LEAD) {
        advice->kind = ADVICE_HINT_TOO_NEAR;
        advice->problem = SAY(spot, "this branch misses, as its hint at %s is only %u instruction%s ahead",
                              place, distance, plural(distance));
    } else if (event == hint || event == NO_INDEX || !changes_hint(flow, event)) {
        advice->problem =
            SAY(spot, "this branch misses where its hint at %s is not the last to have run", place);
    } else {
        const Opcode *opcode = flow->instructions[event].opcode;
        advice->problem = SAY(spot, "this branch misses, as the %s at %s %s its hint at %s", opcode->mnemonic,
                              describe_place(spot->timing, event),
                              opcode->kind == KIND_HINT ? "replaces" : "clears", place);
        return opcode->kind == KIND_HINT ? event : NO_INDEX;
    }
    return NO_INDEX;
}

/* Gives a hint that might better go, or NO_INDEX. */
static uint32_t explain_miss(const HotSpot *spot, Advice *advice)
{
    const Flow *flow = spot->flow;
    uint32_t branch = advice->instruction, b = flow_block_of(flow, branch), hint = find_hint(flow, branch);
    const Instruction *code = &flow->instructions[branch];
    const Slot *slot = worst_slot(spot, branch);
    const Profile *profile = spot->base->profile;
    double runs = runs_of_instruction(spot, branch);
    bool has_choice = opcode_is_conditional(code->opcode) && !opcode_links(code->opcode);
    double taken = has_choice ? times_taken(flow, profile, b) / runs : 1;
    const char *place = describe_place(spot->timing, branch);
    if (hint != NO_INDEX && flow->instructions[hint].reads[0] == NO_REGISTER &&
        !opcode_is_indirect(code->opcode) &&
        !immediate_equal(flow->instructions[hint].immediate, code->immediate)) {
        advice->kind = ADVICE_HINT_WRONG_TARGET;
        advice->problem =
            SAY(spot, "this hint's target is not that of its branch at %s, which misses either way", place);
    } else if (hint != NO_INDEX && !slot->taken && taken < 0.5) {
        advice->kind = ADVICE_HINT_NOT_TAKEN;
        advice->problem =
            SAY(spot, "this hint makes its branch at %s miss whenever that is not taken", place);
    } else if (hint != NO_INDEX && slot->taken && slot->hint == NO_INDEX && slot->cycles[CAUSE_BRANCH_MISS]) {
        return explain_unused_hint(spot, advice, hint);
    } else if (hint != NO_INDEX && !profile->is_run && spot->loop &&
               flow_direct_target(flow, code) == spot->loop->header) {
        advice->kind = ADVICE_BRANCH_MISS;
        advice->problem = "this branch misses when its loop ends";
        return hint;
    } else if (hint != NO_INDEX || taken < 0.75) {
        advice->kind = ADVICE_BRANCH_MISS;
        advice->problem =
            profile->is_run
                ? SAY(spot, "this branch missed in %.0f of its %.0f runs", profile->breakdowns[branch].missed,
                      runs)
                : SAY(spot,
                      "this branch misses whenever it is %staken, which is guessed to be %.0f%% of the time",
                      hint == NO_INDEX ? "" : "not ", 100 * (hint == NO_INDEX ? taken : 1 - taken));
        return hint;
    } else {
        bool is_return = opcode_is_indirect(code->opcode) && !instruction_is_computed_jump(code);
        const char *callee = opcode_links(code->opcode) ? name_of_callee(spot, branch) : NULL;
        advice->problem = callee                       ? SAY(spot, "this call of %s has no hint", callee)
                          : opcode_links(code->opcode) ? "this call has no hint"
                          : is_return                  ? "this return has no hint"
                                                       : "this branch is taken and has no hint";
        return NO_INDEX;
    }
    advice->related = branch;
    advice->instruction = runs_of_instruction(spot, hint) > 0 ? hint : branch;
    return hint;
}

void advise_on_branch(HotSpot *spot, uint32_t branch)
{
    const Instruction *code = &spot->flow->instructions[branch];
    Advice advice = loss_at(spot, branch, ADVICE_NO_HINT, CAUSE_BRANCH_MISS);
    double lost = advice.estimated_cycles;
    if (!opcode_is_branch(code->opcode) || code->opcode->kind == KIND_IRET) {
        advice.kind = ADVICE_BRANCH_MISS;
        advice.problem = SAY(spot, "%s empties the pipeline", code->opcode->mnemonic);
        advise(spot, advice);
        return;
    }
    try_source_of_branch(spot, &advice, branch);
    if (lost == 0 && advice.gap_cycles == 0) {
        advice.kind = opcode_links(code->opcode) ? ADVICE_CALL : ADVICE_BRANCH_MISS;
        advice.problem = opcode_links(code->opcode)
                             ? "this call is made in a loop"
                             : "this branch splits the code, and misses whenever the data changes its way";
        advise_on_work(spot, advice);
        return;
    }
    uint32_t blamed = explain_miss(spot, &advice);
    if (lost * 2 * MINOR_SHARE >= spot->cycles) {
        if (blamed != NO_INDEX)
            try_dropping(spot, &advice, blamed);
        try_hints(spot, &advice, branch);
    }
    advise(spot, advice);
}

void advise_on_late_hint(const HotSpot *spot, uint32_t instruction)
{
    const Flow *flow = spot->flow;
    Advice advice = loss_at(spot, instruction, ADVICE_HINT_LATE, CAUSE_HINT_WAIT);
    double lost = advice.estimated_cycles;
    advice.related = instruction;
    if (lost == 0 && advice.gap_cycles == 0)
        return;
    uint32_t branch = program_instruction_at(flow->program, flow->function,
                                             flow->instructions[instruction].address + 4 * HINT_STALL_WORDS);
    uint32_t hint = branch == NO_INDEX ? NO_INDEX : find_hint(flow, branch);
    advice.problem =
        SAY(spot, "this hint comes late, so %s waits for it", describe_place(spot->timing, instruction));
    bool is_better_outside = false;
    if (hint == NO_INDEX || runs_of_instruction(spot, hint) == 0) {
        advice.problem = "this instruction waits for a hint that came late";
    } else {
        advice.instruction = hint;
        is_better_outside = lost * 2 * MINOR_SHARE >= spot->cycles && try_hints(spot, &advice, branch);
    }
    if (is_better_outside && spot->timing->loop_of[hint] == spot->timing->loop_of[instruction]) {
        advice.kind = ADVICE_HINT_IN_LOOP;
        advice.related = spot->loop->header;
        advice.problem =
            "this hint runs in every iteration and makes it wait, though nothing in the loop replaces it";
    }
    advise(spot, advice);
}
