/* The probability of each way of each branch. Where nothing decides it, the heuristics are Ball and Larus's
 * (Branch prediction for free, 1993), with the hit rates and the rule for combining them of Wu and Larus
 * (Static branch frequency and program profile analysis, 1994). */
#include "sched/estimate/estimate.h"

#include <math.h>

#include "sched/paths/region.h"

static const double loop_branch = 0.88, opcode_rate = 0.84, call_rate = 0.78, loop_header_rate = 0.75,
                    return_rate = 0.72, store_rate = 0.55;
/* What GCC takes __builtin_expect to mean. */
static const double hint_rate = 0.9;

enum { COMPARE_REACH = 64 }; /* instructions searched for the compare that a branch tests */

/* The loops that a block dominates, among those of its own depth. A count that a mark gives is not derived
 * here. */
typedef enum { LEADS_TO_NONE, LEADS_TO_SEARCH, LEADS_TO_DERIVED, LEADS_TO_ASSUMED, LEADS_TO_GIVEN } Leads;

typedef struct {
    Estimator *estimator;
    const Flow *flow;
    const uint8_t *leads; /* Leads, by block */
    uint32_t index;       /* of the block */
    const Block *block;
    const Edge *runs_on, *taken;
} Branch;

typedef struct {
    double taken;
    bool is_guessed;
} Chance;

static uint8_t *find_leads(const Estimator *estimator)
{
    Flow *flow = &estimator->context->flow;
    uint8_t *leads = ARENA_NEW(&flow->arena, uint8_t, flow->block_count);
    for (uint32_t l = 0; l < flow->loop_count; l++) {
        uint8_t kind = estimator->counts[l].is_search                ? LEADS_TO_SEARCH
                       : estimator->counts[l].basis == BASIS_ASSUMED ? LEADS_TO_ASSUMED
                       : estimator->ends[l].trips && estimator->counts[l].basis == BASIS_DERIVED
                           ? LEADS_TO_DERIVED
                           : LEADS_TO_GIVEN;
        uint32_t b = flow->loops[l].header;
        do {
            leads[b] = MAXIMUM(leads[b], kind);
            b = flow->blocks[b].dominator;
        } while (b != NO_INDEX && leads[b] < kind && flow->blocks[b].loop == flow->loops[l].parent);
    }
    return leads;
}

/* The block that only this edge leads into, back edges aside, so that it runs only if the branch goes that
 * way. */
static const Block *arm_of(const Branch *branch, const Edge *edge)
{
    bool is_arm =
        edge->to != NO_INDEX && !edge->is_back && is_only_way_into(branch->flow, branch->index, edge->to);
    return is_arm ? &branch->flow->blocks[edge->to] : NULL;
}

static Leads leads_by(const Branch *branch, const Edge *edge)
{
    return arm_of(branch, edge) ? branch->leads[edge->to] : LEADS_TO_NONE;
}

static bool arm_has(const Branch *branch, const Edge *edge, OpcodeKind kind, OpcodeKind other)
{
    const Block *arm = arm_of(branch, edge);
    for (uint32_t i = 0; arm && i < arm->count; i++) {
        OpcodeKind found = branch->flow->instructions[arm->first + i].opcode->kind;
        if (found == kind || found == other)
            return true;
    }
    return false;
}

static bool returns(const Branch *branch, const Edge *edge)
{
    const Block *arm = arm_of(branch, edge);
    return edge->to == NO_INDEX || (arm && arm->edge_count == 1 && arm->edges[0].to == NO_INDEX);
}

/* The last instruction of the block before `reader` that writes its first operand, or null. */
static const Instruction *writer_of(const Branch *branch, const Instruction *reader)
{
    const Instruction *first = &branch->flow->instructions[branch->block->first];
    for (const Instruction *at = reader; at > first && reader - at < COMPARE_REACH;)
        if ((--at)->writes == reader->reads[0])
            return at;
    return NULL;
}

/* The opcode heuristic: a number is seldom zero, negative or equal to another. A bit is as often set as not.
 */
static double chance_of_nonzero(const Branch *branch)
{
    const Instruction *test = writer_of(branch, &branch->flow->instructions[block_last(branch->block)]);
    if (test && (instruction_is(test, OP_XSBH) || instruction_is(test, OP_XSHW)))
        test = writer_of(branch, test);
    if (!test || instruction_has(test, OPCODE_BITWISE))
        return 0.5;
    if (instruction_tests_equality(test))
        return 1 - opcode_rate;
    if (instruction_is(test, OP_CGTI) && (test->immediate.value == 0 || test->immediate.value == -1))
        return opcode_rate;
    return instruction_has(test, OPCODE_COMPARE) ? 0.5 : opcode_rate;
}

/* Dempster and Shafer's rule for two pieces of evidence. */
static double combine(double a, double b)
{
    return a * b / (a * b + (1 - a) * (1 - b));
}

/* The chance of the taken way, by a heuristic that favours the way of which something holds. */
static double favour(bool if_taken, bool if_not, double rate)
{
    return if_taken == if_not ? 0.5 : if_taken ? rate : 1 - rate;
}

static double by_heuristics(const Branch *branch)
{
    const FunctionContext *context = branch->estimator->context;
    const Edge *taken = branch->taken, *runs_on = branch->runs_on;
    uint32_t last = block_last(branch->block), hint = context->hints.named_by[last - context->first];
    const Instruction *instruction = &context->instructions[last];
    /* The test before a switch's table sends one case more to the default. */
    uint32_t cases_taken = cases_behind(branch->flow, taken), cases_on = cases_behind(branch->flow, runs_on);
    if (!cases_taken != !cases_on)
        return MAXIMUM(cases_taken, 1) / (double)(cases_taken + cases_on + 1);
    if (taken->is_back != runs_on->is_back)
        return favour(taken->is_back, runs_on->is_back, loop_branch);
    if (hint != NO_INDEX && context->instructions[hint].reads[0] == NO_REGISTER)
        return hint_rate;

    double nonzero = chance_of_nonzero(branch);
    double chance = instruction_has(instruction, OPCODE_ON_NONZERO) ? nonzero : 1 - nonzero;
    chance = combine(chance, favour(leads_by(branch, taken), leads_by(branch, runs_on), loop_header_rate));
    chance = combine(chance, favour(!arm_has(branch, taken, KIND_CALL, KIND_CALL_IND),
                                    !arm_has(branch, runs_on, KIND_CALL, KIND_CALL_IND), call_rate));
    chance = combine(chance, favour(!arm_has(branch, taken, KIND_STORE, KIND_STORE),
                                    !arm_has(branch, runs_on, KIND_STORE, KIND_STORE), store_rate));
    return combine(chance, favour(!returns(branch, taken), !returns(branch, runs_on), return_rate));
}

/* What a guide or a mark of the optimizer says of a branch. */
static Guide guide_of(const FunctionContext *context, uint32_t index)
{
    const Guide *guides = context->whole->options->guides;
    if (guides && (guides[index].has_way || guides[index].has_probability))
        return guides[index];
    const Instruction *branch = &context->instructions[index];
    return (Guide){.has_way = branch->flags & (INSTRUCTION_MARKED_TAKEN | INSTRUCTION_MARKED_NOT_TAKEN),
                   .taken = branch->flags & INSTRUCTION_MARKED_TAKEN,
                   .has_probability = branch->marked_odds,
                   .probability = (branch->marked_odds - 1) / (double)MARKED_CERTAINTY};
}

/* A loop's count says that it runs, so the test that would skip it does not. But where the count is derived,
 * so is that test, and any other is about something else. */
static bool guards_loop(const Branch *branch, Chance *chance)
{
    Leads taken = leads_by(branch, branch->taken), runs_on = leads_by(branch, branch->runs_on);
    Leads leads = MAXIMUM(taken, runs_on);
    *chance = (Chance){!runs_on, leads == LEADS_TO_ASSUMED};
    if (leads != LEADS_TO_DERIVED)
        return leads > LEADS_TO_DERIVED && (!taken || !runs_on);
    bool is_exact;
    if (!sample_branch(branch->estimator, branch->index, &chance->taken, &is_exact))
        return false;
    chance->is_guessed = !is_exact && chance->taken > 0 && chance->taken < 1;
    /* Samples may have missed the few iterations that run a loop. */
    return is_exact || ((!taken || chance->taken > 0) && (!runs_on || chance->taken < 1));
}

static Chance guessed(double taken)
{
    return (Chance){taken, taken > 0 && taken < 1};
}

static Chance chance_if_taken(const Branch *branch)
{
    Estimator *estimator = branch->estimator;
    const FunctionContext *context = estimator->context;
    uint32_t last = block_last(branch->block), loop = branch->block->loop;
    if (context->whole->forced[last])
        return guessed(context->whole->forced[last] == FORCED_TAKEN);
    Guide guide = guide_of(context, last);
    if (guide.has_probability)
        return guessed(guide.probability);

    if (is_timed_loop(context, loop)) {
        bool stays = flow_loop_holds(branch->flow, loop, branch->taken->to);
        const Block *exit = estimator->counts[loop].exit;
        /* A kernel's count is in whole passes, so it is left at its end. */
        bool never_leaves =
            guide.has_way || context_loop(context, loop)->kernel || (exit && exit != branch->block);
        if (stays != flow_loop_holds(branch->flow, loop, branch->runs_on->to))
            return guessed(favour(stays, !stays, never_leaves ? 1 : loop_branch));
    }
    if (estimator->arguments) {
        Evaluation evaluation = estimator_evaluation(estimator, false);
        bool is_taken;
        if (evaluate_branch(&evaluation, last, &is_taken))
            return guessed(is_taken);
    }
    Chance chance;
    if (guards_loop(branch, &chance))
        return chance;
    if (guide.has_way)
        return guessed(guide.taken);
    return guessed(fmin(fmax(round(100 * by_heuristics(branch)), 1), 99) / 100);
}

void find_odds(Estimator *estimator)
{
    const Flow *flow = &estimator->context->flow;
    const uint8_t *leads = find_leads(estimator);
    for (uint32_t b = 0; b < flow->block_count; b++) {
        const Block *block = &flow->blocks[b];
        double *odds = &estimator->odds[block->first_edge];
        uint32_t targets = block->edge_count;
        Chance chance = {1, false};
        if (targets > 1 && !block->edges[0].taken) {
            chance = chance_if_taken(
                &(Branch){estimator, flow, leads, b, block, &block->edges[0], &block->edges[1]});
            *odds++ = 1 - chance.taken;
            targets--;
        }
        for (uint32_t e = 0; e < targets; e++)
            odds[e] = chance.taken / targets;
        estimator->is_guessed[b] = chance.is_guessed || (chance.taken > 0 && targets > 1);
    }
}
