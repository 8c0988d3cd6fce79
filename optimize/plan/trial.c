/* Tries changes to a plan: lays a window out as a program of one function, and times that. */
#include <stdlib.h>

#include "optimize/plan/plan.h"

/* In instructions. A window reaches back as far as a hint does. */
enum { WHOLE_LIMIT = 400, LOOP_LIMIT = 256, MARGIN_AFTER = 32 };
/* In regions, since many small ones take far longer to time than their instructions would suggest. */
enum { MOST_BEFORE = 16, MOST_AFTER = 4 };

/* Code off the timed path counts a little, through the one pass. */
static const double one_pass_weight = 0.05, word_weight = 0.02;

static uint32_t size_of(const Body *body, uint32_t first, uint32_t end)
{
    return body->regions[end - 1].first + body->regions[end - 1].count - body->regions[first].first;
}

Window window_around(const Plan *plan, uint32_t region)
{
    const Body *body = &plan->body;
    if (body->function->count <= WHOLE_LIMIT)
        return (Window){0, body->count, region};
    Window window = {region, region + 1, region};
    for (uint32_t last = region; last < body->count && size_of(body, region, last + 1) <= LOOP_LIMIT;
         last++) {
        uint32_t head = body->regions[last].target;
        if (head <= window.first && size_of(body, head, last + 1) <= LOOP_LIMIT)
            window = (Window){head, last + 1, region};
    }
    uint32_t first = window.first, last = window.end - 1;
    while (window.first && first - window.first < MOST_BEFORE &&
           (window.first == first || size_of(body, window.first, region) < HINT_RANGE))
        window.first--;
    while (window.end < body->count && window.end - last <= MOST_AFTER &&
           size_of(body, last, window.end) < body->regions[last].count + MARGIN_AFTER)
        window.end++;
    return window;
}

void plan_guides(const Plan *plan, Window window, Guide *guides)
{
    FOR_EACH_PIECE (id, plan, window) {
        const Piece *piece = &plan->pieces.items[id];
        if (piece->passes > 0 && piece->start < plan->word_count)
            guides[piece->start].passes = piece->passes;
        const Op *branch = branch_of(piece);
        if (!branch)
            continue;
        /* The path must not leave a window before it has reached the focus. */
        bool escapes = branch->piece != NO_INDEX && plan->pieces.items[branch->piece].stamp != plan->stamp &&
                       piece->region < window.focus;
        guides[piece->end - 1].has_way = true;
        guides[piece->end - 1].taken = branch->taken && !escapes;
    }
}

static Cost cost_of_timing(const Plan *plan, Window window, const Timing *timing)
{
    const FunctionTiming *timed = timing->functions;
    uint32_t words = timing->program->instructions.count;
    Cost cost = {timing->estimate.functions[0].self +
                     (timed->loop_count ? one_pass_weight : 1) * (double)timed->totals.cycles +
                     word_weight * words,
                 0, 0};
    const Piece *start = &plan->pieces.items[plan_loop_start(plan, window.focus)];
    if (start->passes > 0 && start->start < words && timing->loop_of[start->start] != NO_INDEX)
        cost.loop_cycles =
            timing->loops.items[timing->loop_of[start->start]].steady.cycles / start->iterations;
    return cost;
}

/* By rule H3 a branch keeps its hint if the next hint is under 8 instructions old. One measured loop
 * supports that, and if it is off, every iteration misses. So no change may add such an overlap to a loop. */
static uint32_t count_overlaps(const Plan *plan, const Ops *words)
{
    uint32_t count = 0;
    for (const Op *hint = words->items; hint < words->items + words->count; hint++) {
        if (hint->code.opcode->kind != KIND_HINT || hint->code.hinted_branch == NO_INDEX)
            continue;
        const Piece *hinted = &plan->pieces.items[hint->piece];
        if (!plan->body.regions[hinted->region].loop)
            continue;
        for (uint32_t i = hinted->end - MINIMUM(hinted->end, HINT_LEAD); i < hinted->end; i++)
            count += words->items[i].code.opcode->kind == KIND_HINT && words->items[i].piece != hint->piece;
    }
    return count;
}

static Cost cost_of(Plan *plan, Window window)
{
    const Program *original = plan->body.program;
    uint32_t address = original->instructions.items[plan->body.regions[window.first].first].address;
    Ops words = lay_out(plan, window, window.first ? address & ~7U : address);
    if (!words.count) {
        free(words.items);
        return (Cost){0};
    }
    Instruction *code = alloc_resize(NULL, words.count, sizeof *code);
    Guide *guides = alloc_zeroed(words.count, sizeof *guides);
    for (uint32_t i = 0; i < words.count; i++) {
        code[i] = words.items[i].code;
        code[i].source.line = 0;
    }
    plan_guides(plan, window, guides);

    Function function = {"", "", plan->body.function->section, code[0].address, 0, words.count};
    uint32_t only = 0;
    Program view = {.path = original->path,
                    .sections = {original->sections.items, original->sections.count, 0},
                    .symbols = {original->symbols.items, original->symbols.count, 0},
                    .functions = {&function, 1, 0},
                    .functions_by_address = {&only, 1, 0},
                    .instructions = {code, words.count, 0}};
    Timing timing;
    timing_compute(&timing, &view,
                   &(TimingOptions){.machine = plan->options->timing->machine, .guides = guides});
    Cost cost = cost_of_timing(plan, window, &timing);
    cost.overlaps = count_overlaps(plan, &words);
    timing_free(&timing);
    free(guides);
    free(code);
    free(words.items);
    return cost;
}

static void discard(Snapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->count; i++)
        free(snapshot->items[i].piece.ops.items);
    free(snapshot->items);
    *snapshot = (Snapshot){0};
}

static void save(const Trial *trial, Snapshot *snapshot)
{
    discard(snapshot);
    FOR_EACH_PIECE (id, trial->plan, trial->window) {
        SavedPiece saved = {id, trial->plan->pieces.items[id]};
        saved.piece.ops = ops_copy(&saved.piece.ops);
        VECTOR_PUSH(*snapshot, saved);
    }
}

static void restore(const Trial *trial, const Snapshot *snapshot)
{
    Piece *pieces = trial->plan->pieces.items;
    FOR_EACH_PIECE (id, trial->plan, trial->window) {
        free(pieces[id].ops.items);
        pieces[id].ops = (Ops){0};
    }
    for (const SavedPiece *saved = snapshot->items; saved < snapshot->items + snapshot->count; saved++) {
        pieces[saved->id] = saved->piece;
        pieces[saved->id].ops = ops_copy(&saved->piece.ops);
    }
}

void trial_begin(Trial *trial, Plan *plan, Window window)
{
    *trial = (Trial){.plan = plan, .window = window, .cost = cost_of(plan, window)};
    save(trial, &trial->start);
}

void trial_withdraw(Trial *trial)
{
    restore(trial, &trial->start);
}

bool trial_offer(Trial *trial)
{
    Cost cost = cost_of(trial->plan, trial->window);
    bool is_best = cost.total < trial->cost.total && cost.overlaps <= trial->cost.overlaps;
    if (is_best) {
        trial->cost = cost;
        save(trial, &trial->best);
    }
    trial_withdraw(trial);
    return is_best;
}

bool trial_end(Trial *trial, bool adopt)
{
    bool gains = trial->best.count > 0;
    if (gains && adopt)
        restore(trial, &trial->best);
    discard(&trial->start);
    discard(&trial->best);
    return gains;
}
