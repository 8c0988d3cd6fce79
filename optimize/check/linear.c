#include "optimize/check/linear.h"

/* Terms are shared, so a walk through them could take exponential time. */
enum { MAX_STEPS = 400, MAX_MASK_DEPTH = 6 };

static void add_summand(LinearSum *sum, uint32_t term, uint32_t factor)
{
    factor += linear_take(sum, term);
    if (factor && sum->count == MAX_SUMMANDS)
        sum->is_lost = true;
    else if (factor)
        sum->summands[sum->count++] = (Summand){term, factor};
}

static bool selects_words(const TermTable *table, uint32_t term)
{
    const Instruction *mask = table->terms.items[table->terms.items[term].key.arguments[2]].instruction;
    return term_is(table, term, OP_SELB) && mask && instruction_makes_word_mask(mask);
}

static void add_spread(LinearSum *sum, uint32_t difference)
{
    if ((int32_t)difference < 0) {
        sum->constant += difference;
        difference = -difference;
    }
    sum->spread += difference;
    sum->is_lost |= difference >= LOCAL_STORE_SIZE || sum->spread >= LOCAL_STORE_SIZE;
}

static void expand(const TermTable *table, uint32_t id, uint32_t factor, LinearSum *sum, unsigned *steps)
{
    const Term *term = &table->terms.items[id];
    const uint32_t *arguments = term->key.arguments;
    sum->is_lost |= ++*steps > MAX_STEPS;
    if (id == NOTHING || sum->is_lost)
        return;
    if (term->base != id || term->key.operation == ADDRESS) {
        sum->constant += factor * (term->base != id ? term->offset : arguments[1]);
        expand(table, term->base != id ? term->base : arguments[0], factor, sum, steps);
    } else if (term->key.operation == SUM) {
        expand(table, arguments[0], factor, sum, steps);
        expand(table, arguments[1], factor, sum, steps);
    } else if (term->key.operation == SHIFT) {
        expand(table, arguments[0], factor << arguments[1], sum, steps);
    } else if (term_is(table, id, OP_SF) || term_is(table, id, OP_SFI)) {
        sum->constant += factor * (uint32_t)term->instruction->immediate.value;
        expand(table, arguments[0], -factor, sum, steps);
        expand(table, arguments[1], factor, sum, steps);
    } else if (selects_words(table, id) &&
               table->terms.items[arguments[0]].base == table->terms.items[arguments[1]].base) {
        add_spread(sum, factor * (table->terms.items[arguments[1]].offset -
                                  table->terms.items[arguments[0]].offset));
        expand(table, arguments[0], factor, sum, steps);
    } else {
        add_summand(sum, id, factor);
    }
}

LinearSum linear_of(const TermTable *table, uint32_t term)
{
    LinearSum sum = {0};
    expand(table, term, 1, &sum, &(unsigned){0});
    return sum;
}

LinearSum linear_add(LinearSum a, const LinearSum *b, uint32_t factor)
{
    a.is_lost |= b->is_lost || b->spread;
    a.constant += factor * b->constant;
    for (uint32_t i = 0; i < b->count; i++)
        add_summand(&a, b->summands[i].term, factor * b->summands[i].factor);
    return a;
}

uint32_t linear_take(LinearSum *sum, uint32_t term)
{
    for (uint32_t i = 0; i < sum->count; i++) {
        uint32_t factor = sum->summands[i].factor;
        if (sum->summands[i].term == term) {
            sum->summands[i] = sum->summands[--sum->count];
            return factor;
        }
    }
    return 0;
}

size_t linear_choices(const TermTable *table, LinearSum sum, LinearSum choices[2])
{
    choices[0] = sum;
    for (uint32_t i = 0; i < sum.count; i++) {
        uint32_t term = sum.summands[i].term;
        if (!selects_words(table, term))
            continue;
        uint32_t factor = linear_take(&sum, term);
        for (size_t k = 0; k < 2; k++) {
            choices[k] = sum;
            expand(table, table->terms.items[term].key.arguments[k], factor, &choices[k], &(unsigned){0});
        }
        return 2;
    }
    return 1;
}

/* A rotation by whole words may bring any of the four to the front. */
static uint32_t most_of(const TermTable *table, uint32_t id, bool in_any_word, unsigned depth)
{
    const Term *term = &table->terms.items[id];
    if (term->base == NOTHING && !in_any_word)
        return term->offset;
    if (!term->instruction || depth == MAX_MASK_DEPTH)
        return UINT32_MAX;
    uint32_t number = (uint32_t)term->instruction->immediate.value, count = -number & 63;
    if (term_is(table, id, OP_ANDI))
        return (uint32_t)operand_decode(OPERAND_S10, term->instruction->word);
    if (term_is(table, id, OP_ROTMI))
        return count < 32 ? UINT32_MAX >> count : 0;
    if (term_is(table, id, OP_ROTQBYI) && number % 4 == 0)
        return most_of(table, term->key.arguments[0], true, depth + 1);
    if (!term_is(table, id, OP_AND))
        return UINT32_MAX;
    uint32_t left = most_of(table, term->key.arguments[0], in_any_word, depth + 1);
    uint32_t right = most_of(table, term->key.arguments[1], in_any_word, depth + 1);
    return MINIMUM(left, right);
}

uint32_t term_most(const TermTable *table, uint32_t term)
{
    return most_of(table, term, false, 0);
}
