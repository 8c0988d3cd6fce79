/* Tries a few promising positions for a branch's hint, and lets the timing decide. */
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/hints/hints.h"
#include "optimize/plan/trial.h"

/* A hint that is this many cycles ahead of its branch causes no wait (rule H4). */
enum { EASY_LEAD = HINT_STALL_CYCLES + HINT_STALL_WORDS, NEAR_PIECES = 3, SAFE_RANGE = HINT_RANGE - 16 };

/* However dear words are, a loop is not to lose the hint that it had, and with it 18 cycles in each
 * iteration. */
static const double most_price_in_loop = 2;

typedef VECTOR(HintPosition) HintPositions;

static void add_position(HintPositions *positions, HintPosition position)
{
    for (uint32_t i = 0; i < positions->count; i++)
        if (positions->items[i].piece == position.piece && positions->items[i].at == position.at)
            return;
    VECTOR_PUSH(*positions, position);
}

/* The earliest place, the earliest that is free, and the latest that is free and early enough. `words` and
 * `cycles` lie between the piece's end and the branch. */
static void add_positions(HintPositions *positions, const Plan *plan, uint32_t id, HintRange range,
                          uint32_t words, uint32_t cycles)
{
    const Ops *ops = &plan_piece(plan, id)->ops;
    uint32_t at = ops->count, easy = NO_INDEX;
    for (; at > range.first && words < SAFE_RANGE; at--) {
        const Op *op = &ops->items[at - 1];
        if (easy == NO_INDEX && at <= range.last && cycles >= EASY_LEAD && words >= HINT_LEAD &&
            hint_is_free(ops, at))
            easy = at;
        words += ops_is_single(ops, at - 1) ? 2 : 1;
        cycles += op->stalls + (unsigned)!op->pairs;
    }
    at += at && ops->items[at - 1].pairs;
    if (at > range.last)
        return;
    uint32_t earliest_free = at;
    while (earliest_free <= range.last && !hint_is_free(ops, earliest_free))
        earliest_free++;
    if (easy != NO_INDEX)
        add_position(positions, (HintPosition){id, easy});
    if (earliest_free <= range.last)
        add_position(positions, (HintPosition){id, earliest_free});
    if (easy == NO_INDEX)
        add_position(positions, (HintPosition){id, at});
}

/* Only one of a pipelined loop's epilogues is on the timed path, so its pieces hold no other code's hints. */
static bool may_host(const Piece *host, const Piece *hinted)
{
    return host == hinted ||
           (hinted->role == ROLE_KERNEL ? host->region == hinted->region || host->role == ROLE_REGION
                                        : hinted->role == ROLE_REGION && host->role == ROLE_REGION);
}

/* A hint in another loop would displace that loop's own, which a window without the loop's header cannot
 * show. */
static bool hides_harm(const Plan *plan, Window window, const Piece *host, const Piece *hinted)
{
    const Region *regions = plan->regions;
    const LoopTiming *loop = regions[host->region].loop;
    return loop && loop != regions[hinted->region].loop && loop->header < regions[window.first].first;
}

static HintPositions find_positions(const Plan *plan, Window window, uint32_t piece)
{
    HintPositions positions = {0};
    IndexVector order = {0};
    FOR_EACH_PIECE (id, plan, window) {
        VECTOR_PUSH(order, id);
        if (id == piece)
            break;
    }
    const Piece *hinted = plan_piece(plan, piece);
    uint32_t words = 0, cycles = 0, near = hinted->role == ROLE_KERNEL ? 1 : NEAR_PIECES;
    for (uint32_t i = order.count;
         i-- && words < SAFE_RANGE && may_host(plan_piece(plan, order.items[i]), hinted);) {
        uint32_t id = order.items[i];
        if (hides_harm(plan, window, plan_piece(plan, id), hinted))
            break;
        HintRange range = hint_range(plan, id, piece);
        if (near && range.first <= range.last)
            add_positions(&positions, plan, id, range, words, cycles);
        if (range.is_closed)
            break;
        near = id == branch_of(hinted)->piece ? NEAR_PIECES - 1 : near - (near > 0);
        const Ops *ops = &plan_piece(plan, id)->ops;
        for (uint32_t k = 0; k < ops->count; k++) {
            words += 1U + ops->items[k].padded;
            cycles += ops->items[k].stalls + (unsigned)!ops->items[k].pairs;
        }
    }
    free(order.items);
    return positions;
}

/* Schedules the piece again with its hint, so that the target is calculated early. */
static void schedule_with_hint(Plan *plan, uint32_t piece)
{
    Ops ops = {0}, *old = &plan_piece(plan, piece)->ops;
    for (uint32_t i = 0; i < old->count; i++)
        if (!opcode_is_nop(old->items[i].code.opcode))
            VECTOR_PUSH(ops, old->items[i]);
    ops_insert(&ops, ops.count - 1, hint_for(plan, piece));
    SchedulingTask task = plan_task(plan, piece, &ops);
    task.own_hint = ops.count - 2;
    int32_t ready[REGISTER_COUNT + 1] = {0};
    schedule_block(&task, ready, old);
    free(ops.items);
    for (uint32_t i = old->count; i--;) {
        if (is_hint_for(&old->items[i], piece)) {
            pad_lead(plan, (HintPosition){piece, i}, piece);
            return;
        }
    }
}

/* Null if it has none. One that is anchored comes first. */
static const Op *find_hint(const Plan *plan, Window window, uint32_t piece)
{
    const Op *found = NULL;
    FOR_EACH_PIECE (id, plan, window) {
        const Ops *ops = &plan_piece(plan, id)->ops;
        for (uint32_t i = 0; i < ops->count; i++)
            if (is_hint_for(&ops->items[i], piece) && (!found || ops->items[i].anchored))
                found = &ops->items[i];
    }
    return found;
}

/* A hint on a conditional branch says that it is likely. We believe that of the timed path, and of a branch
 * back to the start of its loop. Off the timed path the cost says too little to move a hint that is there. */
static bool needs_search(const Plan *plan, Window window, uint32_t piece)
{
    uint32_t index = plan_piece(plan, piece)->region;
    const Op *branch = branch_of(plan_piece(plan, piece));
    if (!can_be_hinted(branch))
        return false;
    const Op *hint = find_hint(plan, window, piece);
    if (!opcode_is_conditional(branch->code.opcode) || (branch->taken && plan->regions[index].is_on_path))
        return !hint || !hint->anchored;
    return !hint && branch->taken && branch->piece <= index && plan->regions[branch->piece].is_header;
}

static void try_hints(Plan *plan, Window window, uint32_t piece)
{
    Trial trial;
    trial_begin(&trial, plan, window);
    remove_hints(plan, window, piece);
    HintPositions positions = find_positions(plan, window, piece);
    trial_offer(&trial);
    for (uint32_t i = 0; i < positions.count; i++) {
        remove_hints(plan, window, piece);
        put_hint(plan, positions.items[i], piece);
        pad_lead(plan, positions.items[i], piece);
        trial_offer(&trial);
    }
    free(positions.items);
    if (plan_piece(plan, piece)->role == ROLE_REGION &&
        (window.first == 0 || hint_range(plan, piece, piece).is_closed)) {
        remove_hints(plan, window, piece);
        schedule_with_hint(plan, piece);
        trial_offer(&trial);
    }
    trial_end(&trial, true);
}

void improve_hint(Plan *plan, Window window, uint32_t piece)
{
    if (!needs_search(plan, window, piece))
        return;
    const Piece *hinted = plan_piece(plan, piece);
    double price = plan->word_price;
    const LoopTiming *loop = plan->regions[hinted->region].loop;
    if (hinted->role == ROLE_REGION && loop && !loop->has_inner_loops &&
        branch_of(hinted)->piece <= hinted->region)
        plan->word_price = MINIMUM(price, most_price_in_loop);
    try_hints(plan, window, piece);
    plan->word_price = price;
}
