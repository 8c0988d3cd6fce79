/* Pairs each function and loop with its other version, and sorts the differences. */
#include "changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "execution.h"

/* A function or a loop of one version. */
typedef struct Item {
    const Timing *timing;
    uint32_t index;
    bool is_skipped; /* then `index` is into the program's skipped code */
    const char *key; /* equal keys pair, in order; null pairs with nothing */
    struct Item *partner;
} Item;

typedef VECTOR(Item) Items;
typedef VECTOR(Item *) ItemPointers;
typedef const char *KeyOf(Arena *arena, const Item *item);

static int by_key(const void *left, const void *right)
{
    const Item *a = *(Item *const *)left, *b = *(Item *const *)right;
    int order = strcmp(a->key, b->key);
    return order ? order : ORDER(a, b);
}

static ItemPointers sort_unpaired(Arena *arena, const Items *items, KeyOf *key_of)
{
    ItemPointers sorted = {0};
    for (uint32_t i = 0; i < items->count; i++) {
        Item *item = &items->items[i];
        item->key = item->partner ? NULL : key_of(arena, item);
        if (item->key)
            VECTOR_PUSH(sorted, item);
    }
    sort_items(sorted.items, sorted.count, sizeof(Item *), by_key);
    return sorted;
}

static void pair_by(Arena *arena, const Items sides[2], KeyOf *key_of)
{
    ItemPointers before = sort_unpaired(arena, &sides[BEFORE], key_of);
    ItemPointers after = sort_unpaired(arena, &sides[AFTER], key_of);
    for (uint32_t i = 0, j = 0; i < before.count && j < after.count;) {
        int order = strcmp(before.items[i]->key, after.items[j]->key);
        if (!order) {
            before.items[i]->partner = after.items[j];
            after.items[j]->partner = before.items[i];
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(before.items);
    free(after.items);
}

static const char *function_name(Arena *arena, const Item *item)
{
    (void)arena;
    const Program *program = item->timing->program;
    return item->is_skipped ? program->skipped.items[item->index].name
                            : program->functions.items[item->index].name;
}

/* Static functions of one name in an archive are told apart by their member. */
static const char *member_and_name(Arena *arena, const Item *item)
{
    const char *member = strrchr(item->timing->program->path, '(');
    return member ? arena_printf(arena, "%s%s", member, function_name(arena, item)) : NULL;
}

static const LoopTiming *loop_of(const Item *item)
{
    return &item->timing->loops.items[item->index];
}

/* A compiler's .L3, a numeric label and an offset all change with any edit. */
static const char *loop_label(Arena *arena, const Item *item)
{
    (void)arena;
    const char *name = loop_of(item)->name;
    if (strncmp(name, OPTIMIZER_LABEL, strlen(OPTIMIZER_LABEL)) == 0)
        return NULL;
    const char *stem = strncmp(name, ".L", 2) == 0 ? name + 2 : name;
    return strchr(name, '+') || !stem[strspn(stem, "0123456789")] ? NULL : name;
}

static const char *loop_source_line(Arena *arena, const Item *item)
{
    const LoopTiming *loop = loop_of(item);
    uint32_t line = item->timing->program->instructions.items[loop->header].source.line;
    return line ? arena_printf(arena, "%u:%u", line, loop->depth) : NULL;
}

static const char *loop_depth(Arena *arena, const Item *item)
{
    return arena_printf(arena, "%u", loop_of(item)->depth);
}

static void add_change(Changes *changes, Change change, bool is_before, bool is_after)
{
    double before = change.cycles[BEFORE], after = change.cycles[AFTER];
    if (!is_before || !is_after)
        change.status = is_before ? STATUS_REMOVED : STATUS_ADDED;
    else if (isnan(before) || isnan(after))
        change.status = STATUS_NOT_TIMED;
    else if (fabs(after - before) <= 1e-12 * before) /* sums of fractions differ in their last bits */
        change.status = STATUS_SAME;
    else
        change.status = after > before ? STATUS_SLOWER : STATUS_FASTER;
    change.position = changes->count;
    VECTOR_PUSH(*changes, change);
}

typedef void PairVisitor(Changes *changes, Change change, const Item *const pair[2]);

/* Visits each pair and each item that has no partner, and frees the items. */
static void visit_pairs(Changes *changes, Change change, Items sides[2], PairVisitor *visit)
{
    for (uint32_t i = 0; i < sides[BEFORE].count; i++)
        visit(changes, change, (const Item *[]){&sides[BEFORE].items[i], sides[BEFORE].items[i].partner});
    for (uint32_t i = 0; i < sides[AFTER].count; i++)
        if (!sides[AFTER].items[i].partner)
            visit(changes, change, (const Item *[]){NULL, &sides[AFTER].items[i]});
    free(sides[BEFORE].items);
    free(sides[AFTER].items);
}

/* The counts of a run say nothing against those of an estimate. */
static bool differ_in_counts(const LoopMark *before, const LoopMark *after)
{
    return (before && before->is_from_run) != (after && after->is_from_run);
}

static void compare_loop(Changes *changes, Change change, const Item *const pair[2])
{
    change.measure = MEASURE_ITERATION;
    /* One pass through a rewritten loop can be many iterations, or take work from them all. So a loop around
     * one is compared with all of them. */
    for (unsigned side = BEFORE; side <= AFTER; side++)
        change.counts_inner_trips |= pair[side] && loop_of(pair[side])->holds_mark;
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        const LoopTiming *loop = pair[side] ? loop_of(pair[side]) : NULL;
        change.loops[side] = loop ? loop->name : NULL;
        change.cycles[side] = loop && !loop->problem ? loop_iteration_cycles(loop) : NAN;
        if (change.counts_inner_trips && loop && !loop->problem && loop->has_inner_loops) {
            const Item *item = pair[side];
            bool is_comparable = !pair[!side] || !differ_in_counts(loop->mark, loop_of(pair[!side])->mark);
            change.cycles[side] = is_comparable ? loop_nest_cycles(item->timing, item->index) : NAN;
            change.basis = basis_least_sure(change.basis, item->timing->estimate.loops[item->index].basis);
        }
        change.has_inner_loops |= loop && loop->has_inner_loops;
        change.has_calls |= loop && loop->has_calls;
        change.has_fallback |= loop && loop->fallback != NO_INDEX;
    }
    add_change(changes, change, pair[BEFORE], pair[AFTER]);
}

/* The figures of a run that ended badly are only those so far, so they are not compared. */
static double if_run_is_whole(const Timing *timing, double cycles)
{
    return execution_ended_well(timing->execution) ? cycles : NAN;
}

static double run_cycles_with_fallback(const Item *item)
{
    const LoopProfile *loops = item->timing->run->loops;
    uint32_t fallback = loop_of(item)->fallback;
    return loops[item->index].cost.cycles + (fallback == NO_INDEX ? 0 : loops[fallback].cost.cycles);
}

/* Two versions may split the work into iterations differently, so a run's loops are compared whole. */
static void compare_loop_runs(Changes *changes, Change change, const Item *const pair[2])
{
    change.measure = MEASURE_RUN_LOOP;
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        const Item *item = pair[side];
        change.loops[side] = item ? loop_of(item)->name : NULL;
        change.cycles[side] = item ? if_run_is_whole(item->timing, run_cycles_with_fallback(item)) : NAN;
        change.has_calls |= item && item->timing->run->loops[item->index].cost.callee_cycles > 0;
        change.has_fallback |= item && loop_of(item)->fallback != NO_INDEX;
    }
    add_change(changes, change, pair[BEFORE], pair[AFTER]);
}

static void compare_loops(Changes *changes, Change change, const Item *const functions[2])
{
    Arena arena = {0};
    Items loops[2] = {{0}, {0}};
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        const Timing *timing = functions[side]->timing;
        const FunctionTiming *function = &timing->functions[functions[side]->index];
        for (uint32_t i = 0; i < function->loop_count; i++)
            if (!timing->loops.items[function->first_loop + i].is_fallback)
                VECTOR_PUSH(loops[side], (Item){.timing = timing, .index = function->first_loop + i});
    }
    pair_by(&arena, loops, loop_label);
    /* Order is a good guide only if no loop came or went. */
    pair_by(&arena, loops, loops[BEFORE].count == loops[AFTER].count ? loop_depth : loop_source_line);
    visit_pairs(changes, change, loops, functions[AFTER]->timing->run ? compare_loop_runs : compare_loop);
    arena_free(&arena);
}

/* What the loops of a function say about its estimate. */
typedef struct {
    const LoopMark *mark; /* of the first that the optimizer rewrote, or null */
    bool assumes_trips;
    bool has_lost_trips; /* version 0.1.0 pipelined one, and so hid a count that must now be assumed */
} LoopSurvey;

static LoopSurvey survey_loops(const Timing *timing, const FunctionTiming *function)
{
    LoopSurvey survey = {0};
    for (uint32_t i = function->first_loop; i < function->first_loop + function->loop_count; i++) {
        const LoopTiming *loop = &timing->loops.items[i];
        bool is_assumed = loop->trips_basis == BASIS_ASSUMED;
        survey.mark = survey.mark ? survey.mark : loop->mark;
        survey.assumes_trips |= is_assumed;
        survey.has_lost_trips |= is_assumed && loop->kernel && !loop->kernel->is_marked;
    }
    return survey;
}

static void compare_function(Changes *changes, Change change, const Item *const pair[2])
{
    const FunctionTiming *timed[2] = {NULL, NULL};
    LoopSurvey loops[2] = {{0}, {0}};
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        const Item *item = pair[side];
        if (item)
            change.function = function_name(NULL, item);
        if (item && !item->is_skipped) {
            timed[side] = &item->timing->functions[item->index];
            loops[side] = survey_loops(item->timing, timed[side]);
            change.display_name = item->timing->program->functions.items[item->index].display_name;
        }
        if (!timed[side])
            change.cycles[side] = NAN;
        else if (change.measure == MEASURE_RUN_SELF)
            change.cycles[side] =
                if_run_is_whole(item->timing, item->timing->run->functions[item->index].total_self);
        else
            change.cycles[side] = (double)timed[side]->totals.cycles;
    }
    if (!change.display_name)
        change.display_name = change.function;
    /* A faster loop often makes one pass longer: prologues and epilogues are copies of its code. */
    bool is_run = change.measure == MEASURE_RUN_SELF;
    if (is_run || !timed[BEFORE] || !timed[AFTER] ||
        (timed[BEFORE]->kernel_count == timed[AFTER]->kernel_count &&
         !loops[BEFORE].mark == !loops[AFTER].mark))
        add_change(changes, change, pair[BEFORE], pair[AFTER]);
    if (!timed[BEFORE] || !timed[AFTER] || (!timed[BEFORE]->loop_count && !timed[AFTER]->loop_count))
        return;

    compare_loops(changes, change, pair);
    if (is_run)
        return;
    change.measure = MEASURE_ESTIMATE;
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        const FunctionProfile *estimate = &pair[side]->timing->estimate.functions[pair[side]->index];
        /* A guessed count says nothing against the true count of the same loop. */
        bool is_comparable = (!loops[side].has_lost_trips || loops[!side].assumes_trips) &&
                             !differ_in_counts(loops[BEFORE].mark, loops[AFTER].mark);
        change.cycles[side] = is_comparable ? estimate->self : NAN;
        change.basis = basis_least_sure(change.basis, estimate->self_basis);
    }
    add_change(changes, change, true, true);
}

static Items list_functions(ComparedSide version)
{
    Items items = {0};
    for (const Timing *timing = version.timings; timing != version.timings + version.count; timing++) {
        for (uint32_t i = 0; i < timing->program->functions.count; i++)
            if (timing->functions[i].selected)
                VECTOR_PUSH(items, (Item){.timing = timing, .index = i});
        for (uint32_t i = 0; i < timing->program->skipped.count; i++)
            VECTOR_PUSH(items, (Item){.timing = timing, .index = i, .is_skipped = true});
    }
    return items;
}

static int by_importance(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    if (a->status != b->status)
        return ORDER(a->status, b->status);
    if (a->measure != b->measure)
        return ORDER(a->measure, b->measure);
    int order = ORDER(fabs(b->cycles[AFTER] - b->cycles[BEFORE]), fabs(a->cycles[AFTER] - a->cycles[BEFORE]));
    return order ? order : ORDER(a->position, b->position);
}

Changes find_changes(const ComparedSide versions[2])
{
    Arena arena = {0};
    Items functions[2] = {list_functions(versions[BEFORE]), list_functions(versions[AFTER])};
    pair_by(&arena, functions, member_and_name);
    pair_by(&arena, functions, function_name);
    Changes changes = {0};
    bool is_run = versions[AFTER].count && versions[AFTER].timings->run;
    visit_pairs(&changes, (Change){.measure = is_run ? MEASURE_RUN_SELF : MEASURE_ONE_PASS}, functions,
                compare_function);
    sort_items(changes.items, changes.count, sizeof(Change), by_importance);
    arena_free(&arena);
    return changes;
}
