/* Spreads tags along the edges from definitions to their uses. Tags only grow, and an edge is passed only
 * when its definition has gained one, so the time is linear in the edges. */
#include <stdlib.h>

#include "ssa.h"

typedef struct {
    Ssa *ssa;
    uint32_t count; /* of definitions */
    TagRule *rule;
    void *context;
    ValueTags *tags;
    uint32_t *first_use, *uses; /* definition d is used by uses[first_use[d]] up to that of d + 1 */
    bool *is_visited;
    IndexVector grown; /* definitions whose uses have yet to learn of it */
} Propagation;

typedef struct {
    uint32_t definition, user;
} Use;

static void list_uses(Propagation *work)
{
    Ssa *ssa = work->ssa;
    VECTOR(Use) found = {0};
    work->first_use = ARENA_NEW(&ssa->arena, uint32_t, work->count + 1);
    for (uint32_t d = 0; d < work->count; d++) {
        Definition user = ssa_definition(ssa, d);
        for (uint32_t k = 0; k < user.input_count; k++) {
            uint32_t input = ssa_input(ssa, user, k);
            if (input == NO_INDEX)
                continue;
            VECTOR_PUSH(found, (Use){input, d});
            work->first_use[input]++;
        }
    }
    for (uint32_t d = 0; d < work->count; d++)
        work->first_use[d + 1] += work->first_use[d];
    work->uses = ARENA_NEW(&ssa->arena, uint32_t, found.count);
    for (uint32_t u = 0; u < found.count; u++)
        work->uses[--work->first_use[found.items[u].definition]] = found.items[u].user;
    free(found.items);
}

void ssa_input_tags(Ssa *ssa, const ValueTags *tags, uint32_t definition, ValueTags inputs[3])
{
    Definition user = ssa_definition(ssa, definition);
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t input = k < user.input_count ? ssa_input(ssa, user, k) : NO_INDEX;
        inputs[k] = input == NO_INDEX ? (ValueTags){{0}} : tags[input];
    }
}

static void add_tags(Propagation *work, uint32_t definition, ValueTags more)
{
    bool grows = false;
    for (size_t s = 0; s < COUNT_OF(more.sets); s++) {
        grows |= (more.sets[s] & ~work->tags[definition].sets[s]) != 0;
        work->tags[definition].sets[s] |= more.sets[s];
    }
    if (grows)
        VECTOR_PUSH(work->grown, definition);
}

static void apply_rule(Propagation *work, uint32_t definition)
{
    ValueTags inputs[3];
    ssa_input_tags(work->ssa, work->tags, definition, inputs);
    Definition made = ssa_definition(work->ssa, definition);
    add_tags(work, definition, work->rule(work->context, &made, inputs));
}

static void visit(Propagation *work, uint32_t definition)
{
    work->is_visited[definition] = true;
    apply_rule(work, definition);
    while (work->grown.count) {
        uint32_t source = work->grown.items[--work->grown.count];
        for (uint32_t u = work->first_use[source]; u < work->first_use[source + 1]; u++) {
            uint32_t user = work->uses[u];
            if (ssa_definition(work->ssa, user).kind == DEFINED_BY_PHI)
                add_tags(work, user, work->tags[source]);
            else if (work->is_visited[user])
                apply_rule(work, user);
        }
    }
}

const ValueTags *ssa_propagate(Ssa *ssa, Registers extra, TagRule *rule, void *context)
{
    const Flow *flow = ssa->flow;
    uint32_t first = flow->function->first, count = flow->function->count;
    for (uint32_t i = first; i < first + count; i++)
        for (unsigned k = 0; k < 3; k++)
            if (flow->instructions[i].reads[k] != NO_REGISTER)
                ssa_at_end(ssa, 0, flow->instructions[i].reads[k]);
    for (uint8_t reg = 0; reg != REGISTER_COUNT; reg++)
        if (registers_have(&extra, reg))
            ssa_at_end(ssa, 0, reg);

    uint32_t all = count + ssa->made.count;
    Propagation work = {ssa,
                        all,
                        rule,
                        context,
                        .tags = ARENA_NEW(&ssa->arena, ValueTags, all),
                        .is_visited = ARENA_NEW(&ssa->arena, bool, all)};
    list_uses(&work);
    for (uint32_t d = count; d < all; d++)
        if (ssa_definition(ssa, d).kind != DEFINED_BY_PHI)
            visit(&work, d);
    /* In this order an instruction first sees all that can reach it without a back edge. */
    for (uint32_t rank = 0; rank < flow->block_count; rank++) {
        const Block *block = &flow->blocks[flow->order[rank]];
        for (uint32_t i = block->first; i <= block_last(block); i++)
            visit(&work, i - first);
    }
    free(work.grown.items);
    return work.tags;
}
