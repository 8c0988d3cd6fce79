/* --compact: only the instructions, under the source lines that they came from. */
#include "listing.h"

#include <string.h>

#include "report/common/excerpt.h"
#include "report/common/phrases.h"

enum { STATEMENT_WIDTH = 28 };

/* The text of each of the timing's lines, without its indent; null where the source is missing. */
static const char **read_line_texts(Arena *arena, const Listing *listing)
{
    const Timing *timing = listing->timing;
    const char **texts = ARENA_NEW(arena, const char *, timing->lines.count);
    Excerpt excerpt;
    for (uint32_t position = 0; excerpt_next(&excerpt, timing, listing->options, &position);
         excerpt_free(&excerpt))
        for (uint32_t i = 0; i < excerpt.lines.count; i++) {
            const SourceLine *line = &excerpt.lines.items[i];
            if (!line->cost || !line->length)
                continue;
            const char *text = arena_string(arena, line->text, line->length);
            texts[line->cost - timing->lines.items] = text + strspn(text, " \t");
        }
    return texts;
}

static void put_source_line(const Listing *listing, const char *place, const char *text)
{
    print_string(listing->out, " ");
    print_color(listing->out, "1");
    print_text(listing->out, place);
    print_string(listing->out, text ? "  " : "");
    print_text(listing->out, text ? text : "");
    print_color(listing->out, "0");
    print_string(listing->out, "\n");
}

static void put_row(const Listing *listing, const Function *function, uint32_t index)
{
    Arena arena = {0};
    const Timing *timing = listing->timing;
    const Slot *slot = &timing->slots[index];
    const char *statement = instruction_statement(&arena, timing->program, index);
    put_chart(listing, listed(listing, index), slot, index > function->first ? slot - 1 : NULL);
    print_string(listing->out, "  ");
    print_text(listing->out, statement);
    if (timing->run)
        print_format(listing->out, "%*s # %s",
                     (int)(STATEMENT_WIDTH - MINIMUM(text_width(statement), STATEMENT_WIDTH)), "",
                     describe_runs(&arena, timing->program, timing->run, index));
    print_string(listing->out, "\n");
    if (!timing->run)
        put_annotation(listing, "", listed(listing, index), slot);
    arena_free(&arena);
}

static void list_function(const Listing *listing, Arena *arena, const Function *function, const char **texts)
{
    const Timing *timing = listing->timing;
    put_label(listing, function->display_name, NULL);
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const Symbol *label =
            program_label_at(timing->program, function->section, listed(listing, i)->address);
        if (i > function->first && label && !symbol_is_debugging(label))
            put_label(listing, label->name, NULL);
        uint32_t line = timing->line_of[i];
        if (!timing->lines_are_labels && (i == function->first || line != timing->line_of[i - 1]))
            put_source_line(listing, place_with_inlining(arena, timing->program, &timing->lines.items[line]),
                            texts[line]);
        put_row(listing, function, i);
    }
}

void list_compactly(const Listing *listing)
{
    Arena arena = {0};
    const Program *program = listing->timing->program;
    const char **texts = read_line_texts(&arena, listing);
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (listing->timing->functions[f].selected)
            list_function(listing, &arena, &program->functions.items[f], texts);
    arena_free(&arena);
}
