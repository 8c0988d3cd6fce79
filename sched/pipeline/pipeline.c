/* The timing rules. Each is named as in docs/model.md, which gives its evidence. */
#include "pipeline.h"

#include <string.h>

enum { LONG_AGO = -1000, SHORT_MISS = 18, EVENT_CHANNELS = 3 };

void pipeline_init(Pipeline *pipeline, Machine machine, int32_t section, int32_t cycle)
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
    pipeline->writer[NO_REGISTER] = NO_INDEX;
}

void pipeline_enter_section(Pipeline *pipeline, int32_t section)
{
    pipeline->pair_open &= section == pipeline->section;
    pipeline->section = section;
}

unsigned machine_issue_cycles(Machine machine, const Opcode *opcode)
{
    return opcode->unit == UNIT_FPD && machine.march == MARCH_CELL ? DOUBLE_BLOCK : 1; /* D1, D2 */
}

static unsigned miss_at(uint32_t address)
{
    return SHORT_MISS + (address % LINE_BYTES >= LINE_BYTES / 2);
}

/* Hints */

static Hint hint_of(const Instruction *instruction, uint32_t id)
{
    return (Hint){id, instruction->hinted_branch, instruction->immediate,
                  instruction->reads[0] != NO_REGISTER, 0};
}

void pipeline_assume_hint(Pipeline *pipeline, const Instruction *hint, uint32_t id)
{
    pipeline->active = hint_of(hint, id);
}

uint32_t pipeline_serving_hint(const Pipeline *pipeline, const Instruction *instruction)
{
    return pipeline->active.branch == instruction->address ? pipeline->active.id : NO_INDEX; /* H1 */
}

static void start_hint(Pipeline *pipeline, const Instruction *instruction, uint32_t id, int32_t issue)
{
    Hint *hint = &pipeline->pending[pipeline->pending_count++];
    *hint = hint_of(instruction, id);
    hint->serves_from = pipeline->issued + HINT_LEAD; /* H3 */

    uint32_t distance = (hint->branch - instruction->address) / 4;
    bool stalls = distance >= HINT_LEAD && distance <= HINT_STALL_REACH; /* H4 */
    pipeline->stall_until = stalls ? issue + HINT_STALL_CYCLES : LONG_AGO;
    pipeline->stall_address = hint->branch - 4 * HINT_STALL_WORDS;
    pipeline->stall_hint = id;
}

static void age_hints(Pipeline *pipeline)
{
    pipeline->issued++;
    if (pipeline->pending_count && pipeline->pending[0].serves_from == pipeline->issued) { /* H3 */
        pipeline->active = pipeline->pending[0];
        memmove(pipeline->pending, pipeline->pending + 1, --pipeline->pending_count * sizeof(Hint));
    }
}

static void clear_hints(Pipeline *pipeline)
{
    pipeline->active.id = NO_INDEX; /* H2 */
    pipeline->pending_count = 0;
    pipeline->stall_until = LONG_AGO; /* H4 */
}

static void flush(Pipeline *pipeline, Slot *slot, unsigned lost)
{
    slot->cycles[CAUSE_BRANCH_MISS] = (uint8_t)lost;
    pipeline->cycle += (int32_t)lost;
    pipeline->redirected = true;
    if (pipeline->pending_count) /* H3 */
        pipeline->active = pipeline->pending[pipeline->pending_count - 1];
    pipeline->pending_count = 0;
    pipeline->stall_until = LONG_AGO; /* H4 */
}

/* Branches */

unsigned pipeline_miss(const Pipeline *pipeline, const Instruction *branch, Outcome outcome)
{
    bool hinted = pipeline_serving_hint(pipeline, branch) != NO_INDEX;
    if (!outcome.taken)
        return hinted ? miss_at(branch->address + 4 + pipeline->shift) - 1 : 0; /* B1, B3 */

    bool indirect = opcode_is_indirect(branch->opcode);
    bool known = !indirect || outcome.target_known;
    Immediate target =
        indirect ? (Immediate){(int32_t)outcome.target, pipeline->section, NO_INDEX} : branch->immediate;
    if (hinted &&
        (pipeline->active.in_register || !known || immediate_equal(pipeline->active.target, target)))
        return 0; /* B2, H5 */
    if (!known || target.section == SECTION_EXTERNAL)
        return SHORT_MISS - 1;
    return miss_at((uint32_t)target.value + (target.section == pipeline->section ? pipeline->shift : 0)) -
           1; /* B3 */
}

bool pipeline_likely_taken(const Pipeline *pipeline, const Instruction *branch)
{
    return !opcode_is_conditional(branch->opcode) || pipeline_serving_hint(pipeline, branch) != NO_INDEX ||
           (branch->immediate.section == pipeline->section &&
            branch->immediate.value <= (int32_t)branch->address);
}

static void resolve_branch(Pipeline *pipeline, const Instruction *branch, Outcome outcome, Slot *slot)
{
    slot->taken = outcome.taken;
    slot->miss_if_not_taken = (uint8_t)pipeline_miss(pipeline, branch, NOT_TAKEN);
    outcome.taken = true;
    slot->miss_if_taken = (uint8_t)pipeline_miss(pipeline, branch, outcome);
    slot->hint = pipeline_serving_hint(pipeline, branch);

    unsigned lost = slot->taken ? slot->miss_if_taken : slot->miss_if_not_taken;
    if (lost)
        flush(pipeline, slot, lost);
    if (slot->taken)
        pipeline->redirected = true;
    if (slot->taken && instruction_is_call(branch, pipeline->section))
        clear_hints(pipeline);
}

/* Fetch */

/* Says whether execution runs on into a new line here. */
static bool enter_line(Pipeline *pipeline, const Instruction *instruction)
{
    if (pipeline->redirected || instruction->address != pipeline->next_address) { /* F1 */
        pipeline->redirected = false;
        pipeline->missing_lines = 0;
        pipeline->request_until = LONG_AGO;
        return false;
    }
    if ((instruction->address + pipeline->shift) % LINE_BYTES)
        return false;
    pipeline->missing_lines >>= 1;
    return true;
}

static void take_port(Pipeline *pipeline, OpcodeKind kind)
{
    bool takes_it = kind == KIND_LOAD || kind == KIND_STORE || kind == KIND_HINT; /* H6 */
    if (takes_it && ++pipeline->port_taken_until == pipeline->request_until)
        pipeline->missing_lines |= 1 << 2; /* F2 */
}

/* Channels */

static uint32_t channel_group(const Instruction *instruction)
{
    unsigned channel = instruction_channel(instruction);
    return channel < EVENT_CHANNELS ? 0 : channel;
}

static bool channel_is_busy(const Pipeline *pipeline, uint32_t channel, int32_t issue)
{
    for (size_t i = 0; i < CHANNEL_WINDOW; i++)
        if (pipeline->accesses[i].channel == channel && issue - pipeline->accesses[i].cycle <= CHANNEL_WINDOW)
            return true;
    return false;
}

/* Issue */

/* Charges the cycles up to `until` that are not charged yet. The cycle of an open pair is its first's. */
static void wait_until(const Pipeline *pipeline, Slot *slot, int32_t until, Cause cause)
{
    if (until <= slot->issue)
        return;
    slot->cycles[cause] = (uint8_t)(until - MAXIMUM(slot->issue, pipeline->cycle));
    slot->issue = until;
}

/* Whether an instruction waits is hard for the host to predict, so this has no branch. */
static void wait_for_operands(const Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    uint32_t awaited = NO_REGISTER;
    int32_t issue = slot->issue;
#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(instruction->reads); i++) { /* I1 */
        int32_t ready = pipeline->ready[instruction->reads[i]];
        awaited ^= (awaited ^ instruction->reads[i]) & -(uint32_t)(ready > issue);
        issue = MAXIMUM(issue, ready);
    }
    slot->issue = issue;
    slot->awaited = (uint8_t)awaited;
    slot->producer = pipeline->writer[awaited];
    slot->cycles[CAUSE_DEPENDENCY] = (uint8_t)MAXIMUM(issue - pipeline->cycle, 0);
}

/* The waits and effects that IBM's tool did not know, up to the cycle of issue. */
static void wait_for_front_end(Pipeline *pipeline, const Instruction *instruction, Slot *slot)
{
    if (instruction->address == pipeline->stall_address && pipeline->stall_until > slot->issue) { /* H4 */
        slot->hint = pipeline->stall_hint;
        wait_until(pipeline, slot, pipeline->stall_until, CAUSE_HINT_WAIT);
    }
    bool new_line = enter_line(pipeline, instruction);
    if (new_line && (pipeline->missing_lines & 1)) { /* F3 */
        wait_until(pipeline, slot, pipeline->cycle + FETCH_DELAY, CAUSE_FETCH);
        pipeline->missing_lines = 0;
    }
    if (instruction->opcode->kind == KIND_CHANNEL) {
        uint32_t channel = channel_group(instruction);
        if (channel_is_busy(pipeline, channel, slot->issue)) /* C1 */
            wait_until(pipeline, slot, slot->issue + (int32_t)miss_at(instruction->address + pipeline->shift),
                       CAUSE_CHANNEL_RETRY);
        memmove(pipeline->accesses + 1, pipeline->accesses,
                (CHANNEL_WINDOW - 1) * sizeof pipeline->accesses[0]);
        pipeline->accesses[0].channel = channel;
        pipeline->accesses[0].cycle = slot->issue;
    }
    if (new_line) { /* F2 */
        pipeline->port_taken_until = slot->issue;
        pipeline->request_until = slot->issue + FETCH_WINDOW;
    }
}

static void steer_front_end(Pipeline *pipeline, const Instruction *instruction, uint32_t id, Outcome outcome,
                            Slot *slot)
{
    OpcodeKind kind = instruction->opcode->kind;
    if (slot->issue == pipeline->port_taken_until)
        take_port(pipeline, kind);
    if (kind == KIND_HINT) {
        start_hint(pipeline, instruction, id, slot->issue);
    } else if (kind == KIND_SYNC) { /* C2 */
        flush(pipeline, slot, miss_at(instruction->address + 4 + pipeline->shift) - 1);
        clear_hints(pipeline);
    } else if (opcode_is_branch(instruction->opcode)) {
        resolve_branch(pipeline, instruction, outcome, slot);
    }
    age_hints(pipeline);
}

/* Conditions that follow the instructions' mix are joined with & and *, which need no branch. */
void pipeline_issue(Pipeline *restrict pipeline, const Instruction *restrict instruction, uint32_t id,
                    Outcome outcome, Slot *restrict slot)
{
    const Opcode *opcode = instruction->opcode;
    unsigned pipe = opcode_pipe(opcode);
    bool may_pair = pipeline->pair_open & pipe & (instruction->address == pipeline->next_address); /* I2 */
    *slot = (Slot){.issue = pipeline->cycle - may_pair, .hint = NO_INDEX};

    wait_for_operands(pipeline, instruction, slot);
    bool is_split = may_pair & (slot->awaited != NO_REGISTER); /* I3 */
    if (!pipeline->machine.classic)
        wait_for_front_end(pipeline, instruction, slot);
    if (slot->issue == pipeline->fp6_barred && opcode->unit == UNIT_FP6) /* I5 */
        wait_until(pipeline, slot, slot->issue + 1, CAUSE_FP_CONFLICT);

    static const uint8_t by_nops[] = {CAUSE_DUAL, CAUSE_SINGLE, CAUSE_NOP};
    bool is_nop = opcode_is_nop(opcode), is_second = slot->issue < pipeline->cycle;
    slot->pairing = (uint8_t)(is_second * PAIRING_SECOND + is_split * PAIRING_SPLIT_SECOND);
    slot->shared_cause = by_nops[is_nop + pipeline->pair_is_nop];
    slot->cycles[is_nop ? CAUSE_NOP : CAUSE_SINGLE] = !is_second;

    unsigned issue_cycles = machine_issue_cycles(pipeline->machine, opcode);
    slot->cycles[CAUSE_DOUBLE] = (uint8_t)(issue_cycles - 1);
    pipeline->cycle = slot->issue + (int32_t)issue_cycles;
    pipeline->pair_open = !(pipe | (instruction->address + pipeline->shift) % 8 | (issue_cycles - 1));
    pipeline->pair_is_nop = is_nop;
    pipeline->next_address = instruction->address + 4;
    if (opcode->unit == UNIT_FP7)
        pipeline->fp6_barred = slot->issue + 1;
    pipeline->ready[instruction->writes] = slot->issue + opcode->latency[pipeline->machine.march]; /* I4 */
    pipeline->writer[instruction->writes] = id;
    pipeline->ready[NO_REGISTER] = 0;
    pipeline->writer[NO_REGISTER] = NO_INDEX;
    if (!pipeline->machine.classic)
        steer_front_end(pipeline, instruction, id, outcome, slot);
}

/* Comparing states */

/* How far a cycle lies ahead of the state's own; all that lie more than `memory` behind are alike. */
static int32_t ahead(const Pipeline *pipeline, int32_t cycle, int32_t memory)
{
    int32_t distance = cycle - pipeline->cycle;
    return distance < -memory ? -memory - 1 : distance;
}

/* The part of a state that bears on what comes, registers aside, without its absolute cycles. */
typedef struct {
    int32_t pairing, fp6_barred, stall_until, request_left, port_taken_until;
    uint32_t next_address, missing_lines, stall_address, active;
    int32_t access_cycles[CHANNEL_WINDOW];
    uint32_t access_channels[CHANNEL_WINDOW], pending[HINT_LEAD], pending_wait[HINT_LEAD];
} Outlook;

static Outlook outlook_of(const Pipeline *pipeline)
{
    Outlook outlook = {
        .pairing = pipeline->pair_open * (1 + pipeline->pair_is_nop),
        .fp6_barred = ahead(pipeline, pipeline->fp6_barred, 0),
        .stall_until = ahead(pipeline, pipeline->stall_until, 0),
        .active = pipeline->active.id,
    };
    if (outlook.stall_until >= 0)
        outlook.stall_address = pipeline->stall_address;
    if (!pipeline->redirected) {
        outlook.next_address = pipeline->next_address;
        outlook.missing_lines = pipeline->missing_lines;
        outlook.request_left = ahead(pipeline, pipeline->request_until, 0);
        outlook.port_taken_until = ahead(pipeline, pipeline->port_taken_until, 1);
    }
    for (size_t i = 0; i < CHANNEL_WINDOW; i++) {
        outlook.access_cycles[i] = ahead(pipeline, pipeline->accesses[i].cycle, CHANNEL_WINDOW + 1);
        if (outlook.access_cycles[i] >= -CHANNEL_WINDOW - 1)
            outlook.access_channels[i] = pipeline->accesses[i].channel;
    }
    for (size_t i = 0; i < pipeline->pending_count; i++) {
        outlook.pending[i] = pipeline->pending[i].id;
        outlook.pending_wait[i] = pipeline->pending[i].serves_from - pipeline->issued;
    }
    return outlook;
}

bool pipeline_equivalent(const Pipeline *a, const Pipeline *b)
{
    int32_t differences = 0;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        differences |= ahead(a, a->ready[i], 0) ^ ahead(b, b->ready[i], 0);
    if (differences)
        return false;
    Outlook first = outlook_of(a), second = outlook_of(b);
    return memcmp(&first, &second, sizeof first) == 0;
}
