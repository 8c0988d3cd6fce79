/* --compare: what got slower and faster between two inputs, as tables or as JSON. */
#include "compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "changes.h"
#include "report/common/caveats.h"
#include "report/common/table.h"
#include "report/json/json.h"

typedef struct {
    const char *key, *title;
} Words;

static const Words statuses[STATUS_COUNT] = {
    [STATUS_SLOWER] = {"slower", "Slower"},
    [STATUS_FASTER] = {"faster", "Faster"},
    [STATUS_NOT_TIMED] = {"not_timed", "Not timed in both"},
    [STATUS_ADDED] = {"added", "Added"},
    [STATUS_REMOVED] = {"removed", "Removed"},
    [STATUS_SAME] = {"same", "Unchanged"},
};

static const Words measures[] = {
    [MEASURE_ITERATION] = {"cycles_per_iteration", "per iteration"},
    [MEASURE_ESTIMATE] = {"estimated_self", "per call, estimated"},
    [MEASURE_ONE_PASS] = {"cycles", "one pass"},
    [MEASURE_RUN_SELF] = {"run_self", "in the run"},
    [MEASURE_RUN_LOOP] = {"run_loop", "in the run"},
};

static void add_name(Table *table, const Change *change)
{
    const char *before = change->loops[BEFORE], *after = change->loops[AFTER];
    if (!before && !after) {
        table_text(table, change->display_name);
        return;
    }
    bool is_renamed = before && after && strcmp(before, after) != 0;
    const char *inner_loops = change->has_inner_loops ? "; inner loops once" : "";
    if (change->counts_inner_trips)
        inner_loops = "; estimated, with its inner loops";
    const char *fallback = change->measure == MEASURE_RUN_LOOP ? "; with its copy for overlapping pointers"
                                                               : "; if its pointers do not overlap";
    TABLE_PRINTF(table, "loop %s%s in %s%s%s%s", after ? after : before,
                 is_renamed ? arena_printf(&table->arena, " (was %s)", before) : "", change->display_name,
                 inner_loops, change->has_calls ? "; without callees" : "",
                 change->has_fallback ? fallback : "");
}

static void add_row(Table *table, const Change *change)
{
    for (unsigned side = BEFORE; side <= AFTER; side++)
        TABLE_PRINTF(table, "%s", isnan(change->cycles[side]) ? "-" : figure(change->cycles[side]).text);
    double difference = change->cycles[AFTER] - change->cycles[BEFORE];
    if (isnan(difference)) {
        table_blanks(table, 2);
    } else {
        TABLE_PRINTF(table, "%s%s", difference > 0 ? "+" : "", figure(difference).text);
        if (change->cycles[BEFORE] > 0)
            TABLE_PRINTF(table, "%+.1f%%", 100 * difference / change->cycles[BEFORE]);
        else
            table_blanks(table, 1);
    }
    table_text(table, measures[change->measure].title);
    table_basis(table, change->basis);
    add_name(table, change);
}

static void print_version(Printer *out, const char *title, ComparedSide version)
{
    for (const Timing *timing = version.timings; timing != version.timings + version.count; timing++) {
        print_format(out, "%-8s", timing == version.timings ? title : "");
        print_text(out, timing->program->path);
        double cycles = timing->run ? timing->run->whole.cycles : (double)timing->totals.cycles;
        const char *what = !timing->run                              ? "one pass"
                           : execution_ended_well(timing->execution) ? "the run"
                                                                     : "a run that ended badly";
        print_format(out, ", %.0f cycle%s in %s on %s%s\n", cycles, plural(cycles), what,
                     march_name(timing->machine.march),
                     timing->program->skipped.count ? " without its skipped code" : "");
    }
}

static void print_changes(Printer *out, const Changes *changes, bool is_run)
{
    uint32_t at = 0;
    while (at < changes->count && changes->items[at].status != STATUS_SAME) {
        Status status = changes->items[at].status;
        Table table;
        table_start(&table, "Before|After|Change||<Cycles|<Counts|<Name");
        for (; at < changes->count && changes->items[at].status == status; at++)
            add_row(&table, &changes->items[at]);
        print_heading(out, statuses[status].title);
        table_finish(&table, out);
    }
    uint32_t same[COUNT_OF(measures)] = {0};
    for (uint32_t i = at; i < changes->count; i++)
        same[changes->items[i].measure]++;
    uint32_t functions = same[MEASURE_ONE_PASS] + same[MEASURE_RUN_SELF],
             loops = same[MEASURE_ITERATION] + same[MEASURE_RUN_LOOP];
    if (!at || functions || loops)
        print_format(out, "\n%s: %u function%s in %s, %u loop%s\n",
                     at ? statuses[STATUS_SAME].title : "Nothing changed", functions, plural(functions),
                     is_run ? "the run" : "one pass", loops, plural(loops));
    print_string(out, "\n");
}

static void print_verdict(Printer *out, const Execution *before, const Execution *after)
{
    if (!execution_ended_well(before) || !execution_ended_well(after) || !before->cycles)
        return;
    print_format(out, "Change: %+.1f%% in all", 100 * ((double)after->cycles / (double)before->cycles - 1));
    if (before->end == END_RETURNED && before->result[0] != after->result[0])
        print_format(out, "; the first word of $3 differs, 0x%08x against 0x%08x", before->result[0],
                     after->result[0]);
    print_string(out, "\n");
}

static void print_comparison(Printer *out, const ComparedSide versions[2], const Changes *changes,
                             bool all_caveats)
{
    print_version(out, "Before:", versions[BEFORE]);
    print_version(out, "After:", versions[AFTER]);
    bool is_run = versions[BEFORE].count && versions[AFTER].count && versions[AFTER].timings->run;
    if (is_run)
        print_verdict(out, versions[BEFORE].timings->execution, versions[AFTER].timings->execution);
    print_changes(out, changes, is_run);
    print_caveats(out, "", versions[BEFORE].timings, versions[BEFORE].count + versions[AFTER].count,
                  all_caveats);
}

static void write_version(Json *json, const char *key, ComparedSide version)
{
    json_array(json, key);
    for (const Timing *timing = version.timings; timing != version.timings + version.count; timing++) {
        json_object(json, NULL);
        json_string(json, "path", timing->program->path);
        json_integer(json, "cycles", (int64_t)timing->totals.cycles);
        json_run_of_input(json, timing, true);
        json_caveats(json, timing);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_change(Json *json, const Change *change)
{
    json_object(json, NULL);
    json_string(json, "status", statuses[change->status].key);
    json_string(json, "measure", measures[change->measure].key);
    json_string(json, "function", change->function);
    json_string(json, "display_name", change->display_name);
    json_string(json, "loop_before", change->loops[BEFORE]);
    json_string(json, "loop_after", change->loops[AFTER]);
    json_bool(json, "has_inner_loops", change->has_inner_loops);
    json_bool(json, "counts_inner_trips", change->counts_inner_trips);
    json_bool(json, "has_calls", change->has_calls);
    json_bool(json, "has_fallback", change->has_fallback);
    json_number(json, "before", change->cycles[BEFORE]);
    json_number(json, "after", change->cycles[AFTER]);
    json_string(json, "basis", basis_name(change->basis));
    json_end_object(json);
}

static void write_comparison(Printer *out, const ComparedSide versions[2], const Changes *changes)
{
    Json json;
    json_start_report(&json, out, false, versions[AFTER].timings, versions[AFTER].count);
    write_version(&json, "before", versions[BEFORE]);
    write_version(&json, "after", versions[AFTER]);
    json_array(&json, "changes");
    for (uint32_t i = 0; i < changes->count; i++)
        write_change(&json, &changes->items[i]);
    json_end_array(&json);
    json_finish(&json);
}

void report_comparison(Printer *out, const Timing *timings, size_t before_count, size_t count, bool as_json,
                       bool all_caveats)
{
    const ComparedSide versions[2] = {{timings, before_count},
                                      {timings + before_count, count - before_count}};
    Changes changes = find_changes(versions);
    if (as_json)
        write_comparison(out, versions, &changes);
    else
        print_comparison(out, versions, &changes, all_caveats);
    free(changes.items);
}
