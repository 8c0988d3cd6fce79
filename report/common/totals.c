/* Prints a result's totals. */
#include "totals.h"

#include <inttypes.h>
#include <string.h>

#include "execution.h"
#include "phrases.h"
#include "places.h"
#include "table.h"

/* The total counts each function that nothing calls, as a library has many. A run would not. */
static const char *describe_main_share(Arena *arena, const Timing *timing)
{
    const Program *program = timing->program;
    uint32_t start = NO_INDEX, roots = 0;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        if (!timing->functions[f].selected)
            return "";
        if (!timing->estimate.functions[f].is_root)
            continue;
        roots++;
        if (function_starts_program(program, function))
            start = f;
    }
    if (start == NO_INDEX || roots == 1)
        return "";
    return arena_printf(arena, "; %s from %s, and the rest from %u function%s that nothing calls",
                        figure(timing->estimate.functions[start].total_inclusive).text,
                        program->functions.items[start].display_name, roots - 1, plural(roots - 1));
}

const char *basis_subject(const Timing *timing)
{
    bool is_from_trips = timing->estimate.basis != BASIS_ASSUMED;
    for (uint32_t l = 0; l < timing->loops.count; l++)
        is_from_trips |= timing->loops.items[l].trips_basis == BASIS_ASSUMED;
    return is_from_trips ? "trip counts" : "branch probabilities";
}

static const char *describe_estimate(Arena *arena, const Timing *timing)
{
    const char *text =
        arena_printf(arena, "%s%s cycle%s", figure(timing->estimate.selected.cycles).text,
                     timing->estimate.lower ? "+" : "", plural(timing->estimate.selected.cycles));
    if (timing->estimate.basis != BASIS_NONE)
        text = arena_printf(arena, "%s, with %s %s", text, basis_name(timing->estimate.basis),
                            basis_subject(timing));
    text = arena_printf(arena, "%s%s", text, describe_main_share(arena, timing));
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
    const char *text =
        arena_printf(arena, "%s cycle%s (%s) along", figure(stretch->cycles).text, plural(stretch->cycles),
                     describe_causes(arena, stretch->causes.cycles, 0));
    for (uint32_t i = 0; i < stretch->path.run_count && i < MOST_RUNS; i++)
        text = arena_printf(arena, "%s 0x%x-0x%x", text,
                            program->instructions.items[stretch->path.runs[i].first].address,
                            program->instructions.items[stretch->path.runs[i].last].address);
    return stretch->path.run_count > MOST_RUNS ? arena_printf(arena, "%s ...", text) : text;
}

static const char *describe_end(Arena *arena, const Execution *execution)
{
    const uint32_t *result = execution->result;
    const char *name =
        execution->entry == NO_INDEX ? "" : execution->program.functions.items[execution->entry].display_name;
    if (execution->end == END_RETURNED)
        return arena_printf(arena, "%s returned, with $3 = %08x %08x %08x %08x", name, result[0], result[1],
                            result[2], result[3]);
    if (execution->end == END_EXITED || !execution->backtrace.count)
        return execution->message;
    return arena_printf(
        arena, "%s, at %s. The figures are those so far.", execution->message,
        place_of_instruction(arena, &execution->program, execution->backtrace.instructions[0]));
}

static const char *describe_time(Arena *arena, double cycles)
{
    double seconds = cycles / CLOCK_HERTZ;
    if (seconds >= 1)
        return arena_printf(arena, "%.3g s", seconds);
    return seconds >= 1e-3 ? arena_printf(arena, "%.3g ms", seconds * 1e3)
                           : arena_printf(arena, "%.3g us", seconds * 1e6);
}

void print_run_totals(Printer *out, const char *prefix, const Timing *timing)
{
    Arena arena = {0};
    const Execution *execution = timing->execution;
    const CostSum *whole = &timing->run->whole;
    print_paragraph(out, prefix, "Run:",
                    arena_printf(&arena, "%.0f cycle%s (%s at 3.2 GHz), %.0f instruction%s, CPI %.2f",
                                 whole->cycles, plural(whole->cycles), describe_time(&arena, whole->cycles),
                                 whole->instructions, plural(whole->instructions),
                                 whole->cycles / MAXIMUM(whole->instructions, 1)));
    if (whole->cycles > 0)
        print_paragraph(out, prefix, "", describe_causes(&arena, timing->run->whole_breakdown.causes, 0));
    if (execution->whole_instructions != execution->instructions)
        print_paragraph(out, prefix, "Stretch:",
                        arena_printf(&arena,
                                     "only the stretch is counted, which began %" PRIu64
                                     " time%s; the whole run took %" PRIu64 " cycle%s",
                                     execution->stretch_passes, plural((double)execution->stretch_passes),
                                     execution->whole_cycles, plural((double)execution->whole_cycles)));
    if (timing->run->selected.instructions != whole->instructions)
        print_paragraph(out, prefix, "Selected:",
                        arena_printf(&arena,
                                     "the functions that --function names take %.0f of these cycles "
                                     "themselves; shares are of that",
                                     timing->run->selected.cycles));
    if (execution->transfers.commands.count)
        print_paragraph(out, prefix, "Transfers:", transfers_verdict(&arena, execution));
    print_paragraph(out, prefix, "End:", describe_end(&arena, execution));
    arena_free(&arena);
}

static void print_static_totals(Printer *out, const Timing *timing)
{
    Arena arena = {0};
    const Totals *totals = &timing->totals;
    double cycles = (double)totals->cycles, instructions = (double)totals->instructions;
    print_paragraph(out, "", "One pass:",
                    arena_printf(&arena, "%.0f cycle%s, %.0f instruction%s, CPI %.2f, %.0f%% dual issue",
                                 cycles, plural(cycles), instructions, plural(instructions),
                                 totals->cycles_per_instruction, 100 * totals->dual_issue_rate));
    if (totals->cycles)
        print_paragraph(out, "", "", describe_causes(&arena, totals->causes.cycles, 0));
    if (!timing->machine.classic)
        print_paragraph(out, "", "Estimated:", describe_estimate(&arena, timing));
    if (timing->stretch)
        print_paragraph(out, "", "Stretch:", describe_stretch(&arena, timing->program, timing->stretch));
    arena_free(&arena);
}

void print_totals(Printer *out, const Timing *timing)
{
    print_colored(out, "1", timing->program->path);
    print_format(out, " on %s\n", march_name(timing->machine.march));
    if (timing->program->skipped.count)
        print_paragraph(out, "", "Incomplete:", "the totals leave out the skipped code that is named below");
    if (timing->run)
        print_run_totals(out, "", timing);
    else
        print_static_totals(out, timing);
}
