/* Gathers the caveats of some results, and prints each once. */
#include "caveats.h"

#include <stdlib.h>
#include <string.h>

#include "execution.h"
#include "table.h"

enum { MOST_UNFOLLOWED = 5 };

typedef enum {
    CAVEAT_SKIPPED,
    CAVEAT_UNFOLLOWED,
    CAVEAT_NOTE,
    CAVEAT_ASSUMED,
    CAVEAT_NOT_COUNTED,
    CAVEAT_BRIEF /* a phrase; all of these share one paragraph */
} CaveatKind;

typedef struct {
    CaveatKind kind;
    uint32_t position;
    const char *text;
} Caveat;

typedef VECTOR(Caveat) Caveats;

static void add_caveat(Caveats *caveats, CaveatKind kind, const char *text)
{
    Caveat caveat = {kind, caveats->count, text};
    VECTOR_PUSH(*caveats, caveat);
}

static void add_unfollowed(Caveats *caveats, Arena *arena, const Timing *timing, uint32_t most)
{
    const Program *program = timing->program;
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected && timing->functions[i].problem && count++ < most)
            add_caveat(caveats, CAVEAT_UNFOLLOWED,
                       arena_printf(arena, "%s: %s", program->functions.items[i].display_name,
                                    timing->functions[i].problem));
    if (count > most)
        add_caveat(caveats, CAVEAT_UNFOLLOWED,
                   arena_printf(arena, "%u more, which --format=json names", count - most));
}

static void add_caveats(Caveats *caveats, Arena *arena, const Timing *timing, bool all)
{
    const Program *program = timing->program;
    for (uint32_t i = 0; i < program->skipped.count; i++)
        add_caveat(caveats, CAVEAT_SKIPPED,
                   arena_printf(arena, "%s in %s: %s", program->skipped.items[i].name, program->path,
                                program->skipped.items[i].reason));
    for (uint32_t i = 0; i < program->notes.count; i++)
        add_caveat(caveats, CAVEAT_NOTE, program->notes.items[i]);
    if (timing->execution) {
        for (uint32_t i = 0; i < timing->execution->notes.count; i++)
            add_caveat(caveats, CAVEAT_NOTE, timing->execution->notes.items[i]);
        return;
    }
    add_unfollowed(caveats, arena, timing, all ? MOST_UNFOLLOWED : 1);
    if (!all) {
        for (uint32_t i = 0; i < timing->brief_assumptions.count; i++)
            add_caveat(caveats, CAVEAT_BRIEF, timing->brief_assumptions.items[i]);
        return;
    }
    for (uint32_t i = 0; i < timing->assumptions.count; i++)
        add_caveat(caveats, CAVEAT_ASSUMED, timing->assumptions.items[i]);
    for (uint32_t i = 0; i < timing->not_counted.count; i++)
        add_caveat(caveats, CAVEAT_NOT_COUNTED, timing->not_counted.items[i]);
}

static int by_position(const void *left, const void *right)
{
    const Caveat *a = left, *b = right;
    return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->position, b->position);
}

static int by_text(const void *left, const void *right)
{
    int order = strcmp(((const Caveat *)left)->text, ((const Caveat *)right)->text);
    return order ? order : by_position(left, right);
}

static void drop_repeats(Caveats *caveats)
{
    sort_items(caveats->items, caveats->count, sizeof(Caveat), by_text);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < caveats->count; i++)
        if (!kept || strcmp(caveats->items[i].text, caveats->items[kept - 1].text) != 0)
            caveats->items[kept++] = caveats->items[i];
    caveats->count = kept;
    sort_items(caveats->items, caveats->count, sizeof(Caveat), by_position);
}

void print_caveats(Printer *out, const char *prefix, const Timing *timings, size_t count, bool all)
{
    static const char *const labels[] = {"Skipped:", "Unanalysed:", "Note:", "Assumed:", "Not counted:"};
    Arena arena = {0};
    Caveats caveats = {0};
    for (size_t i = 0; i < count; i++)
        add_caveats(&caveats, &arena, &timings[i], all);
    drop_repeats(&caveats);
    const char *brief = "";
    for (uint32_t i = 0; i < caveats.count; i++) {
        const Caveat *caveat = &caveats.items[i];
        bool is_first = !i || caveat[-1].kind != caveat->kind;
        if (caveat->kind == CAVEAT_BRIEF)
            brief = arena_printf(&arena, "%s%s; ", brief, caveat->text);
        else
            print_paragraph(out, prefix, is_first ? labels[caveat->kind] : "", caveat->text);
    }
    if (!all && count && !timings->run)
        print_paragraph(out, prefix, *brief ? "Assumed:" : "Note:",
                        *brief ? arena_printf(&arena, "%ssee --caveats", brief)
                               : "--caveats says what these figures assume.");
    free(caveats.items);
    arena_free(&arena);
}
