/* Prints a result's totals and its caveats. */
#include "overview.h"

#include <stdlib.h>
#include <string.h>

#include "table.h"
#include "text.h"

enum { LINE_WIDTH = 100, LABEL_WIDTH = 13, MOST_UNFOLLOWED = 5 };

/* The label, and beside it the text, broken at spaces. */
static void print_paragraph(FILE *out, const char *prefix, const char *label, const char *text)
{
    const size_t room = LINE_WIDTH - LABEL_WIDTH;
    do {
        size_t length = strnlen(text, room + 1);
        if (length > room) {
            length = room;
            while (length && text[length] != ' ')
                length--;
            if (!length)
                length = strcspn(text, " ");
        }
        fprintf(out, "%s%-*s", prefix, LABEL_WIDTH, label);
        text_print_bytes(out, text, length);
        fputc('\n', out);
        text += length + strspn(text + length, " ");
        label = "";
    } while (*text);
}

static const char *describe_causes(Arena *arena, const Causes *causes)
{
    const char *text = "";
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes->cycles[cause] > 0)
            text = arena_printf(arena, "%s%s%s %s", text, *text ? ", " : "", cause_name(cause),
                                figure(causes->cycles[cause]).text);
    return text;
}

static const char *describe_estimate(Arena *arena, const Timing *timing)
{
    const char *text = arena_printf(arena, "%s%s cycles", figure(timing->estimate.selected.cycles).text,
                                    timing->estimate.lower ? "+" : "");
    if (timing->estimate.basis != BASIS_NONE)
        text = arena_printf(arena, "%s, with %s trip counts", text, basis_name(timing->estimate.basis));
    const char *separator = "; + marks a lower estimate, because of ";
    for (unsigned flag = 1; flag < 1U << LOWER_FLAG_COUNT; flag <<= 1)
        if (timing->estimate.lower & flag) {
            text = arena_printf(arena, "%s%s%s", text, separator, lower_name(flag));
            separator = ", ";
        }
    return text;
}

static const char *describe_stretch(Arena *arena, const Program *program, const Schedule *stretch)
{
    enum { MOST_RUNS = 12 };
    const char *text = arena_printf(arena, "%s cycles (%s) along", figure(stretch->cycles).text,
                                    describe_causes(arena, &stretch->causes));
    for (uint32_t i = 0; i < stretch->path.run_count && i < MOST_RUNS; i++)
        text = arena_printf(arena, "%s 0x%x-0x%x", text,
                            program->instructions.items[stretch->path.runs[i].first].address,
                            program->instructions.items[stretch->path.runs[i].last].address);
    return stretch->path.run_count > MOST_RUNS ? arena_printf(arena, "%s ...", text) : text;
}

void print_totals(FILE *out, bool color, const Timing *timing)
{
    Arena arena = {0};
    const Program *program = timing->program;
    const Totals *totals = &timing->totals;
    fputs(color ? "\033[1m" : "", out);
    text_print(out, program->path);
    fprintf(out, "%s on %s\n", color ? "\033[0m" : "", march_name(timing->machine.march));
    if (program->skipped.count)
        print_paragraph(out, "", "Incomplete:", "the totals leave out the skipped code that is named below");
    print_paragraph(out, "", "One pass:",
                    arena_printf(&arena, "%s cycle%s, %s instruction%s, CPI %.2f, %.0f%% dual issue",
                                 figure((double)totals->cycles).text, totals->cycles == 1 ? "" : "s",
                                 figure((double)totals->instructions).text,
                                 totals->instructions == 1 ? "" : "s", totals->cycles_per_instruction,
                                 100 * totals->dual_issue_rate));
    if (totals->cycles)
        print_paragraph(out, "", "", describe_causes(&arena, &totals->causes));
    if (!timing->machine.classic)
        print_paragraph(out, "", "Estimated:", describe_estimate(&arena, timing));
    if (timing->stretch)
        print_paragraph(out, "", "Stretch:", describe_stretch(&arena, program, timing->stretch));
    arena_free(&arena);
}

typedef enum {
    CAVEAT_SKIPPED,
    CAVEAT_UNFOLLOWED,
    CAVEAT_NOTE,
    CAVEAT_ASSUMED,
    CAVEAT_NOT_COUNTED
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

static void add_unfollowed(Caveats *caveats, Arena *arena, const Timing *timing)
{
    const Program *program = timing->program;
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (timing->functions[i].selected && timing->functions[i].problem && count++ < MOST_UNFOLLOWED)
            add_caveat(caveats, CAVEAT_UNFOLLOWED,
                       arena_printf(arena, "%s: %s", program->functions.items[i].display_name,
                                    timing->functions[i].problem));
    if (count > MOST_UNFOLLOWED)
        add_caveat(
            caveats, CAVEAT_UNFOLLOWED,
            arena_printf(arena, "%u more functions, which --format=json names", count - MOST_UNFOLLOWED));
}

static void add_caveats(Caveats *caveats, Arena *arena, const Timing *timing)
{
    const Program *program = timing->program;
    for (uint32_t i = 0; i < program->skipped.count; i++)
        add_caveat(caveats, CAVEAT_SKIPPED,
                   arena_printf(arena, "%s in %s: %s", program->skipped.items[i].name, program->path,
                                program->skipped.items[i].reason));
    add_unfollowed(caveats, arena, timing);
    for (uint32_t i = 0; i < program->notes.count; i++)
        add_caveat(caveats, CAVEAT_NOTE, program->notes.items[i]);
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

void print_caveats(FILE *out, const char *prefix, const Timing *timings, size_t count)
{
    static const char *const labels[] = {"Skipped:", "Unanalysed:", "Note:", "Assumed:", "Not counted:"};
    Arena arena = {0};
    Caveats caveats = {0};
    for (size_t i = 0; i < count; i++)
        add_caveats(&caveats, &arena, &timings[i]);
    drop_repeats(&caveats);
    for (uint32_t i = 0; i < caveats.count; i++) {
        const Caveat *caveat = &caveats.items[i];
        bool is_first = !i || caveat[-1].kind != caveat->kind;
        print_paragraph(out, prefix, is_first ? labels[caveat->kind] : "", caveat->text);
    }
    free(caveats.items);
    arena_free(&arena);
}
