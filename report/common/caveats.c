/* Gathers the caveats of some results, and prints each once. */
#include "caveats.h"

#include <stdlib.h>
#include <string.h>

#include "execution.h"
#include "name_index.h"
#include "table.h"

enum { MOST_UNFOLLOWED = 5 };

typedef enum {
    CAVEAT_SKIPPED,
    CAVEAT_UNFOLLOWED,
    CAVEAT_NOTE,
    CAVEAT_ASSUMED,
    CAVEAT_NOT_COUNTED,
    CAVEAT_BRIEF, /* a phrase; all of these share one paragraph */
    CAVEAT_KIND_COUNT
} CaveatKind;

typedef struct {
    Arena arena;
    VECTOR(const char *) texts[CAVEAT_KIND_COUNT];
} Caveats;

static void add_caveats(Caveats *caveats, CaveatKind kind, const char *const *texts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(caveats->texts[kind], texts[i]);
}

static void add_unfollowed(Caveats *caveats, const Timing *timing, uint32_t most)
{
    const Program *program = timing->program;
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected && timing->functions[i].problem && count++ < most)
            VECTOR_PUSH(caveats->texts[CAVEAT_UNFOLLOWED],
                        arena_printf(&caveats->arena, "%s: %s", program->functions.items[i].display_name,
                                     timing->functions[i].problem));
    if (count > most)
        VECTOR_PUSH(caveats->texts[CAVEAT_UNFOLLOWED],
                    arena_printf(&caveats->arena, "%u more, which --format=json names", count - most));
}

static void gather(Caveats *caveats, const Timing *timing, bool all)
{
    const Program *program = timing->program;
    for (uint32_t i = 0; i < program->skipped.count; i++)
        VECTOR_PUSH(caveats->texts[CAVEAT_SKIPPED],
                    arena_printf(&caveats->arena, "%s in %s: %s", program->skipped.items[i].name,
                                 program->path, program->skipped.items[i].reason));
    add_caveats(caveats, CAVEAT_NOTE, program->notes.items, program->notes.count);
    if (timing->execution) {
        add_caveats(caveats, CAVEAT_NOTE, timing->execution->notes.items, timing->execution->notes.count);
        return;
    }
    add_unfollowed(caveats, timing, all ? MOST_UNFOLLOWED : 1);
    if (!all) {
        add_caveats(caveats, CAVEAT_BRIEF, timing->brief_assumptions.items, timing->brief_assumptions.count);
        return;
    }
    add_caveats(caveats, CAVEAT_ASSUMED, timing->assumptions.items, timing->assumptions.count);
    add_caveats(caveats, CAVEAT_NOT_COUNTED, timing->not_counted.items, timing->not_counted.count);
}

void print_caveats(Printer *out, const char *prefix, const Timing *timings, size_t count, bool all)
{
    static const char *const labels[CAVEAT_KIND_COUNT] = {
        "Skipped:", "Unanalysed:", "Note:", "Assumed:", "Not counted:"};
    Caveats caveats = {0};
    for (size_t i = 0; i < count; i++)
        gather(&caveats, &timings[i], all);
    NameIndex printed = NULL;
    const char *brief = "";
    for (CaveatKind kind = 0; kind < CAVEAT_KIND_COUNT; kind++) {
        const char *label = labels[kind];
        for (uint32_t i = 0; i < caveats.texts[kind].count; i++) {
            const char *text = caveats.texts[kind].items[i];
            if (name_index_find(printed, text, strlen(text)) != NO_INDEX)
                continue;
            name_index_add(&printed, &caveats.arena, text, i);
            if (kind == CAVEAT_BRIEF)
                brief = arena_printf(&caveats.arena, "%s%s; ", brief, text);
            else
                print_paragraph(out, prefix, label, text);
            label = "";
        }
        free((void *)caveats.texts[kind].items);
    }
    if (!all && count && !timings->run)
        print_paragraph(out, prefix, *brief ? "Assumed:" : "Note:",
                        *brief ? arena_printf(&caveats.arena, "%ssee --caveats", brief)
                               : "--caveats says what these figures assume.");
    name_index_free(&printed);
    arena_free(&caveats.arena);
}
