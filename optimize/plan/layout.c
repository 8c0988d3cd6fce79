/* A pair must start at a multiple of 8, fetch needs a free cycle of the local store in each line, and a long
 * run from a hinted target needs GCC's two hbrp against the hang. */
#include <stdlib.h>

#include "optimize/plan/plan.h"

/* GCC guards a run of 30 words or more. Where the original has a guard, we keep it for such a run. */
enum { GCC_GUARDED_RUN = 30, LINE_WORDS = LINE_BYTES / 4, NO_STREAK = -1 };

/* A hinted target, at word `start`, that still lacks one or both of its hbrp. */
typedef struct {
    uint32_t start;
    bool has_first;
} OpenGuard;

typedef struct {
    Plan *plan;
    Window window;
    uint32_t address;
    Ops words;
    uint32_t *order; /* the pieces so far, the latest last */
    uint32_t piece_count;
    VECTOR(OpenGuard) guards;
    int streak; /* the cycles since the start of this line, if all kept fetch from the local store (F2) */
} WindowLayout;

static bool is_at_odd_word(const WindowLayout *layout)
{
    return (layout->address / 4 + layout->words.count) % 2;
}

/* Moves the next word to a multiple of 8 by giving the last, which stands alone, a partner at no cost. */
static void realign(WindowLayout *layout)
{
    Ops *words = &layout->words;
    if (!words->count) {
        VECTOR_PUSH(*words, op_make(OP_LNOP));
        return;
    }
    uint32_t last = words->count - 1;
    bool is_odd = opcode_pipe(words->items[last].code.opcode);
    ops_insert(words, last + !is_odd, op_make(is_odd ? OP_NOP : OP_LNOP));
    for (uint32_t i = layout->piece_count; i--;) {
        Piece *piece = plan_piece(layout->plan, layout->order[i]);
        piece->end++;
        if (piece->start <= last)
            break;
        piece->start++;
    }
    for (uint32_t i = 0; i < layout->guards.count; i++)
        layout->guards.items[i].start += layout->guards.items[i].start > last;
}

/* Whether an hbrp at this word would count for a guard. The second must not come too early. */
static bool serves(const OpenGuard *guard, uint32_t word)
{
    return !guard->has_first || word >= guard->start + FIRST_PREFETCH_WITHIN;
}

static void note_prefetch(WindowLayout *layout)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < layout->guards.count; i++) {
        OpenGuard guard = layout->guards.items[i];
        if (!guard.has_first || !serves(&guard, layout->words.count - 1))
            layout->guards.items[kept++] = (OpenGuard){guard.start, true};
    }
    layout->guards.count = kept;
}

static bool takes_port(const Op *op)
{
    return instruction_accesses_memory(&op->code) || op->code.opcode->kind == KIND_HINT;
}

/* `second` may be null. */
static void put_cycle(WindowLayout *layout, const Op *first, const Op *second)
{
    if (second && is_at_odd_word(layout))
        realign(layout);
    bool starts_line = (layout->address / 4 + layout->words.count) % LINE_WORDS == 0;
    const Op *last = second ? second : first;
    VECTOR_PUSH(layout->words, *first);
    if (second)
        VECTOR_PUSH(layout->words, *second);
    layout->plan->pieces.items[layout->order[layout->piece_count - 1]].end = layout->words.count;

    bool goes_on = starts_line || (layout->streak != NO_STREAK && !first->stalls);
    layout->streak = !goes_on || !takes_port(last) ? NO_STREAK : starts_line ? 1 : layout->streak + 1;
    if (last->code.opcode->kind == KIND_PREFETCH)
        note_prefetch(layout);
}

/* Whether an hbrp at this word would serve a guard or, with `is_last_chance`, would come too late for one. */
static bool needs_prefetch(const WindowLayout *layout, uint32_t word, bool is_last_chance)
{
    for (uint32_t i = 0; i < layout->guards.count; i++) {
        const OpenGuard *guard = &layout->guards.items[i];
        uint32_t due = guard->start + (guard->has_first ? SECOND_PREFETCH_WITHIN : FIRST_PREFETCH_WITHIN) - 1;
        if (is_last_chance ? word > due : serves(guard, word))
            return true;
    }
    return false;
}

/* Lays out the cycle that starts with this op, and gives the number of ops in it. */
static uint32_t put_ops(WindowLayout *layout, const Op *op, uint32_t ops_ahead)
{
    bool is_even = !opcode_pipe(op->code.opcode);
    bool has_room =
        !op->pairs && is_even && machine_issue_cycles(layout->plan->machine, op->code.opcode) == 1;
    uint32_t pair_end = layout->words.count + is_at_odd_word(layout) + 2;
    bool is_host = has_room && needs_prefetch(layout, pair_end - 1, false);
    /* The word at which this cycle's hbrp would stand or, at the latest, that of one put in after it. */
    uint32_t latest = is_host                   ? pair_end - 1
                      : op->pairs || op->padded ? pair_end + 1
                                                : layout->words.count + 2;
    uint32_t to_third_line = 2 * LINE_WORDS - (layout->address / 4 + layout->words.count) % LINE_WORDS;
    bool starves = layout->streak == FETCH_WINDOW - 1 && !op->stalls && takes_port(op + op->pairs) &&
                   ops_ahead + ops_ahead / 8 > to_third_line;
    if (starves || needs_prefetch(layout, latest, true)) {
        Op prefetch = op_make(OP_HBRP);
        put_cycle(layout, &prefetch, NULL);
        return 0;
    }
    if (op->pairs || !(is_host || op->padded)) {
        put_cycle(layout, op, op->pairs ? op + 1 : NULL);
        return 1U + op->pairs;
    }
    Op partner = op_make(is_host ? OP_HBRP : is_even ? OP_LNOP : OP_NOP);
    put_cycle(layout, is_even ? op : &partner, is_even ? &partner : op);
    return 1;
}

/* The ops that run in line from a piece on, as far as that matters for fetch. */
static uint32_t ops_in_line(const Plan *plan, uint32_t id)
{
    uint32_t count = 0;
    for (uint32_t pieces = 0; id != NO_INDEX && pieces < 2 * LINE_WORDS;
         id = plan_piece(plan, id)->next, pieces++) {
        const Op *branch = branch_of(plan_piece(plan, id));
        count += plan_piece(plan, id)->ops.count;
        if (branch && ends_run(branch->code.opcode, branch->taken))
            break;
    }
    return count;
}

static void put_pieces(WindowLayout *layout)
{
    Plan *plan = layout->plan;
    layout->words.count = layout->piece_count = layout->guards.count = 0;
    layout->streak = NO_STREAK;
    FOR_EACH_PIECE (id, plan, layout->window) {
        Piece *piece = plan_piece(plan, id);
        piece->start = piece->end = layout->words.count;
        layout->order[layout->piece_count++] = id;
        if (piece->is_guarded)
            VECTOR_PUSH(layout->guards, (OpenGuard){piece->start, false});
        uint32_t in_line = piece->ops.count >= FETCH_WINDOW / 2 ? ops_in_line(plan, id) : 0;
        for (uint32_t i = 0; i < piece->ops.count;)
            i += put_ops(layout, &piece->ops.items[i], in_line > i ? in_line - i : 0);
    }
}

/* Our own hints lead to some pieces; a caller's or a callee's may lead to others. */
static bool may_be_hinted_to(const WindowLayout *layout, uint32_t position)
{
    const Plan *plan = layout->plan;
    uint32_t id = layout->order[position];
    if (plan_piece(plan, id)->is_hint_target)
        return true;
    if (id >= plan->region_count || plan->regions[id].guard == GUARD_MISSING)
        return false;
    return !id || plan->flow.blocks[id].is_entry || instruction_calls_out(plan->regions[id - 1].last);
}

/* Says whether any further piece needs a guard. */
static bool find_guards(WindowLayout *layout, const bool *is_hinted)
{
    bool found = false;
    uint32_t run_end = layout->words.count;
    for (uint32_t i = layout->piece_count; i--;) {
        Piece *piece = plan_piece(layout->plan, layout->order[i]);
        const Op *branch = branch_of(piece);
        if (branch && ends_run(branch->code.opcode, is_hinted[piece->end - 1]))
            run_end = piece->end - 1;
        bool had_guard = layout->plan->regions[piece->region].guard == GUARD_PRESENT;
        if (!piece->is_guarded && run_end - piece->start >= (had_guard ? GCC_GUARDED_RUN : HANG_RUN) &&
            may_be_hinted_to(layout, i))
            found = piece->is_guarded = true;
    }
    return found;
}

/* Code that is not laid out is given a constant address, so that no analysis looks for it. */
static Immediate target_of(const WindowLayout *layout, const Op *branch)
{
    const Plan *plan = layout->plan;
    Immediate target = branch->code.immediate;
    if (branch->piece != NO_INDEX && plan_piece(plan, branch->piece)->stamp == plan->stamp)
        return (Immediate){(int32_t)(layout->address + 4 * plan_piece(plan, branch->piece)->start),
                           plan->function->section, NO_INDEX};
    return target.section >= 0 ? (Immediate){target.value, SECTION_CONSTANT, NO_INDEX} : target;
}

/* A hint that cannot reach its branch becomes an lnop. */
static void resolve_hint(WindowLayout *layout, uint32_t word, bool *is_hinted)
{
    Op *hint = &layout->words.items[word];
    const Piece *named = plan_piece(layout->plan, hint->piece);
    hint->code.hinted_branch = NO_INDEX;
    if (named->stamp != layout->plan->stamp)
        return;
    uint32_t branch = named->end - 1;
    if (MAXIMUM(branch, word) - MINIMUM(branch, word) >= HINT_RANGE) {
        *hint = op_make(OP_LNOP);
        return;
    }
    const Op *op = branch_of(named);
    is_hinted[branch] = true;
    hint->code.hinted_branch = layout->address + 4 * branch;
    if (!opcode_is_indirect(op->code.opcode))
        hint->code.immediate = target_of(layout, op);
    if (op->piece != NO_INDEX)
        plan_piece(layout->plan, op->piece)->is_hint_target = true;
}

static void resolve_targets(WindowLayout *layout, bool *is_hinted)
{
    for (uint32_t i = 0; i < layout->words.count; i++) {
        Op *op = &layout->words.items[i];
        if (op->code.opcode->kind == KIND_HINT)
            resolve_hint(layout, i, is_hinted);
        else if (opcode_links(op->code.opcode) &&
                 !instruction_is_call(&op->code, layout->plan->function->section))
            op->code.immediate.value = (int32_t)(layout->address + 4 * i + 4);
        else if (opcode_is_branch(op->code.opcode))
            op->code.immediate = target_of(layout, op);
        op->code.address = layout->address + 4 * i;
    }
}

Ops lay_out(Plan *plan, Window window, uint32_t address)
{
    uint32_t pieces = 0;
    plan->stamp++;
    FOR_EACH_PIECE (id, plan, window) {
        Piece *piece = plan_piece(plan, id);
        piece->stamp = plan->stamp;
        piece->is_hint_target = piece->is_guarded = false;
        pieces++;
    }
    WindowLayout layout = {plan, window, address, .order = alloc_zeroed(pieces, sizeof(uint32_t))};
    for (bool is_unguarded = true; is_unguarded;) {
        put_pieces(&layout);
        bool *is_hinted = alloc_zeroed(layout.words.count, sizeof *is_hinted);
        resolve_targets(&layout, is_hinted);
        is_unguarded = find_guards(&layout, is_hinted);
        free(is_hinted);
    }
    plan->word_count = layout.words.count;
    free(layout.order);
    free(layout.guards.items);
    return layout.words;
}
