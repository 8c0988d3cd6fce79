/* The body is run once. Each address must be an anchor, which is a sum of registers that step by constants,
 * plus an offset and a bounded index; or a select of two such. Then the code before the loop is run from the
 * same registers. What its branch tests is 0, and so is all that was or-ed into it. Two kinds of such values
 * tell something:
 *
 *  - C + N * step, where the loop ends once C is 0 and N has 16 bits: no iteration comes after the Nth;
 *  - clgt Y, X & 0x3ffff: none of X, X - 1 ... X - Y + 1 is a multiple of the size of the local store.
 *
 * If X is the gap between two anchors plus a number, the second kind says at which offsets they do not meet.
 * A load for an iteration that never runs may overlap after all, but nothing uses its value. */
#include "optimize/check/proofs.h"

#include <stdlib.h>

#include "optimize/check/linear.h"

enum { MAX_ZEROS = 32, MAX_ANCHORS = 32, MAX_TEST = 256, SLACK = QUADWORD_BYTES - 1 };
/* They keep Y from overflowing. */
enum { MAX_COUNT = 0xffff, MAX_FACTOR = 1 << 14, MAX_WIDTH = 1 << 24 };

/* How far a value moves in an iteration. */
typedef struct {
    int64_t least, most;
} StepRange;

typedef struct {
    LinearSum sum;           /* its constant is the offset of one access */
    int32_t lowest, highest; /* the offsets of all in the first iteration, relative to that */
    uint32_t most_index;
    StepRange step;
} Anchor;

typedef struct {
    uint32_t anchor; /* NO_INDEX if there is none */
    uint32_t offset;
    bool is_exact; /* but for its anchor's index */
} AnchoredAddress;

/* An address that a select chooses is either of two. */
typedef struct {
    AnchoredAddress choices[2];
    size_t count; /* 0 until it is looked up */
} AddressChoices;

/* The second's offset less the first's may be `count` values from `lowest` on, modulo the local store. */
typedef struct {
    uint32_t first, second, lowest, count;
} SafeGaps;

struct OverlapProof {
    TermTable *table;
    const SymbolicState *start;
    SymbolicState next; /* after one iteration */
    VECTOR(Anchor) anchors;
    IndexVector zeros;
    uint32_t last_iteration; /* the term N, or NOTHING */
    VECTOR(SafeGaps) gaps;
    VECTOR(AddressChoices) addresses; /* by term */
};

/* The loop */

/* Whether the sum is of symbols and of registers that step by constants. */
static bool find_step(const OverlapProof *proof, const LinearSum *sum, StepRange *step)
{
    *step = (StepRange){0};
    for (const Summand *part = sum->summands; part < sum->summands + sum->count; part++) {
        if (proof->table->terms.items[part->term].key.operation == PLACE)
            continue;
        size_t r = 0;
        while (r < REGISTER_COUNT && proof->start->registers[r] != part->term)
            r++;
        LinearSum next = linear_of(proof->table, proof->next.registers[r]);
        if (r == REGISTER_COUNT || linear_take(&next, part->term) != 1 || next.is_lost || next.count)
            return false;
        int64_t a = (int64_t)(int32_t)part->factor * (int32_t)next.constant;
        int64_t b = a + (int64_t)(int32_t)part->factor * next.spread;
        if (llabs(a) > MAX_FACTOR || llabs(b) > MAX_FACTOR)
            return false;
        *step = (StepRange){step->least + MINIMUM(a, b), step->most + MAXIMUM(a, b)};
    }
    return !sum->is_lost && !sum->spread;
}

/* Removes the small summands, and returns the most that they add up to. */
static uint32_t take_indexes(const TermTable *table, LinearSum *sum)
{
    uint32_t total = sum->spread;
    sum->spread = 0;
    for (uint32_t i = sum->count; i--;) {
        uint64_t most = (uint64_t)sum->summands[i].factor * term_most(table, sum->summands[i].term);
        if (most < LOCAL_STORE_SIZE) {
            total += (uint32_t)most;
            linear_take(sum, sum->summands[i].term);
        }
    }
    return total;
}

static uint32_t find_anchor(const OverlapProof *proof, const LinearSum *sum)
{
    for (uint32_t i = 0; i < proof->anchors.count; i++) {
        LinearSum difference = linear_add(*sum, &proof->anchors.items[i].sum, UINT32_MAX);
        if (linear_is_constant(&difference))
            return i;
    }
    return NO_INDEX;
}

/* The number nearest to 0 that means the same in an address. */
static int32_t wrapped(uint32_t offset)
{
    return (int32_t)((offset + LOCAL_STORE_SIZE / 2) % LOCAL_STORE_SIZE) - LOCAL_STORE_SIZE / 2;
}

static bool add_to_anchor(OverlapProof *proof, LinearSum sum)
{
    uint32_t most_index = take_indexes(proof->table, &sum);
    StepRange step;
    if (!find_step(proof, &sum, &step) || proof->anchors.count == MAX_ANCHORS)
        return false;
    if (find_anchor(proof, &sum) == NO_INDEX)
        VECTOR_PUSH(proof->anchors, (Anchor){sum, .step = step});
    Anchor *anchor = &proof->anchors.items[find_anchor(proof, &sum)];
    int32_t offset = wrapped(sum.constant - anchor->sum.constant);
    anchor->lowest = MINIMUM(anchor->lowest, offset);
    anchor->highest = MAXIMUM(anchor->highest, offset);
    anchor->most_index = MAXIMUM(anchor->most_index, most_index);
    return true;
}

/* Every access must have an anchor. Otherwise it could pass for another's in a later iteration. */
static bool find_anchors(OverlapProof *proof)
{
    for (uint32_t term = 1; term < proof->table->terms.count; term++) {
        if (proof->table->terms.items[term].key.operation != ADDRESS)
            continue;
        LinearSum choices[2];
        for (size_t k = linear_choices(proof->table, linear_of(proof->table, term), choices); k--;)
            if (!add_to_anchor(proof, choices[k]))
                return false;
    }
    return true;
}

/* A value of the first iteration that, if it is 0, ends the loop. */
static LinearSum countdown_of(const OverlapProof *proof, const Instruction *branch)
{
    const TermTable *table = proof->table;
    uint32_t tested = proof->next.registers[branch->reads[0]];
    bool is_equality = term_is(table, tested, OP_CEQ) || term_is(table, tested, OP_CEQI);
    bool is_order = term_is(table, tested, OP_CGT) || term_is(table, tested, OP_CGTI) ||
                    term_is(table, tested, OP_CLGT) || term_is(table, tested, OP_CLGTI);
    if (!instruction_is(branch, is_equality ? OP_BRZ : OP_BRNZ))
        return (LinearSum){.is_lost = true};
    if (!is_equality && !is_order)
        return linear_of(table, tested);
    const Term *test = &table->terms.items[tested];
    LinearSum right = linear_of(table, test->key.arguments[1]);
    right.constant += (uint32_t)test->instruction->immediate.value;
    return linear_add(linear_of(table, test->key.arguments[0]), &right, UINT32_MAX);
}

/* The test */

/* Runs as much of the end of a block as leaves the loop's registers and memory alone. */
static void find_zeros(OverlapProof *proof, const ProofBlock *before, LiveSet live)
{
    TermTable *table = proof->table;
    const Program *program = table->proof->map->before;
    const Instruction *code = program->instructions.items;
    uint32_t branch = before->end - 1, first = branch;
    while (first > before->first && branch - first < MAX_TEST && code[first - 1].opcode->kind == KIND_PLAIN &&
           (code[first - 1].writes == NO_REGISTER || !is_live(&live, code[first - 1].writes)))
        first--;
    SymbolicState state = state_like(table, proof->start, live);
    run_straight(table, &state, program, first, branch);
    VECTOR_PUSH(proof->zeros, state.registers[code[branch].reads[0]]);
    state_free(&state);
    for (uint32_t i = 0; i < proof->zeros.count && i < MAX_ZEROS; i++) {
        uint32_t zero = proof->zeros.items[i];
        for (size_t k = 0; k < 2 && term_is(table, zero, OP_OR); k++)
            VECTOR_PUSH(proof->zeros, table->terms.items[zero].key.arguments[k]);
    }
}

static void find_last_iteration(OverlapProof *proof, LinearSum countdown)
{
    StepRange step;
    if (!find_step(proof, &countdown, &step) || step.least != step.most)
        return;
    for (uint32_t i = 0; i < 2 * proof->zeros.count; i++) {
        uint32_t sign = i % 2 ? UINT32_MAX : 1;
        LinearSum rest = linear_add(linear_of(proof->table, proof->zeros.items[i / 2]), &countdown, -sign);
        if (!rest.is_lost && !rest.constant && !rest.spread && rest.count == 1 &&
            rest.summands[0].factor == sign * (uint32_t)step.most &&
            term_most(proof->table, rest.summands[0].term) <= MAX_COUNT)
            proof->last_iteration = rest.summands[0].term;
    }
}

/* An access's field may drop the low bits of a symbol, so its offset is not exact. */
static bool has_symbol(const OverlapProof *proof, const Anchor *anchor)
{
    for (uint32_t i = 0; i < anchor->sum.count; i++)
        if (proof->table->terms.items[anchor->sum.summands[i].term].key.operation == PLACE)
            return true;
    return false;
}

/* `x` and `y` are those of the comment at the top. */
static void add_gaps(OverlapProof *proof, uint32_t first, uint32_t second, LinearSum x, LinearSum y)
{
    const Anchor *a = &proof->anchors.items[first], *b = &proof->anchors.items[second];
    x = linear_add(linear_add(x, &a->sum, 1), &b->sum, UINT32_MAX);
    uint32_t x_factor = linear_take(&x, proof->last_iteration),
             y_factor = linear_take(&y, proof->last_iteration);
    uint32_t margin = a->most_index + b->most_index + 2 * SLACK;
    if (!linear_is_constant(&x) || !linear_is_constant(&y) || y.constant > MAX_WIDTH ||
        y.constant <= margin || y_factor > MAX_FACTOR || x_factor > y_factor || has_symbol(proof, a) ||
        has_symbol(proof, b))
        return;

    /* The range grows with N at both ends. This is what it holds even if N is 0. */
    uint32_t count = y.constant - margin, lowest = x.constant - SLACK - b->most_index - (count - 1);
    if (a->step.least == b->step.most && a->step.most == b->step.least) {
        VECTOR_PUSH(proof->gaps,
                    (SafeGaps){first, second, lowest + b->sum.constant - a->sum.constant, count});
        return;
    }
    int64_t rise = MAXIMUM(b->step.most, 0) + MAXIMUM(-a->step.least, 0);
    int64_t fall = MAXIMUM(a->step.most, 0) + MAXIMUM(-b->step.least, 0);
    uint32_t start = ((uint32_t)(b->lowest - a->highest) - lowest) % LOCAL_STORE_SIZE;
    if (x_factor >= rise && y_factor - x_factor >= fall &&
        start + (uint32_t)(b->highest - b->lowest + a->highest - a->lowest) < count)
        VECTOR_PUSH(proof->gaps, (SafeGaps){first, second, 0, LOCAL_STORE_SIZE});
}

static void read_comparison(OverlapProof *proof, uint32_t zero)
{
    const TermTable *table = proof->table;
    const uint32_t *compared = table->terms.items[zero].key.arguments;
    if (!term_is(table, zero, OP_CLGT) || !term_is(table, compared[1], OP_AND))
        return;
    const uint32_t *masked = table->terms.items[compared[1]].key.arguments;
    LinearSum mask = linear_of(table, masked[1]);
    if (!linear_is_constant(&mask) || mask.constant != LOCAL_STORE_SIZE - 1)
        return;
    LinearSum x = linear_of(table, masked[0]), y = linear_of(table, compared[0]);
    for (uint32_t first = 0; first < proof->anchors.count; first++)
        for (uint32_t second = 0; second < proof->anchors.count; second++)
            if (first != second)
                add_gaps(proof, first, second, x, y);
}

/* What is shown */

static AddressChoices anchored(OverlapProof *proof, uint32_t term)
{
    while (proof->addresses.count <= term)
        VECTOR_PUSH(proof->addresses, (AddressChoices){0});
    AddressChoices *address = &proof->addresses.items[term];
    if (address->count)
        return *address;
    LinearSum sums[2];
    address->count = linear_choices(proof->table, linear_of(proof->table, term), sums);
    for (size_t k = 0; k < address->count; k++) {
        uint32_t most_index = take_indexes(proof->table, &sums[k]), anchor = find_anchor(proof, &sums[k]);
        address->choices[k] =
            (AnchoredAddress){anchor, sums[k].constant,
                              anchor != NO_INDEX && most_index <= proof->anchors.items[anchor].most_index};
    }
    return *address;
}

static bool has_safe_gap(const OverlapProof *proof, AnchoredAddress a, AnchoredAddress b)
{
    for (const SafeGaps *gaps = proof->gaps.items; gaps < proof->gaps.items + proof->gaps.count; gaps++)
        if (a.anchor == gaps->first && b.anchor == gaps->second &&
            (gaps->count == LOCAL_STORE_SIZE ||
             (a.is_exact && b.is_exact &&
              (b.offset - a.offset - gaps->lowest) % LOCAL_STORE_SIZE < gaps->count)))
            return true;
    return false;
}

static bool are_apart(void *context, uint32_t first, uint32_t second)
{
    AddressChoices a = anchored(context, first), b = anchored(context, second);
    for (size_t i = 0; i < a.count; i++)
        for (size_t k = 0; k < b.count; k++)
            if (!has_safe_gap(context, a.choices[i], b.choices[k]) &&
                !has_safe_gap(context, b.choices[k], a.choices[i]))
                return false;
    return true;
}

/* Apart from the loop's own branch, the only way in must be to run on from the block before. */
static bool is_entered_only_from_above(const FunctionProof *function, const ProofBlock *loop)
{
    uint32_t index = (uint32_t)(loop - function->blocks);
    for (uint32_t i = 0; i < function->block_count; i++)
        if (i != index && function->blocks[i].target == index)
            return false;
    return !function->use->entries[loop->first];
}

OverlapProof *prove_no_overlap(TermTable *table, const ProofBlock *loop, const SymbolicState *start)
{
    const Program *program = table->proof->map->before;
    if (loop == table->proof->blocks ||
        !instruction_is(&program->instructions.items[loop->first - 1], OP_BRNZ))
        return NULL;
    OverlapProof *proof = alloc_zeroed(1, sizeof *proof);
    *proof = (OverlapProof){table, start, .next = state_copy(start)};
    uint32_t branch = run_straight(table, &proof->next, program, loop->first, loop->end);
    if (find_anchors(proof)) {
        find_zeros(proof, loop - 1, loop->live_in);
        find_last_iteration(proof, countdown_of(proof, &program->instructions.items[branch]));
        for (uint32_t i = 0; i < proof->zeros.count; i++)
            read_comparison(proof, proof->zeros.items[i]);
    }
    if (proof->gaps.count && is_entered_only_from_above(table->proof, loop)) {
        table->are_apart = are_apart;
        table->context = proof;
    }
    return proof;
}

void overlap_proof_free(OverlapProof *proof)
{
    if (!proof)
        return;
    proof->table->are_apart = NULL;
    state_free(&proof->next);
    free(proof->anchors.items);
    free(proof->zeros.items);
    free(proof->gaps.items);
    free(proof->addresses.items);
    free(proof);
}
