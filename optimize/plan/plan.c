/* Adds to a plan, and picks out parts of it. */
#include "optimize/plan/plan.h"

enum { SEARCH_STEPS_PER_OP = 6000 };
/* In instructions. A window reaches back as far as a hint does. */
enum { WHOLE_LIMIT = 400, LOOP_LIMIT = 256, MARGIN_AFTER = 32 };
/* In regions, since many small ones take far longer to time than their instructions would suggest. */
enum { WHOLE_REGIONS = 48, MOST_BEFORE = 16, MOST_AFTER = 4 };

uint32_t plan_add_piece(Plan *plan, uint32_t after, Role role)
{
    Piece piece = {.region = plan_piece(plan, after)->region,
                   .next = plan_piece(plan, after)->next,
                   .stands_for = NO_INDEX,
                   .role = role,
                   .iterations = 1};
    plan_piece(plan, after)->next = plan->pieces.count;
    VECTOR_PUSH(plan->pieces, piece);
    return plan->pieces.count - 1;
}

uint32_t plan_add_jump(Plan *plan, uint32_t after, uint32_t to)
{
    uint32_t added = plan_add_piece(plan, after, ROLE_REGION);
    VECTOR_PUSH(plan_piece(plan, added)->ops, op_jump(to));
    return added;
}

uint32_t plan_add_copy(Plan *plan, uint32_t after, uint32_t region)
{
    uint32_t added = plan_add_piece(plan, after, ROLE_REGION);
    plan_piece(plan, added)->ops = ops_copy(&plan_piece(plan, region)->ops);
    plan_piece(plan, added)->stands_for = region;
    return added;
}

SchedulingTask plan_task(const Plan *plan, uint32_t region, const Ops *ops)
{
    return (SchedulingTask){.ops = ops->items,
                            .count = ops->count,
                            .machine = plan->machine,
                            .live_in = plan->live[region].in,
                            .live_out = plan->live[region].out,
                            .aliases = &plan->aliases,
                            .no_alias = plan->no_alias,
                            .own_hint = NO_INDEX,
                            .effort = SEARCH_STEPS_PER_OP};
}

uint32_t plan_loop_start(const Plan *plan, uint32_t region)
{
    while (plan_piece(plan, region)->role == ROLE_PROLOGUE)
        region = plan_piece(plan, region)->next;
    return region;
}

static uint32_t size_of(const Plan *plan, uint32_t first, uint32_t end)
{
    return plan->regions[end - 1].first + plan->regions[end - 1].count - plan->regions[first].first;
}

Window window_around(const Plan *plan, uint32_t region)
{
    if (plan->function->count <= WHOLE_LIMIT && plan->region_count <= WHOLE_REGIONS)
        return (Window){0, plan->region_count, region};
    Window window = {region, region + 1, region};
    for (uint32_t last = region; last < plan->region_count && size_of(plan, region, last + 1) <= LOOP_LIMIT;
         last++) {
        uint32_t head = plan->regions[last].target;
        if (head <= window.first && size_of(plan, head, last + 1) <= LOOP_LIMIT)
            window = (Window){head, last + 1, region};
    }
    uint32_t first = window.first, last = window.end - 1;
    while (window.first && first - window.first < MOST_BEFORE &&
           (window.first == first || size_of(plan, window.first, region) < HINT_RANGE))
        window.first--;
    while (window.end < plan->region_count && window.end - last <= MOST_AFTER &&
           size_of(plan, last, window.end) < plan->regions[last].count + MARGIN_AFTER)
        window.end++;
    return window;
}
