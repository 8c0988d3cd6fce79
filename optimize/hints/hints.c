/* Where hints go. A few promising places are tried for each branch, and the timing decides. */
#include <stdlib.h>

#include "optimize/block/block.h"
#include "optimize/plan/plan.h"

/* A hint that is this many cycles ahead of its branch causes no wait (rule H4). */
enum { EASY_LEAD = HINT_STALL_CYCLES + HINT_STALL_WORDS, NEAR_PIECES = 3, SAFE_RANGE = HINT_RANGE - 16 };

/* Before op `at` of a piece. */
typedef struct {
    uint32_t piece, at;
} Spot;

static Piece *piece_at(const Plan *plan, uint32_t id)
{
    return &plan->pieces.items[id];
}

static bool can_be_hinted(const Op *branch)
{
    return branch && branch->code.opcode->kind != KIND_IRET &&
           branch->code.opcode->kind != KIND_COND_CALL_IND;
}

static Op hint_for(const Plan *plan, uint32_t piece)
{
    const Instruction *branch = &branch_of(piece_at(plan, piece))->code;
    bool is_indirect = opcode_is_indirect(branch->opcode);
    Op hint = op_make(is_indirect                                            ? "hbr"
                      : is_named(branch, "bra") || is_named(branch, "brasl") ? "hbra"
                                                                             : "hbrr");
    hint.code.reads[0] = is_indirect ? target_register(branch) : NO_REGISTER;
    hint.piece = piece;
    return hint;
}

/* Whether a hint here would share the cycle of the op before it. */
static bool is_free(const Ops *ops, uint32_t at)
{
    return at && ops_is_single(ops, at - 1) && !opcode_pipe(ops->items[at - 1].code.opcode) &&
           ops->items[at - 1].code.opcode->unit != UNIT_FPD;
}

static uint32_t words_of(const Op *op)
{
    return 1U + op->padded;
}

/* Pads the way from a hint to its branch up to HINT_LEAD words: first for free, then with whole cycles. */
static void give_lead(Plan *plan, Spot hint, uint32_t piece)
{
    uint32_t lead = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (Spot spot = {hint.piece, hint.at + 1}; lead < HINT_LEAD; spot.at++) {
            while (spot.at == piece_at(plan, spot.piece)->ops.count && spot.piece != piece)
                spot = (Spot){piece_at(plan, spot.piece)->next, 0};
            Ops *ops = &piece_at(plan, spot.piece)->ops;
            if (spot.at == ops->count)
                break;
            Op *op = &ops->items[spot.at];
            bool can_pad = !op->padded && ops_is_single(ops, spot.at) && op->code.opcode->unit != UNIT_FPD;
            op->padded |= pass && can_pad;
            lead += pass ? can_pad : words_of(op);
        }
    }
    Ops *ops = &piece_at(plan, piece)->ops;
    Op filler = op_make("nop");
    filler.padded = true;
    for (; lead < HINT_LEAD; lead += 2)
        ops_insert(ops, piece == hint.piece ? hint.at + 1 : 0, filler);
}

static Op *put_hint(Plan *plan, Spot spot, uint32_t piece)
{
    Op hint = hint_for(plan, piece);
    Ops *ops = &piece_at(plan, spot.piece)->ops;
    if (is_free(ops, spot.at)) {
        ops->items[spot.at - 1].pairs = true;
        ops->items[spot.at - 1].padded = false;
    }
    ops_insert(ops, spot.at, hint);
    return &ops->items[spot.at];
}

void remove_hints(Plan *plan, Window window, uint32_t piece)
{
    FOR_EACH_PIECE (id, plan, window) {
        Ops *ops = &piece_at(plan, id)->ops;
        bool has_channel = false;
        for (uint32_t i = 0; i < ops->count; i++)
            has_channel |= ops->items[i].code.opcode->kind == KIND_CHANNEL;
        for (uint32_t i = ops->count; i--;) {
            Op *op = &ops->items[i];
            bool was_for_lead = id == piece && !has_channel;
            op->padded &= !was_for_lead;
            if (op->code.opcode->kind == KIND_HINT
                    ? op->piece != piece
                    : !was_for_lead || !opcode_is_nop(op->code.opcode) || op->pairs)
                continue;
            if (i)
                op[-1].pairs = false;
            ops_remove(ops, i, 1);
        }
    }
}

/* The places from `first` to `last` of a piece at which a hint may stand: not after its branch, and not
 * before the hinted branch's target is in its register. */
typedef struct {
    uint32_t first, last;
    bool is_barrier; /* no earlier piece will do */
} Room;

static Room room_across_barriers(const Plan *plan, uint32_t id, uint32_t piece)
{
    const Ops *ops = &piece_at(plan, id)->ops;
    uint8_t target = hint_for(plan, piece).code.reads[0];
    Room room = {0, ops->count, false};
    if (ops->count && ends_region(&ops->items[ops->count - 1].code))
        room.last -= ops_is_single(ops, ops->count - 1) ? 1 : 2;
    for (uint32_t i = 0; i < ops->count; i++) {
        const Instruction *code = &ops->items[i].code;
        bool is_own_branch = id == piece && i + 1 == ops->count;
        bool is_cleared = code->opcode->kind == KIND_SYNC || calls_out(code);
        bool is_stale = target != NO_REGISTER && (code->writes == target || opcode_ends_flow(code->opcode));
        if (!is_own_branch && (is_cleared || is_stale))
            room = (Room){i + 1 + ops->items[i].pairs, room.last, true};
    }
    return room;
}

/* Narrows a room to the places that have this many of the piece's barriers after them. */
static Room between_barriers(const Ops *ops, Room room, uint32_t barriers)
{
    for (uint32_t i = ops->count; i--;) {
        if (!is_barrier(&ops->items[i].code))
            continue;
        if (!barriers--)
            return (Room){MAXIMUM(room.first, i + 1), room.last, true};
        room.last = MINIMUM(room.last, i);
    }
    return room;
}

/* A new hint has no barrier between it and its branch, so that it adds nothing to code that is measured. */
static Room room_in(const Plan *plan, uint32_t id, uint32_t piece)
{
    return between_barriers(&piece_at(plan, id)->ops, room_across_barriers(plan, id, piece), 0);
}

/* Among the original's instructions from `first` up to `end`. */
static uint32_t count_barriers(const Plan *plan, uint32_t first, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++)
        count += is_barrier(&plan->body.program->instructions.items[i]);
    return count;
}

static uint32_t first_free(const Ops *ops, uint32_t from, uint32_t last)
{
    while (from <= last && !is_free(ops, from))
        from++;
    return from;
}

static bool target_changes(const Plan *plan, uint32_t from, uint32_t piece)
{
    for (uint32_t id = from + 1; id <= piece; id++)
        if (room_across_barriers(plan, id, piece).is_barrier)
            return true;
    return false;
}

static void restore_hint(Plan *plan, uint32_t index, uint32_t branch)
{
    const Body *body = &plan->body;
    uint32_t id = body->region_of[index - body->function->first];
    uint32_t piece = body->region_of[branch - body->function->first];
    if (!can_be_hinted(branch_of(piece_at(plan, piece))) ||
        branch + 1 != body->regions[piece].first + body->regions[piece].count)
        return;
    bool is_indirect = opcode_is_indirect(body->program->instructions.items[branch].opcode);
    uint32_t barriers = count_barriers(plan, index, body->regions[id].first + body->regions[id].count);
    bool is_anchored = count_barriers(plan, MINIMUM(index, branch), MAXIMUM(index, branch)) > 0;
    if (is_indirect && (id > piece || target_changes(plan, id, piece))) {
        if (is_anchored)
            return;
        id = piece;
        barriers = 0;
    }
    const Ops *ops = &piece_at(plan, id)->ops;
    Room room = between_barriers(ops, room_across_barriers(plan, id, piece), barriers);
    if (room.first > room.last)
        return;
    uint32_t old = index > body->regions[id].first ? index - body->regions[id].first : 0;
    uint32_t near = MAXIMUM(room.first, MINIMUM(old, room.last)), at = near;
    while (at > room.first && near - at < HINT_LEAD && !is_free(ops, at))
        at--;
    at -= at && ops->items[at - 1].pairs;
    put_hint(plan, (Spot){id, at}, piece)->anchored = is_anchored;
    if (branch >= index + HINT_LEAD && id <= piece)
        give_lead(plan, (Spot){id, at}, piece);
}

void restore_hints(Plan *plan)
{
    const Body *body = &plan->body;
    for (uint32_t i = body->function->first; i < body->function->first + body->function->count; i++) {
        const Instruction *hint = &body->program->instructions.items[i];
        uint32_t branch = hint->opcode->kind == KIND_HINT
                              ? program_instruction_at(body->program, body->function, hint->hinted_branch)
                              : NO_INDEX;
        if (branch != NO_INDEX)
            restore_hint(plan, i, branch);
    }
}

/* The search */

typedef struct {
    Plan *plan;
    uint32_t piece;
    VECTOR(Spot) spots;
} Search;

static void add_spot(Search *search, Spot spot)
{
    for (uint32_t i = 0; i < search->spots.count; i++)
        if (search->spots.items[i].piece == spot.piece && search->spots.items[i].at == spot.at)
            return;
    VECTOR_PUSH(search->spots, spot);
}

/* The earliest place, the earliest that is free, and the latest that is free and early enough. `words` and
 * `cycles` lie between the piece's end and the branch. */
static void add_spots(Search *search, uint32_t id, Room room, uint32_t words, uint32_t cycles)
{
    const Ops *ops = &piece_at(search->plan, id)->ops;
    uint32_t at = ops->count, easy = NO_INDEX;
    for (; at > room.first && words < SAFE_RANGE; at--) {
        const Op *op = &ops->items[at - 1];
        if (easy == NO_INDEX && at <= room.last && cycles >= EASY_LEAD && words >= HINT_LEAD &&
            is_free(ops, at))
            easy = at;
        words += ops_is_single(ops, at - 1) ? 2 : 1;
        cycles += op->stalls + (unsigned)!op->pairs;
    }
    at += at && ops->items[at - 1].pairs;
    if (at > room.last)
        return;
    uint32_t earliest_free = first_free(ops, at, room.last);
    if (easy != NO_INDEX)
        add_spot(search, (Spot){id, easy});
    if (earliest_free <= room.last)
        add_spot(search, (Spot){id, earliest_free});
    if (easy == NO_INDEX)
        add_spot(search, (Spot){id, at});
}

/* Only one of a pipelined loop's ways out is on the timed path, so its pieces hold no other code's hints. */
static bool may_host(const Piece *host, const Piece *hinted)
{
    return host == hinted ||
           (hinted->role == ROLE_KERNEL ? host->region == hinted->region || host->role == ROLE_REGION
                                        : hinted->role == ROLE_REGION && host->role == ROLE_REGION);
}

static void find_spots(Search *search, Window window)
{
    const Plan *plan = search->plan;
    IndexVector order = {0};
    FOR_EACH_PIECE (id, plan, window) {
        VECTOR_PUSH(order, id);
        if (id == search->piece)
            break;
    }
    const Piece *hinted = piece_at(plan, search->piece);
    uint32_t words = 0, cycles = 0, near = hinted->role == ROLE_KERNEL ? 1 : NEAR_PIECES;
    for (uint32_t i = order.count;
         i-- && words < SAFE_RANGE && may_host(piece_at(plan, order.items[i]), hinted);) {
        uint32_t id = order.items[i];
        Room room = room_in(plan, id, search->piece);
        if (near && room.first <= room.last)
            add_spots(search, id, room, words, cycles);
        if (room.is_barrier)
            break;
        near = id == branch_of(hinted)->piece ? NEAR_PIECES - 1 : near - (near > 0);
        const Ops *ops = &piece_at(plan, id)->ops;
        for (uint32_t k = 0; k < ops->count; k++) {
            words += words_of(&ops->items[k]);
            cycles += ops->items[k].stalls + (unsigned)!ops->items[k].pairs;
        }
    }
    free(order.items);
}

/* Schedules the piece again with its hint, so that the target is calculated early. */
static void schedule_with_hint(Plan *plan, uint32_t piece)
{
    Ops ops = {0}, *old = &piece_at(plan, piece)->ops;
    for (uint32_t i = 0; i < old->count; i++)
        if (!opcode_is_nop(old->items[i].code.opcode))
            VECTOR_PUSH(ops, old->items[i]);
    ops_insert(&ops, ops.count - 1, hint_for(plan, piece));
    Task task = plan_task(plan, piece, &ops);
    task.own_hint = ops.count - 2;
    int32_t ready[REGISTER_COUNT + 1] = {0};
    schedule_block(&task, ready, old);
    free(ops.items);
    for (uint32_t i = old->count; i--;) {
        if (old->items[i].code.opcode->kind == KIND_HINT && old->items[i].piece == piece) {
            give_lead(plan, (Spot){piece, i}, piece);
            return;
        }
    }
}

/* A hint on a conditional branch says that it is likely. We believe that only of the timed path. */
static bool deserves_hint(const Plan *plan, const Piece *piece)
{
    const Op *branch = branch_of(piece);
    return can_be_hinted(branch) && (!opcode_is_conditional(branch->code.opcode) ||
                                     (branch->taken && plan->body.regions[piece->region].is_on_path));
}

static bool has_anchored_hint(const Plan *plan, Window window, uint32_t piece)
{
    FOR_EACH_PIECE (id, plan, window) {
        const Ops *ops = &piece_at(plan, id)->ops;
        for (uint32_t i = 0; i < ops->count; i++)
            if (ops->items[i].anchored && ops->items[i].piece == piece)
                return true;
    }
    return false;
}

bool improve_hint(Plan *plan, Window window, uint32_t piece)
{
    if (!deserves_hint(plan, piece_at(plan, piece)) || has_anchored_hint(plan, window, piece))
        return false;
    Trial trial;
    trial_begin(&trial, plan, window);
    Search search = {.plan = plan, .piece = piece};
    remove_hints(plan, window, piece);
    find_spots(&search, window);
    trial_offer(&trial);
    for (uint32_t i = 0; i < search.spots.count; i++) {
        remove_hints(plan, window, piece);
        put_hint(plan, search.spots.items[i], piece);
        give_lead(plan, search.spots.items[i], piece);
        trial_offer(&trial);
    }
    free(search.spots.items);
    if (piece_at(plan, piece)->role == ROLE_REGION &&
        (window.first == 0 || room_in(plan, piece, piece).is_barrier)) {
        remove_hints(plan, window, piece);
        schedule_with_hint(plan, piece);
        trial_offer(&trial);
    }
    return trial_end(&trial, true);
}
