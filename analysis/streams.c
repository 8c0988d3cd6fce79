/* Takes the value tracker's addresses apart into registers, steps and small indexes. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>

#include "tracked_run.h"

enum { MAX_MASK_DEPTH = 4, MAX_STEP = 4096, MAX_SELECTS = 8 };

/* A value as it is being taken apart. */
typedef struct {
    TrackedRun *tracked;
    Progression sum;
    unsigned arm;     /* the operand to follow at a select between different bases */
    unsigned choices; /* how many of those it met */
    unsigned selects; /* and how many of any kind */
} Decomposition;

/* The most that a masked or shifted value can be: in its preferred word, or in any of the four. */
static uint32_t most_of(TrackedRun *tracked, Affine value, bool in_any_word, unsigned depth)
{
    if (value.base == NO_BASE)
        return in_any_word ? UINT32_MAX : value.offset;
    const Instruction *made = tracker_base_instruction(&tracked->tracker, value);
    if (!made || value.offset || made->immediate.section != SECTION_CONSTANT || depth == MAX_MASK_DEPTH)
        return UINT32_MAX;
    uint32_t index = (uint32_t)(made - tracked->code.items), number = (uint32_t)made->immediate.value;
    Affine first = tracker_operand(&tracked->tracker, index, 0);
    switch (made->opcode->id) {
    case OP_ANDI:
        return number;
    case OP_ROTMI:
        return (-number & 63) < 32 ? UINT32_MAX >> (-number & 63) : 0;
    case OP_ROTQBYI:
        return number % 4 ? UINT32_MAX : most_of(tracked, first, true, depth + 1);
    case OP_AND: {
        uint32_t left = most_of(tracked, first, in_any_word, depth + 1);
        uint32_t right =
            most_of(tracked, tracker_operand(&tracked->tracker, index, 1), in_any_word, depth + 1);
        return MINIMUM(left, right);
    }
    default:
        return UINT32_MAX;
    }
}

/* Gives the operands of a selb whose mask is all zeros or all ones in each word. */
static bool is_word_select(TrackedRun *tracked, const Instruction *made, Affine arms[2])
{
    if (!made || !instruction_is(made, OP_SELB))
        return false;
    uint32_t index = (uint32_t)(made - tracked->code.items);
    for (unsigned k = 0; k < 2; k++)
        arms[k] = tracker_operand(&tracked->tracker, index, k);
    Affine mask = tracker_operand(&tracked->tracker, index, 2);
    const Instruction *maker = mask.offset ? NULL : tracker_base_instruction(&tracked->tracker, mask);
    return maker && instruction_makes_word_mask(maker);
}

static bool add_index(Progression *sum, uint64_t most)
{
    sum->most_index += (uint32_t)most;
    return most < LOCAL_STORE_SIZE && sum->most_index < LOCAL_STORE_SIZE;
}

/* The register must be invariant, or step by a constant, or by either of two as in `kept += is_visible`. */
static bool add_register(Decomposition *parts, uint32_t base, Definition made, uint32_t factor)
{
    ValueTracker *tracker = &parts->tracked->tracker;
    Induction induction;
    Affine next[2];
    if (tracker_induction(tracker, 0, (Affine){base, 0}, &induction))
        next[0] = next[1] = (Affine){base, induction.step};
    else if (!is_word_select(parts->tracked,
                             ssa_instruction(&tracker->ssa, ssa_at_end(&tracker->ssa, made.block, made.reg)),
                             next))
        return false;
    int32_t a = (int32_t)(factor * next[0].offset), b = (int32_t)(factor * next[1].offset);
    if (next[0].base != base || next[1].base != base || MINIMUM(a, b) < -MAX_STEP || MAXIMUM(a, b) > MAX_STEP)
        return false;
    parts->sum.factors[made.reg] += factor;
    parts->sum.least_step += MINIMUM(a, b);
    parts->sum.most_step += MAXIMUM(a, b);
    return true;
}

static bool add_value(Decomposition *parts, Affine value, uint32_t factor);

static bool add_result(Decomposition *parts, Affine result, uint32_t factor)
{
    Affine arms[2];
    if (!is_word_select(parts->tracked, tracker_base_instruction(&parts->tracked->tracker, result), arms))
        return add_index(&parts->sum, (uint64_t)factor * most_of(parts->tracked, result, false, 0));
    if (++parts->selects > MAX_SELECTS)
        return false;
    if (arms[0].base != arms[1].base)
        return !parts->choices++ && add_value(parts, arms[parts->arm], factor);
    uint32_t rise = factor * (arms[1].offset - arms[0].offset);
    bool falls = (int32_t)rise < 0;
    return add_index(&parts->sum, falls ? 0 - rise : rise) && add_value(parts, arms[falls], factor);
}

static bool add_value(Decomposition *parts, Affine value, uint32_t factor)
{
    const ValueTracker *tracker = &parts->tracked->tracker;
    parts->sum.offset += factor * value.offset;
    if (value.base == NO_BASE)
        return true;
    AffineBase base = tracker_base(tracker, value.base);
    switch (base.kind) {
    case BASE_SUM:
        return add_value(parts, (Affine){base.left, 0}, factor) &&
               add_value(parts, (Affine){base.right, 0}, factor);
    case BASE_SHIFT:
        return add_value(parts, (Affine){base.left, 0}, factor << base.right);
    case BASE_SYMBOL:
        if (parts->sum.symbol || factor != 1)
            return false;
        parts->sum.symbol = value.base;
        return true;
    default: {
        Definition made = ssa_definition(&tracker->ssa, base.left);
        return made.kind == DEFINED_BY_INSTRUCTION
                   ? !base.right && add_result(parts, (Affine){value.base, 0}, factor)
                   : add_register(parts, value.base, made, factor);
    }
    }
}

static bool add_access(LoopStreams *found, uint32_t index, Progression address)
{
    int32_t offset = (int32_t)address.offset;
    if (offset <= -LOCAL_STORE_SIZE || offset >= LOCAL_STORE_SIZE)
        return false;
    address.offset = 0;
    uint32_t s = 0;
    for (; s < found->streams.count; s++) {
        const Progression *other = &found->streams.items[s].address;
        if (other->symbol == address.symbol &&
            !memcmp(other->factors, address.factors, sizeof address.factors))
            break;
    }
    if (s == found->streams.count)
        VECTOR_PUSH(found->streams, (Stream){address, .lowest = offset, .highest = offset});
    Stream *stream = &found->streams.items[s];
    stream->lowest = MINIMUM(stream->lowest, offset);
    stream->highest = MAXIMUM(stream->highest, offset);
    stream->address.most_index = MAXIMUM(stream->address.most_index, address.most_index);
    VECTOR_PUSH(found->accesses, (StreamAccess){index, s, offset});
    return s < MAX_STREAMS;
}

/* A loop that goes on while two values differ, or while one is greater, ends when they are equal. */
static bool find_countdown(Decomposition *countdown)
{
    TrackedRun *tracked = countdown->tracked;
    ValueTracker *tracker = &tracked->tracker;
    uint32_t last = tracked->code.count - 1;
    const Instruction *branch = &tracked->code.items[last];
    Affine tested = tracker_operand(tracker, last, 0);
    const Instruction *test = tested.offset ? NULL : tracker_base_instruction(tracker, tested);
    if (!test)
        return instruction_is(branch, OP_BRNZ) && add_value(countdown, tested, 1);
    bool is_equality = instruction_is(test, OP_CEQ) || instruction_is(test, OP_CEQI);
    bool is_order = instruction_is(test, OP_CGT) || instruction_is(test, OP_CGTI) ||
                    instruction_is(test, OP_CLGT) || instruction_is(test, OP_CLGTI);
    if (!(is_equality || is_order) || !instruction_is(branch, is_equality ? OP_BRZ : OP_BRNZ) ||
        test->immediate.section != SECTION_CONSTANT)
        return false;
    uint32_t index = (uint32_t)(test - tracked->code.items);
    countdown->sum.offset = -(uint32_t)test->immediate.value;
    return add_value(countdown, tracker_operand(tracker, index, 0), 1) &&
           add_value(countdown, tracker_operand(tracker, index, 1), UINT32_MAX);
}

static bool add_accesses(LoopStreams *found, TrackedRun *tracked, uint32_t index, Provenance provenance)
{
    for (unsigned arm = 0, arms = 1; arm < arms; arm++) {
        Decomposition address = {tracked, .arm = arm};
        if (!add_value(&address, tracker_address(&tracked->tracker, tracked->start + index), 1) ||
            !add_access(found, index, address.sum))
            return false;
        arms = 1 + address.choices;
        Stream *stream = &found->streams.items[found->accesses.items[found->accesses.count - 1].stream];
        stream->has_store |= tracked->code.items[tracked->start + index].opcode->kind == KIND_STORE;
        stream->points_to |= provenance.points_to;
    }
    return true;
}

bool find_streams(LoopStreams *found, const Aliases *aliases, CodeRun run)
{
    *found = (LoopStreams){0};
    TrackedRun tracked;
    track_run(&tracked, aliases, run);
    bool is_known = true;
    for (uint32_t i = 0; is_known && i < run.count; i++)
        if (instruction_accesses_memory(&run.code[i]))
            is_known = add_accesses(found, &tracked, i,
                                    aliases->provenance[run.origins[i] - aliases->flow->function->first]);
    Decomposition countdown = {.tracked = &tracked};
    if (find_countdown(&countdown) && !countdown.selects && !countdown.sum.symbol &&
        !countdown.sum.most_index && countdown.sum.least_step == countdown.sum.most_step)
        found->countdown = countdown.sum;
    tracked_run_free(&tracked);
    return is_known;
}

void loop_streams_free(LoopStreams *found)
{
    free(found->streams.items);
    free(found->accesses.items);
}
