/* The timing rules. Each is named as in docs/model.md, which gives its evidence. pipeline_issue, at the end,
 * applies them in order. */
#include "pipeline.h"

#include <string.h>

enum { LONG_AGO = -1000 };

void pipeline_init(Pipeline *pipeline, Machine machine, int32_t section, int64_t cycle)
{
    *pipeline = (Pipeline){
        .machine = machine,
        .section = section,
        .cycle = cycle,
        .fp6_barred = LONG_AGO,
        .active.id = NO_INDEX,
        .stall_until = LONG_AGO,
        .redirected = true,
        .request_until = LONG_AGO,
    };
    for (size_t i = 0; i < CHANNEL_WINDOW; i++)
        pipeline->accesses[i].cycle = LONG_AGO;
}

/* Moves the issue to `until`, and gives the cycles that this loses. The cycle of an open pair is not lost,
 * since the first of the pair issued in it. */
static int64_t delay(const Pipeline *pipeline, Slot *slot, int64_t until)
{
    int64_t lost = until - MAXIMUM(slot->issue, pipeline->cycle);
    slot->issue = until;
    return lost;
}

static void wait_until(const Pipeline *pipeline, Slot *slot, int64_t until, Cause cause)
{
    if (until > slot->issue)
        slot->cycles[cause] = (uint8_t)delay(pipeline, slot, until);
}

/* Lets nothing issue for some cycles after the instruction. */
static void hold(Pipeline *pipeline, Slot *slot, unsigned cycles, Cause cause)
{
    slot->cycles[cause] = (uint8_t)cycles;
    pipeline->cycle += cycles;
}

/* Issue */

/* D1: on cell, nothing issues for 7 cycles from a double-precision instruction. D2: celledp pipelines them.
 */
unsigned machine_issue_cycles(Machine machine, const Opcode *opcode)
{
    return opcode->unit == UNIT_FPD && machine.march == MARCH_CELL ? DOUBLE_BLOCK : 1;
}

/* I2: the first of a pair is a pipe-0 instruction at an address divisible by 8. D1: it does not hold issue.
 */
static bool opens_pair(const Pipeline *pipeline, const Instruction *instruction)
{
    return opcode_pipe(instruction->opcode) == 0 && (instruction->address + pipeline->shift) % 8 == 0 &&
           machine_issue_cycles(pipeline->machine, instruction->opcode) == 1;
}

/* I2: the second is the pipe-1 instruction after it. B4 follows: a target at an odd word issues alone. */
static bool closes_pair(const Pipeline *pipeline, const Instruction *instruction)
{
    return pipeline->pair_open && opcode_pipe(instruction->opcode) == 1 &&
           instruction->address == pipeline->next_address;
}

/* I1: an instruction issues once every register that it reads is ready. I6: it never waits for a store. */
static void wait_for_operands(const Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    int64_t ready = slot->issue;
    for (size_t i = 0; i < COUNT_OF(instruction->reads) && instruction->reads[i] != NO_REGISTER; i++) {
        uint8_t reg = instruction->reads[i];
        if (pipeline->ready[reg] > ready) {
            ready = pipeline->ready[reg];
            slot->awaited = reg;
            slot->producer = pipeline->writer[reg];
        }
    }
    wait_until(pipeline, slot, ready, CAUSE_DEPENDENCY);
}

/* I5: an FP6 instruction cannot issue in the cycle after an FP7 one. */
static void wait_for_float_unit(Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    if (slot->issue == pipeline->fp6_barred && instruction->opcode->unit == UNIT_FP6)
        wait_until(pipeline, slot, slot->issue + 1, CAUSE_FP_CONFLICT);
    if (instruction->opcode->unit == UNIT_FP7)
        pipeline->fp6_barred = slot->issue + 1;
}

/* I2: the second of a pair shares the first's cycle if nothing has delayed it. I3: otherwise each goes alone.
 */
static void take_cycle(Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    bool is_nop = opcode_is_nop(instruction->opcode);
    if (slot->issue < pipeline->cycle) {
        slot->pairing = PAIRING_SECOND;
        if (is_nop != pipeline->last_is_nop)
            slot->shared_cause = CAUSE_SINGLE;
        else
            slot->shared_cause = is_nop ? CAUSE_NOP : CAUSE_DUAL;
    } else {
        slot->cycles[is_nop ? CAUSE_NOP : CAUSE_SINGLE] = 1;
    }
    pipeline->cycle = slot->issue + 1;
    pipeline->pair_open = opens_pair(pipeline, instruction);
    pipeline->last_is_nop = is_nop;
    pipeline->next_address = instruction->address + 4;
    hold(pipeline, slot, machine_issue_cycles(pipeline->machine, instruction->opcode) - 1, CAUSE_DOUBLE);
}

/* I4: a write never stalls, and readers wait for the latest writer. */
static void write_result(Pipeline *pipeline, const Instruction *instruction, uint32_t id, int64_t issue)
{
    if (instruction->writes == NO_REGISTER)
        return;
    pipeline->ready[instruction->writes] = issue + instruction->opcode->latency[pipeline->machine.march];
    pipeline->writer[instruction->writes] = id;
}

/* Hints */

/* H1: one hint is active at a time, and it names one branch. */
const Hint *pipeline_serving_hint(const Pipeline *pipeline, const Instruction *instruction)
{
    const Hint *hint = &pipeline->active;
    return hint->branch == instruction->address && hint->id != NO_INDEX ? hint : NULL;
}

/* H2: a hint stays active until another replaces it or it is cleared. */
void pipeline_clear_hints(Pipeline *pipeline)
{
    pipeline->active.id = NO_INDEX;
    pipeline->pending_count = 0;
    pipeline->stall_until = LONG_AGO;
}

static void start_hint(Pipeline *pipeline, const Instruction *hint, uint32_t id, Immediate target,
                       int64_t issue)
{
    /* H3: it serves from the 8th instruction after it. */
    pipeline->pending[pipeline->pending_count++] =
        (Hint){id, hint->hinted_branch, target, .serves_from = pipeline->issued + HINT_LEAD};

    /* H4: if its branch lies 8 to 31 instructions on, the instruction six words before the branch issues no
     * earlier than 11 cycles after the hint. This cancels the stall of an earlier hint. */
    uint32_t distance = (hint->hinted_branch - hint->address) / 4;
    bool stalls = distance >= HINT_LEAD && distance <= HINT_STALL_REACH;
    pipeline->stall_until = stalls ? issue + HINT_STALL_CYCLES : LONG_AGO;
    pipeline->stall_address = hint->hinted_branch - 4 * HINT_STALL_WORDS;
    pipeline->stall_hint = id;
}

/* H3: the earlier hint serves until the new one's turn has come. */
static void age_hints(Pipeline *pipeline)
{
    pipeline->issued++;
    if (pipeline->pending_count && pipeline->pending[0].serves_from == pipeline->issued) {
        pipeline->active = pipeline->pending[0];
        memmove(pipeline->pending, pipeline->pending + 1, --pipeline->pending_count * sizeof(Hint));
    }
}

/* H4: the wait that start_hint has set up. */
static void wait_for_hint(const Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    if (instruction->address == pipeline->stall_address && pipeline->stall_until > slot->issue) {
        slot->hint = pipeline->stall_hint;
        wait_until(pipeline, slot, pipeline->stall_until, CAUSE_HINT_WAIT);
    }
}

/* Branches */

/* B3: after a miss, the right instruction issues 18 cycles later, or 19 if it lies in the second half of its
 * 128-byte line. */
static unsigned miss_at(uint32_t address)
{
    return address % LINE_BYTES < LINE_BYTES / 2 ? SHORT_MISS : SHORT_MISS + 1;
}

static unsigned miss_at_target(const Pipeline *pipeline, Immediate target)
{
    if (target.section == SECTION_EXTERNAL) /* its address is not known */
        return SHORT_MISS;
    return miss_at((uint32_t)target.value + (target.section == pipeline->section ? pipeline->shift : 0));
}

static unsigned miss_at_next(const Pipeline *pipeline, const Instruction *instruction)
{
    return miss_at(instruction->address + 4 + pipeline->shift);
}

/* B5: a flush is a misprediction or a sync. It lets the newest hint serve (H3) and ends a hint stall (H4). */
static void flush(Pipeline *pipeline, Slot *slot, unsigned lost)
{
    hold(pipeline, slot, lost, CAUSE_BRANCH_MISS);
    pipeline->redirected = true;
    if (pipeline->pending_count)
        pipeline->active = pipeline->pending[pipeline->pending_count - 1];
    pipeline->pending_count = 0;
    pipeline->stall_until = LONG_AGO;
}

/* H7: a hint that aims at the instruction after its branch is right if the branch falls through. */
static bool expects_fall_through(const Pipeline *pipeline, const Hint *hint)
{
    return hint->target.section == pipeline->section && (uint32_t)hint->target.value == hint->branch + 4;
}

/* B1: without a hint a branch is predicted not taken. H1: with one it is predicted taken, to the hint's
 * target. B2: a right prediction costs only the branch's own cycle. B3: a wrong one costs a miss. */
static void resolve_branch(Pipeline *pipeline, const Instruction *branch, const Outcome *outcome, Slot *slot)
{
    const Hint *hint = pipeline_serving_hint(pipeline, branch);
    if (hint && !expects_fall_through(pipeline, hint))
        slot->miss_if_not_taken = (uint8_t)(miss_at_next(pipeline, branch) - 1);
    if (!hint || !immediate_equal(hint->target, outcome->target))
        slot->miss_if_taken = (uint8_t)(miss_at_target(pipeline, outcome->target) - 1);
    slot->hint = hint ? hint->id : NO_INDEX;
    slot->taken = outcome->taken;

    unsigned lost = outcome->taken ? slot->miss_if_taken : slot->miss_if_not_taken;
    if (lost)
        flush(pipeline, slot, lost);
    if (outcome->taken)
        pipeline->redirected = true;
}

/* Fetch */

/* Says whether execution runs on into a new line at this instruction. */
static bool wait_for_fetch(Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    /* F1: after a taken branch or a flush, the next two lines are at hand. */
    if (pipeline->redirected || instruction->address != pipeline->next_address) {
        pipeline->redirected = false;
        pipeline->missing_lines = 0;
        pipeline->request_until = LONG_AGO;
        return false;
    }
    if ((instruction->address + pipeline->shift) % LINE_BYTES)
        return false;

    /* F3: a line that is not at hand comes 14 cycles late, and the line after it comes with it. */
    pipeline->missing_lines >>= 1;
    if (pipeline->missing_lines & 1) {
        wait_until(pipeline, slot, pipeline->cycle + FETCH_DELAY, CAUSE_FETCH);
        pipeline->missing_lines = 0;
    }
    return true;
}

/* F2: running on into line n asks for line n+2, which needs the port in that cycle or one of the next nine.
 */
static void request_line(Pipeline *pipeline, int64_t issue)
{
    pipeline->port_taken_until = issue;
    pipeline->request_until = issue + FETCH_WINDOW;
}

/* F2: loads, stores and hints take the port. If they take all ten cycles, the request fails. */
static void take_port(Pipeline *pipeline, int64_t issue)
{
    if (issue != pipeline->port_taken_until)
        return;
    pipeline->port_taken_until++;
    if (pipeline->port_taken_until == pipeline->request_until)
        pipeline->missing_lines |= 1 << 2;
}

/* M14: a transfer's request goes ahead of a load or store, and of fetch. */
static void wait_for_port(Pipeline *pipeline, const Instruction *instruction, const Outcome *outcome,
                          Slot *slot)
{
    if (slot->issue + 1 != outcome->port_free_at || !instruction_accesses_memory(instruction))
        return;
    take_port(pipeline, slot->issue);
    slot->blocked = (uint64_t)delay(pipeline, slot, outcome->port_free_at);
    slot->blocked_by = CAUSE_DMA_WAIT;
}

/* Channels */

static bool channel_is_busy(const Pipeline *pipeline, uint32_t channel, int64_t issue)
{
    for (size_t i = 0; i < CHANNEL_WINDOW; i++)
        if (pipeline->accesses[i].channel == channel && issue - pipeline->accesses[i].cycle <= CHANNEL_WINDOW)
            return true;
    return false;
}

static void wait_for_channel(Pipeline *pipeline, const Instruction *instruction, const Outcome *outcome,
                             Slot *slot)
{
    /* C1: an access within 5 cycles of another to the same channel is retried, at the cost of a miss. The
     * three event channels count as one. */
    uint32_t channel = instruction_channel(instruction);
    if (channel <= CHANNEL_WR_EVENT_ACK)
        channel = CHANNEL_RD_EVENT_STAT;
    if (channel_is_busy(pipeline, channel, slot->issue))
        wait_until(pipeline, slot, slot->issue + miss_at(instruction->address + pipeline->shift),
                   CAUSE_CHANNEL_RETRY);

    /* C3: a blocking channel may make it wait without bound. */
    if (outcome->blocked_until > slot->issue) {
        slot->blocked = (uint64_t)delay(pipeline, slot, outcome->blocked_until);
        slot->blocked_by = (uint8_t)outcome->blocked_by;
    }
    memmove(pipeline->accesses + 1, pipeline->accesses, (CHANNEL_WINDOW - 1) * sizeof(ChannelAccess));
    pipeline->accesses[0] = (ChannelAccess){slot->issue, channel};
}

/* C4: after a read of the decrementer, the tag status or the atomic status, nothing issues for 38 cycles. */
bool is_slow_channel_read(const Instruction *instruction)
{
    if (!instruction_is(instruction, OP_RDCH))
        return false;
    unsigned channel = instruction_channel(instruction);
    return channel == CHANNEL_RD_DEC || channel == CHANNEL_RD_TAG_STAT || channel == CHANNEL_RD_ATOMIC_STAT;
}

/* The rules in order */

/* The waits that IBM's tool did not know. */
static void wait_for_front_end(Pipeline *pipeline, const Instruction *instruction, const Outcome *outcome,
                               Slot *slot)
{
    wait_for_hint(pipeline, instruction, slot);
    bool is_new_line = wait_for_fetch(pipeline, instruction, slot);
    if (instruction->opcode->kind == KIND_CHANNEL)
        wait_for_channel(pipeline, instruction, outcome, slot);
    if (is_new_line)
        request_line(pipeline, slot->issue);
    wait_for_port(pipeline, instruction, outcome, slot);
}

/* What an instruction does to those after it, beside writing its result. H6: hbrp does nothing here. */
static void steer_front_end(Pipeline *pipeline, const Instruction *instruction, uint32_t id,
                            const Outcome *outcome, Slot *slot)
{
    switch (instruction->opcode->kind) {
    case KIND_LOAD:
    case KIND_STORE:
        take_port(pipeline, slot->issue);
        break;
    case KIND_HINT:
        take_port(pipeline, slot->issue);
        start_hint(pipeline, instruction, id, outcome->target, slot->issue);
        break;
    case KIND_CHANNEL:
        if (is_slow_channel_read(instruction))
            hold(pipeline, slot, CHANNEL_READ_HOLD, CAUSE_CHANNEL_READ);
        break;
    case KIND_SYNC: /* C2: sync and syncc flush, and the hint is gone. */
        flush(pipeline, slot, miss_at_next(pipeline, instruction) - 1);
        pipeline_clear_hints(pipeline);
        break;
    default:
        if (opcode_is_branch(instruction->opcode))
            resolve_branch(pipeline, instruction, outcome, slot);
    }
    age_hints(pipeline);
}

void pipeline_issue(Pipeline *restrict pipeline, const Instruction *restrict instruction, uint32_t id,
                    const Outcome *restrict outcome, Slot *restrict slot)
{
    bool may_pair = closes_pair(pipeline, instruction);
    *slot = (Slot){.issue = may_pair ? pipeline->cycle - 1 : pipeline->cycle,
                   .producer = NO_INDEX,
                   .hint = NO_INDEX,
                   .awaited = NO_REGISTER};

    wait_for_operands(pipeline, instruction, slot);
    if (may_pair && slot->awaited != NO_REGISTER)
        slot->pairing = PAIRING_SPLIT_SECOND;
    if (!pipeline->machine.classic)
        wait_for_front_end(pipeline, instruction, outcome, slot);
    wait_for_float_unit(pipeline, instruction, slot);

    take_cycle(pipeline, instruction, slot);
    write_result(pipeline, instruction, id, slot->issue);
    if (!pipeline->machine.classic)
        steer_front_end(pipeline, instruction, id, outcome, slot);
}
