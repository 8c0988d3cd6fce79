/* What follows the listing's last line: the legend, the totals, and what they rest on. */
#include "listing.h"

#include "execution.h"
#include "report/common/caveats.h"

static const char legend[] =
    "   0 1  the pipe: even or odd      D  issued as a pair      d  a pair that a dependency split\n"
    "   The digits are the cycles, mod 10, from issue to result. Before them, the cycles waited:\n"
    "   -  operand or floating-point unit    b  branch miss    h  hint    f  fetch    c  channel retry\n"
    "   r  a read of the decrementer or of a status from the MFC\n"
    "   ^  under a branch: the way that it is taken to go and the cycles lost, (the other way), its hint\n";

static void put_totals(Printer *out, const Totals *totals, const char *name)
{
    print_number(out, totals->cycles, 10);
    print_number(out, totals->instructions, 14);
    put_fixed(out, totals->cycles_per_instruction, 2, 7);
    put_fixed(out, 100 * totals->dual_issue_rate, 1, 11);
    print_string(out, "%  ");
    print_line(out, name);
    put_causes(out, &totals->causes);
}

static void list_functions(const Listing *listing)
{
    const Timing *timing = listing->timing;
    put_heading(listing, "Functions, for one pass (every instruction once; loops are not repeated)");
    print_string(listing->out, "    cycles  instructions    CPI  dual issue  function\n");
    for (uint32_t f = 0; f < timing->program->functions.count; f++)
        if (timing->functions[f].selected)
            put_totals(listing->out, &timing->functions[f].totals,
                       timing->program->functions.items[f].display_name);
    put_totals(listing->out, &timing->totals,
               timing->program->skipped.count ? "total, without the code skipped" : "total");
}

static void put_line_cost(const Listing *listing, const LineCost *cost)
{
    const Timing *timing = listing->timing;
    print_number(listing->out, cost->cycles, 10);
    print_number(listing->out, cost->stall_cycles, 9);
    put_fixed(listing->out, 100.0 * (double)cost->cycles / (double)timing->totals.cycles, 1, 7);
    print_string(listing->out, "%  ");
    if (cost->label) {
        print_text(listing->out, cost->label);
    } else if (cost->source.line) {
        print_file_and_line(listing->out, timing->program->source_files.items[cost->source.file],
                            cost->source.line);
    } else {
        print_string(listing->out, "(no source line)");
    }
    print_string(listing->out, "\n");
}

static void list_lines(const Listing *listing)
{
    const Timing *timing = listing->timing;
    const LineCosts *lines = listing->options->compact ? &timing->lines : &timing->compiled_lines;
    if (!timing->lines_are_labels) {
        put_heading(listing, "Source lines, for one pass");
        print_string(listing->out, "    cycles  stalled   share  line\n");
    } else if (timing->lines.count) {
        put_heading(listing, "Labels, for one pass (compile with -g to get source lines)");
        print_string(listing->out, "    cycles  stalled   share  label\n");
    }
    for (uint32_t i = 0; i < lines->count; i++)
        put_line_cost(listing, &lines->items[i]);
}

static void put_item(const Listing *listing, const char *subject, const char *sentence)
{
    print_string(listing->out, "   ");
    if (subject) {
        print_text(listing->out, subject);
        print_string(listing->out, ": ");
    }
    print_line(listing->out, sentence);
}

static void list_caveats(const Listing *listing)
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
    for (uint32_t i = 0; timing->execution && i < timing->execution->notes.count; i++)
        put_item(listing, "The run", timing->execution->notes.items[i]);
    put_heading(listing, timing->run ? "Not counted in the chart and the static figures" : "Not counted");
    for (uint32_t i = 0; i < program->skipped.count; i++)
        put_item(listing, program->skipped.items[i].name, program->skipped.items[i].reason);
    for (uint32_t i = 0; i < timing->not_counted.count; i++)
        put_item(listing, NULL, timing->not_counted.items[i]);
}

void list_totals(const Listing *listing)
{
    put_heading(listing, "Legend");
    print_string(listing->out, legend);
    list_functions(listing);
    list_lines(listing);
    list_loops(listing);
    list_stretch(listing);
    list_run(listing);
    if (listing->options->compact && !listing->options->all_caveats) {
        print_string(listing->out, " \n");
        print_caveats(listing->out, " ", listing->timing, 1, false);
    } else {
        list_caveats(listing);
    }
}
