/* Each pair of streams gets one comparison. It shows that the gaps between their addresses, which lie in a
 * range, are nowhere less than a quadword, modulo the size of the local store:
 *
 *     (highest gap + 15) & 0x3ffff  >=  highest gap - lowest gap + 31
 *
 * Streams with the same step keep their distance, so only iterations that a schedule can overlap are
 * compared. That needs no trip count, and allows a loop to work in place. Other streams are compared over the
 * whole loop. */
#include "optimize/memory/overlap_test.h"

#include <stdlib.h>

#include "streams.h"

enum { NEAR_ITERATIONS = 16, MAX_PAIRS = 8, MAX_LAST_ITERATION = 0xffff };

/* The test's registers. */
enum { FAILED, ADDRESS_MASK, LAST_ITERATION, GAP, WIDTH, TEMPORARY, REGISTERS_NEEDED };

/* Of the second stream's offset less the first's. */
typedef struct {
    int32_t lowest, highest;
} GapRange;

typedef struct {
    enum { NOT_TESTED, TESTED_NEAR, TESTED_WHOLLY } extent;
    GapRange gaps;
} TestedPair;

typedef struct {
    const Ops *body;
    LoopStreams loop;
    uint8_t registers[REGISTERS_NEEDED];
    bool has_failed, has_last_iteration; /* those registers are set */
    TestedPair pairs[MAX_STREAMS][MAX_STREAMS];
    OverlapTest test;
} TestBuilder;

/* Arithmetic */

static void put(TestBuilder *builder, OpcodeId id, uint8_t to, uint8_t a, uint8_t b)
{
    VECTOR_PUSH(builder->test.ops, op_on_registers(id, to, a, b, NO_REGISTER));
}

static void put_number(TestBuilder *builder, OpcodeId id, uint8_t to, uint8_t a, int32_t number)
{
    VECTOR_PUSH(builder->test.ops, op_with_number(id, to, a, number));
}

static void put_constant(TestBuilder *builder, uint8_t to, int32_t number)
{
    if (number >= INT16_MIN && number < LOCAL_STORE_SIZE) {
        put_number(builder, number < 0 ? OP_IL : OP_ILA, to, NO_REGISTER, number);
        return;
    }
    put_number(builder, OP_ILHU, to, NO_REGISTER, (int32_t)((uint32_t)number >> 16));
    put_number(builder, OP_IOHL, to, to, number & 0xffff);
}

/* Adds a multiple of `reg` to `sum`, by shifts. Returns the register that holds the result: `to`, or `reg`
 * itself if that is all. A sum of NO_REGISTER is 0. */
static uint8_t put_multiple(TestBuilder *builder, uint8_t to, uint8_t sum, uint8_t reg, int32_t factor)
{
    for (uint32_t bits = factor < 0 ? -(uint32_t)factor : (uint32_t)factor; bits; bits &= bits - 1) {
        uint8_t part = reg;
        if (!(bits & 1)) {
            part = sum == NO_REGISTER ? to : builder->registers[TEMPORARY];
            put_number(builder, OP_SHLI, part, reg, __builtin_ctz(bits));
        }
        if (sum != NO_REGISTER)
            put(builder, factor < 0 ? OP_SF : OP_A, to, part, sum);
        else if (factor < 0)
            put_number(builder, OP_SFI, to, part, 0);
        sum = sum == NO_REGISTER && factor > 0 ? part : to;
    }
    return sum;
}

/* Calculates the registers' part of a value and its offset. Returns the register that holds it. */
static uint8_t put_sum(TestBuilder *builder, uint8_t to, const Progression *value)
{
    uint8_t sum = NO_REGISTER;
    for (int pass = 0; pass < 2; pass++)
        for (uint8_t r = 0; r != REGISTER_COUNT; r++)
            if (((int32_t)value->factors[r] < 0) == pass)
                sum = put_multiple(builder, to, sum, r, (int32_t)value->factors[r]);
    int32_t offset = (int32_t)value->offset;
    const OperandField *field = &operand_fields[OPERAND_S10];
    if (sum == NO_REGISTER) {
        put_constant(builder, to, offset);
    } else if (!offset) {
        return sum;
    } else if (offset >= field->low && offset <= field->high) {
        put_number(builder, OP_AI, to, sum, offset);
    } else {
        put_constant(builder, builder->registers[TEMPORARY], offset);
        put(builder, OP_A, to, sum, builder->registers[TEMPORARY]);
    }
    return to;
}

/* The comparisons */

/* Where the next reason to fail must be calculated. */
static uint8_t next_reason(const TestBuilder *builder)
{
    return builder->registers[builder->has_failed ? GAP : FAILED];
}

static void add_reason(TestBuilder *builder)
{
    const uint8_t *r = builder->registers;
    if (builder->has_failed)
        put(builder, OP_OR, r[FAILED], r[FAILED], r[GAP]);
    builder->has_failed = true;
}

/* Modulo 2^16, of an odd number. */
static int32_t inverse_of(uint32_t number)
{
    uint32_t inverse = 1;
    while ((inverse * number & 0xffff) != 1)
        inverse *= 2 - inverse * number;
    return (int32_t)(inverse & 0xffff);
}

/* Divides the countdown by its step. The test fails unless that is exact and the result is small. */
static void put_last_iteration(TestBuilder *builder)
{
    const uint8_t *r = builder->registers;
    Progression left = builder->loop.countdown;
    uint32_t sign = left.most_step < 0 ? 1 : UINT32_MAX, step = (uint32_t)abs(left.most_step);
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        left.factors[i] *= sign;
    left.offset *= sign;
    uint8_t whole = put_sum(builder, r[WIDTH], &left), last = r[LAST_ITERATION];
    int zeros = __builtin_ctz(step);
    if (zeros)
        put_number(builder, OP_ROTMI, last, whole, -zeros);
    uint8_t quotient = zeros ? last : whole;
    if (step >> zeros > 1) {
        put_constant(builder, r[TEMPORARY], inverse_of(step >> zeros));
        put(builder, OP_MPYU, last, quotient, r[TEMPORARY]);
        quotient = last;
    }
    put_constant(builder, r[TEMPORARY], MAX_LAST_ITERATION);
    put(builder, OP_AND, last, quotient, r[TEMPORARY]);
    put_multiple(builder, next_reason(builder), whole, last, -(int32_t)step);
    add_reason(builder);
    builder->has_last_iteration = true;
}

static bool keep_their_distance(const Progression *a, const Progression *b)
{
    return a->least_step == b->most_step && a->most_step == b->least_step;
}

static void put_comparison(TestBuilder *builder, const Progression *first, const Progression *second,
                           GapRange range)
{
    const uint8_t *r = builder->registers;
    Progression gap = {.offset = (uint32_t)range.highest + second->most_index + QUADWORD_BYTES - 1};
    Progression width = {.offset = (uint32_t)(range.highest - range.lowest) + first->most_index +
                                   second->most_index + 2 * QUADWORD_BYTES - 1};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        gap.factors[i] = second->factors[i] - first->factors[i];
    if (!keep_their_distance(first, second)) {
        if (!builder->has_last_iteration)
            put_last_iteration(builder);
        int32_t rise = MAXIMUM(second->most_step, 0) + MAXIMUM(-first->least_step, 0);
        int32_t fall = MAXIMUM(first->most_step, 0) + MAXIMUM(-second->least_step, 0);
        gap.factors[r[LAST_ITERATION]] = (uint32_t)rise;
        width.factors[r[LAST_ITERATION]] = (uint32_t)(rise + fall);
    }
    put(builder, OP_AND, r[GAP], put_sum(builder, r[GAP], &gap), r[ADDRESS_MASK]);
    put(builder, OP_CLGT, next_reason(builder), put_sum(builder, r[WIDTH], &width), r[GAP]);
    add_reason(builder);
}

/* Pairs of streams */

/* For streams that keep their distance, when `later` runs some iterations after `earlier`. The stream with
 * the lower number is the first. */
static int32_t gap_between(const LoopStreams *loop, StreamAccess earlier, StreamAccess later,
                           int32_t distance)
{
    int32_t gap =
        later.offset + distance * loop->streams.items[later.stream].address.most_step - earlier.offset;
    return earlier.stream < later.stream ? gap : -gap;
}

/* From each store to the accesses that follow it closely. Those are what a schedule wants to move. */
static GapRange near_gaps(const TestBuilder *builder, uint32_t first, uint32_t second)
{
    const LoopStreams *loop = &builder->loop;
    const StreamAccess *all = loop->accesses.items, *end = all + loop->accesses.count;
    GapRange range = {INT32_MAX, INT32_MIN};
    for (const StreamAccess *a = all; a < end; a++) {
        if (builder->body->items[a->instruction].code.opcode->kind != KIND_STORE)
            continue;
        for (const StreamAccess *b = all; b < end; b++) {
            if (MINIMUM(a->stream, b->stream) != first || MAXIMUM(a->stream, b->stream) != second)
                continue;
            int32_t nearest = gap_between(loop, *a, *b, b->instruction <= a->instruction);
            int32_t furthest = gap_between(loop, *a, *b, NEAR_ITERATIONS);
            range.lowest = MINIMUM(range.lowest, MINIMUM(nearest, furthest));
            range.highest = MAXIMUM(range.highest, MAXIMUM(nearest, furthest));
        }
    }
    return range;
}

/* Two pointers into one object too often overlap. A symbol is left out since its address, as a number, is
 * wrong in position-independent code. */
static bool is_worth_comparing(const LoopStreams *loop, const Stream *a, const Stream *b)
{
    return (a->has_store || b->has_store) && !(a->points_to && a->points_to == b->points_to) &&
           !a->address.symbol && !b->address.symbol &&
           (keep_their_distance(&a->address, &b->address) || loop->countdown.most_step);
}

/* Returns how many pairs there are. */
static uint32_t compare_streams(TestBuilder *builder)
{
    const LoopStreams *loop = &builder->loop;
    uint32_t pairs = 0;
    for (uint32_t first = 0; first < loop->streams.count; first++) {
        for (uint32_t second = first + 1; second < loop->streams.count; second++) {
            const Stream *a = &loop->streams.items[first], *b = &loop->streams.items[second];
            if (!is_worth_comparing(loop, a, b) || ++pairs > MAX_PAIRS)
                continue;
            bool is_near = keep_their_distance(&a->address, &b->address);
            GapRange range = is_near ? near_gaps(builder, first, second)
                                     : (GapRange){b->lowest - a->highest, b->highest - a->lowest};
            put_comparison(builder, &a->address, &b->address, range);
            builder->pairs[first][second] = (TestedPair){is_near ? TESTED_NEAR : TESTED_WHOLLY, range};
        }
    }
    return pairs;
}

static uint8_t tested_distance(const TestBuilder *builder, StreamAccess earlier, StreamAccess later)
{
    TestedPair pair =
        builder->pairs[MINIMUM(earlier.stream, later.stream)][MAXIMUM(earlier.stream, later.stream)];
    if (pair.extent != TESTED_NEAR)
        return pair.extent == TESTED_WHOLLY ? MAX_DISTANCE : 0;
    uint8_t distance = later.instruction <= earlier.instruction;
    for (; distance != MAX_DISTANCE; distance++) {
        int32_t gap = gap_between(&builder->loop, earlier, later, distance);
        if (gap < pair.gaps.lowest || gap > pair.gaps.highest)
            break;
    }
    return distance;
}

static uint8_t *tested_distances(const TestBuilder *builder)
{
    size_t count = builder->body->count;
    uint8_t *distances = memset(alloc_zeroed(count, count), MAX_DISTANCE, count * count);
    if (!builder->loop.accesses.count)
        return distances;
    const StreamAccess *all = builder->loop.accesses.items, *end = all + builder->loop.accesses.count;
    for (const StreamAccess *a = all; a < end; a++) {
        for (const StreamAccess *b = all; b < end; b++) {
            uint8_t *least = &distances[a->instruction * count + b->instruction];
            *least = MINIMUM(*least, tested_distance(builder, *a, *b));
        }
    }
    return distances;
}

static bool choose_registers(TestBuilder *builder, Registers live)
{
    Registers dead = registers_without(LENDABLE_REGISTERS, live);
    size_t count = 0;
    while (count < REGISTERS_NEEDED && !registers_are_none(dead))
        builder->registers[count++] = (uint8_t)registers_take_first(&dead);
    return count == REGISTERS_NEEDED;
}

OverlapTest overlap_test_for(const Plan *plan, uint32_t region)
{
    Ops body = plan_written_ops(plan, region);
    Arena arena = {0};
    TestBuilder builder = {.body = &body};
    uint32_t pairs = 0;
    if (find_streams(&builder.loop, &plan->aliases, code_run_of(&arena, body.items, body.count, true)) &&
        choose_registers(&builder, plan->live[region].in)) {
        put_constant(&builder, builder.registers[ADDRESS_MASK], LOCAL_STORE_SIZE - 1);
        pairs = compare_streams(&builder);
        builder.test.distances = tested_distances(&builder);
        put(&builder, OP_BRNZ, NO_REGISTER, builder.registers[FAILED], NO_REGISTER);
    }
    if (!pairs || pairs > MAX_PAIRS)
        overlap_test_free(&builder.test);
    loop_streams_free(&builder.loop);
    arena_free(&arena);
    free(body.items);
    return builder.test;
}

static bool ends_with(const Ops *ops, const Ops *ending)
{
    bool matches = ops->count >= ending->count;
    for (uint32_t i = 0; matches && i < ending->count; i++) {
        const Instruction *a = &ops->items[ops->count - ending->count + i].code, *b = &ending->items[i].code;
        matches = a->opcode == b->opcode &&
                  (opcode_is_branch(a->opcode) || immediate_equal(a->immediate, b->immediate));
    }
    return matches;
}

/* A likeness is enough here. The checker works out for itself what the code before the loop shows. */
OverlapTest overlap_test_before(const Plan *plan, uint32_t region)
{
    if (!region || plan->regions[region].target != region ||
        !instruction_is(plan->regions[region - 1].last, OP_BRNZ))
        return (OverlapTest){0};
    OverlapTest test = overlap_test_for(plan, region);
    Ops before = plan_written_ops(plan, region - 1);
    if (!ends_with(&before, &test.ops))
        overlap_test_free(&test);
    free(before.items);
    return test;
}

void overlap_test_free(OverlapTest *test)
{
    free(test->ops.items);
    free(test->distances);
    *test = (OverlapTest){0};
}
