/* What follows the listing's last line: the legend, the totals, and what they rest on. */
#include "listing.h"

static const char legend[] =
    "   0 1  the pipe: even or odd      D  issued as a pair      d  a pair that a dependency split\n"
    "   The digits are the cycles, mod 10, from issue to result. Before them, the cycles waited:\n"
    "   -  operand or floating-point unit    b  branch miss    h  hint    f  fetch    c  channel retry\n"
    "   ^  under a branch: the way that it is taken to go and the cycles lost, (the other way), its hint\n";

static void put_totals(Listing *listing, const Totals *totals, const char *name)
{
    put_number(listing, totals->cycles, 10);
    put_number(listing, totals->instructions, 14);
    put_fixed(listing, totals->cycles_per_instruction, 2, 7);
    put_fixed(listing, 100 * totals->dual_issue_rate, 1, 11);
    put_text(listing, "%  ");
    put_name(listing, name);
    put_text(listing, "\n");
    if (!totals->cycles)
        return;
    put_spaces(listing, 12);
    put_text(listing, "= ");
    put_causes(listing, &totals->causes);
}

static void list_functions(Listing *listing)
{
    const Timing *timing = listing->timing;
    put_heading(listing, "Functions, for one pass (every instruction once; loops are not repeated)");
    put_text(listing, "    cycles  instructions    CPI  dual issue  function\n");
    for (uint32_t f = 0; f < timing->program->functions.count; f++)
        if (timing->functions[f].selected)
            put_totals(listing, &timing->functions[f].totals,
                       timing->program->functions.items[f].display_name);
    put_totals(listing, &timing->totals,
               timing->program->skipped.count ? "total, without the code skipped" : "total");
}

static void put_line_cost(Listing *listing, const LineCost *cost)
{
    const Timing *timing = listing->timing;
    put_number(listing, cost->cycles, 10);
    put_number(listing, cost->stall_cycles, 9);
    put_fixed(listing, 100.0 * (double)cost->cycles / (double)timing->totals.cycles, 1, 7);
    put_text(listing, "%  ");
    if (cost->label) {
        put_name(listing, cost->label);
    } else if (cost->source.line) {
        put_name(listing, timing->program->source_files.items[cost->source.file]);
        put_text(listing, ":");
        put_number(listing, cost->source.line, 0);
    } else {
        put_text(listing, "(no source line)");
    }
    put_text(listing, "\n");
}

static void list_lines(Listing *listing)
{
    const Timing *timing = listing->timing;
    if (!timing->lines_are_labels) {
        put_heading(listing, "Source lines, for one pass");
        put_text(listing, "    cycles  stalled   share  line\n");
    } else if (timing->lines.count) {
        put_heading(listing, "Labels, for one pass (compile with -g to get source lines)");
        put_text(listing, "    cycles  stalled   share  label\n");
    }
    for (uint32_t i = 0; i < timing->lines.count; i++)
        put_line_cost(listing, &timing->lines.items[i]);
}

static void put_item(Listing *listing, const char *subject, const char *sentence)
{
    put_text(listing, "   ");
    if (subject) {
        put_name(listing, subject);
        put_text(listing, ": ");
    }
    put_name(listing, sentence);
    put_text(listing, "\n");
}

static void list_caveats(Listing *listing)
{
    const Timing *timing = listing->timing;
    const Program *program = timing->program;
    put_heading(listing, "Assumed");
    for (uint32_t i = 0; i < timing->assumptions.count; i++)
        put_item(listing, NULL, timing->assumptions.items[i]);
    for (uint32_t i = 0; i < program->notes.count; i++)
        put_item(listing, NULL, program->notes.items[i]);
    for (uint32_t f = 0; f < program->functions.count; f++)
        if (timing->functions[f].selected && timing->functions[f].problem)
            put_item(listing, program->functions.items[f].display_name, timing->functions[f].problem);
    put_heading(listing, "Not counted");
    for (uint32_t i = 0; i < program->skipped.count; i++)
        put_item(listing, program->skipped.items[i].name, program->skipped.items[i].reason);
    for (uint32_t i = 0; i < timing->not_counted.count; i++)
        put_item(listing, NULL, timing->not_counted.items[i]);
}

void list_totals(Listing *listing)
{
    put_heading(listing, "Legend");
    put_text(listing, legend);
    list_functions(listing);
    list_lines(listing);
    list_loops(listing);
    list_stretch(listing);
    list_caveats(listing);
}
