/* Makes charts of the one pass, a loop, the stretch and a run's trace. */
#include "chart.h"

#include <stdlib.h>

#include "execution.h"
#include "sums.h"

/* No result takes as long as this many instructions do, at two a cycle. */
enum { FARTHEST_PRODUCER = 64 };
/* How many periods back a loop's chain is followed, in search of one that ends where it began. */
enum { CHAIN_TRIES = 8 };

void line_table_build(LineTable *table, const Timing *timing)
{
    const Program *program = timing->program;
    const Profile *profile = timing_profile(timing);
    *table = (LineTable){.is_of_input = timing->lines_are_labels && program->text,
                         .count = timing->lines.count,
                         .line_of = timing->line_of};
    if (table->is_of_input) {
        uint32_t *line_of = ARENA_NEW(&table->arena, uint32_t, program->instructions.count);
        for (uint32_t i = 0; i < program->instructions.count; i++) {
            line_of[i] = program->instructions.items[i].line;
            table->count = MAXIMUM(table->count, line_of[i] + 1);
        }
        table->line_of = line_of;
    }
    table->scratch = ARENA_NEW(&table->arena, uint32_t, table->count);
    if (timing->machine.classic)
        return;
    CostSum *costs = ARENA_NEW(&table->arena, CostSum, table->count);
    if (profile->breakdowns)
        table->breakdowns = ARENA_NEW(&table->arena, Breakdown, table->count);
    profile_sum_lines(profile, timing, table->line_of, costs, table->breakdowns);
    table->costs = costs;
}

void line_table_free(LineTable *table)
{
    arena_free(&table->arena);
}

static void add_step(Chart *chart, uint32_t instruction, const Slot *slot)
{
    unsigned wait = slot_wait_cycles(slot), penalty = slot_stall_cycles(slot) - wait;
    VECTOR_PUSH(chart->steps, (ChartStep){.slot = slot,
                                          .start = slot->issue - wait - (int64_t)slot->blocked,
                                          .end = slot->issue + 1 + penalty,
                                          .instruction = instruction,
                                          .producer = NO_INDEX});
}

static void add_step_if_selected(Chart *chart, const Timing *timing, uint32_t instruction, const Slot *slot)
{
    if (timing->functions[program_function_of(timing->program, instruction)].selected)
        add_step(chart, instruction, slot);
}

static void find_producers(Chart *chart, bool repeats)
{
    uint32_t count = chart->steps.count;
    for (uint32_t s = 0; s < count; s++) {
        ChartStep *step = &chart->steps.items[s];
        uint32_t reach = step->slot->cycles[CAUSE_DEPENDENCY] ? FARTHEST_PRODUCER : 0;
        reach = MINIMUM(reach, repeats ? count : s);
        for (uint32_t back = 1; back <= reach && step->producer == NO_INDEX; back++)
            if (chart->steps.items[(s + count - back) % count].instruction == step->slot->producer)
                step->producer = (s + count - back) % count;
    }
}

/* The step that held this one up: its producer, unless it had to wait for something else after that. */
static uint32_t held_by(const Chart *chart, uint32_t s)
{
    const ChartStep *step = &chart->steps.items[s];
    if (step->producer != NO_INDEX && slot_wait_cycles(step->slot) == step->slot->cycles[CAUSE_DEPENDENCY])
        return step->producer;
    return (s ? s : chart->steps.count) - 1;
}

/* Marks the chain that ends in `last` and goes back no further than `first`. It begins at cycle `origin`. */
static void mark_chain(Chart *chart, uint32_t first, uint32_t last, int64_t origin)
{
    for (uint32_t s = last, before;; s = before) {
        ChartStep *step = &chart->steps.items[s];
        before = held_by(chart, s);
        bool is_first = before >= s || before < first;
        step->is_critical = true;
        step->chain_cycles = (uint32_t)(step->end - (is_first ? origin : chart->steps.items[before].end));
        if (is_first)
            return;
    }
}

/* Where the chain that ends in this step ended one period earlier. */
static uint32_t one_period_back(const Chart *chart, uint32_t s)
{
    while (held_by(chart, s) < s)
        s = held_by(chart, s);
    return held_by(chart, s);
}

static void mark_loop_chain(Chart *chart)
{
    const ChartStep *steps = chart->steps.items;
    uint32_t last = chart->steps.count - 1;
    int64_t period = steps[last].end - steps[0].start;
    for (unsigned tries = 0; tries < CHAIN_TRIES; tries++)
        last = one_period_back(chart, last);
    if (one_period_back(chart, last) != last)
        last = chart->steps.count - 1;
    mark_chain(chart, 0, last, steps[last].end - period);
}

static ChartLine *line_of_step(Chart *chart, LineTable *table, uint32_t s)
{
    uint32_t line = table->line_of[chart->steps.items[s].instruction];
    if (!table->scratch[line]) {
        VECTOR_PUSH(chart->lines, (ChartLine){.line = line});
        table->scratch[line] = chart->lines.count;
    }
    return &chart->lines.items[table->scratch[line] - 1];
}

static void sum_by_line(Chart *chart, LineTable *table, uint32_t iterations)
{
    for (uint32_t s = 0; s < chart->steps.count; s++) {
        const ChartStep *step = &chart->steps.items[s];
        ChartLine *line = line_of_step(chart, table, s);
        line->cycles += (double)(slot_cycles(step->slot) + step->slot->blocked);
        line->waited += step->slot->cycles[CAUSE_DEPENDENCY];
        if (step->producer != NO_INDEX)
            line_of_step(chart, table, step->producer)->made_wait += step->slot->cycles[CAUSE_DEPENDENCY];
    }
    for (uint32_t i = 0; i < chart->lines.count; i++) {
        ChartLine *line = &chart->lines.items[i];
        table->scratch[line->line] = 0;
        line->cycles /= iterations;
        line->waited /= iterations;
        line->made_wait /= iterations;
    }
}

Chart chart_of_one_pass(const Timing *timing, LineTable *table)
{
    const Program *program = timing->program;
    Chart chart = {0};
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const Function *function = &program->functions.items[f];
        for (uint32_t i = 0; timing->functions[f].selected && i < function->count; i++)
            add_step(&chart, function->first + i, &timing->slots[function->first + i]);
    }
    find_producers(&chart, false);
    for (uint32_t f = 0, first = 0; f < program->functions.count && first < chart.steps.count; f++) {
        uint32_t count = timing->functions[f].selected ? program->functions.items[f].count : 0;
        if (count)
            mark_chain(&chart, first, first + count - 1, chart.steps.items[first].start);
        first += count;
    }
    sum_by_line(&chart, table, 1);
    return chart;
}

static Chart chart_of_schedule(const Timing *timing, LineTable *table, const Schedule *schedule, bool repeats)
{
    Chart chart = {0};
    size_t count = (size_t)schedule->period * schedule->path.instruction_count;
    for (size_t i = 0; i < count; i++)
        add_step_if_selected(&chart, timing, schedule->instructions[i], &schedule->slots[i]);
    find_producers(&chart, repeats);
    sum_by_line(&chart, table, schedule->period);
    if (!count || chart.steps.count != count)
        return chart;
    if (repeats)
        mark_loop_chain(&chart);
    else
        mark_chain(&chart, 0, chart.steps.count - 1, chart.steps.items[0].start);
    return chart;
}

Chart chart_of_loop(const Timing *timing, LineTable *table, const LoopTiming *loop)
{
    return loop->problem ? (Chart){0} : chart_of_schedule(timing, table, &loop->steady, true);
}

Chart chart_of_stretch(const Timing *timing, LineTable *table)
{
    return timing->stretch ? chart_of_schedule(timing, table, timing->stretch, false) : (Chart){0};
}

Chart chart_of_trace(const Timing *timing, LineTable *table)
{
    const Execution *execution = timing->execution;
    Chart chart = {0};
    for (uint32_t i = 0; execution && i < execution->trace.count; i++)
        add_step_if_selected(&chart, timing, execution->trace.items[i].instruction,
                             &execution->trace.items[i].slot);
    find_producers(&chart, false);
    sum_by_line(&chart, table, 1);
    return chart;
}

void chart_free(Chart *chart)
{
    free(chart->steps.items);
    free(chart->lines.items);
}
