/* --compact: only the instructions, under the source lines that they came from. */
#include "listing.h"

#include <string.h>

#include "report/common/causes.h"
#include "report/common/excerpt.h"
#include "report/common/places.h"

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
    fputc(' ', listing->out);
    put_color(listing, "1");
    text_print(listing->out, place);
    fputs(text ? "  " : "", listing->out);
    text_print(listing->out, text ? text : "");
    put_color(listing, "0");
    fputc('\n', listing->out);
}

static void put_row(const Listing *listing, const Function *function, uint32_t index)
{
    Arena arena = {0};
    const Timing *timing = listing->timing;
    const Slot *slot = &timing->slots[index];
    const char *statement = instruction_statement(&arena, timing->program, function->section, index);
    put_chart(listing, listed(listing, index), slot, index > function->first ? slot - 1 : NULL);
    fputs("  ", listing->out);
    text_print(listing->out, statement);
    if (timing->run)
        fprintf(listing->out, "%*s # %s",
                (int)(STATEMENT_WIDTH - MINIMUM(text_width(statement), STATEMENT_WIDTH)), "",
                describe_runs(&arena, timing->program, timing->run, index));
    fputc('\n', listing->out);
    if (!timing->run)
        put_annotation(listing, 0, listed(listing, index), slot);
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
