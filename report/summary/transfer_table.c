/* A row for each command in the source, and the missing waits. */
#include "summary.h"

#include "report/common/totals.h"

enum { FITTING_COMMANDS = 8, FITTING_WARNINGS = 4 };

static void add_command(Table *table, const Timing *timing, uint32_t index)
{
    const CommandProfile *command = &timing->transfers->commands.items[index];
    Arena *arena = &table->arena;
    table_share(table, (double)command->waited, timing->run->whole.cycles);
    table_cycles(table, (double)command->waited);
    table_cycles(table, (double)command->count);
    table_cycles(table, (double)command->bytes);
    TABLE_PRINTF(table, "%.1f", command_rate(command) * CLOCK_HERTZ / 1e9);
    TABLE_PRINTF(table, "%.0f%%", 100 * command_hidden_share(command));
    TABLE_PRINTF(table, "%s, %s", command->opcode->name,
                 place_of_instruction(arena, timing->program, command->instruction));
    table_text(table,
               command->waiter == NO_INDEX ? "" : place_with_caller(arena, timing->program, command->waiter));
}

/* Standard error has them in full. */
static void print_missing_waits(Printer *out, const Timing *timing, const ReportOptions *options)
{
    const Execution *execution = timing->execution;
    Arena arena = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < execution->findings.count; i++) {
        const Finding *finding = &execution->findings.items[i];
        if (finding->kind != FINDING_MISSING_WAIT || (count++ >= FITTING_WARNINGS && options->threshold != 0))
            continue;
        if (count == 1)
            print_heading(out, "Missing waits (the results may be wrong)");
        print_line(out, arena_printf(
                            &arena, "  %s races with the command at %s",
                            place_of_instruction(&arena, timing->program, finding->backtrace.instructions[0]),
                            place_of_instruction(&arena, timing->program, finding->other)));
    }
    if (count > FITTING_WARNINGS && options->threshold != 0)
        print_format(out, "  %u more; --threshold=0 shows all\n", count - FITTING_WARNINGS);
    arena_free(&arena);
}

void print_transfers(Printer *out, const Timing *timing, const ReportOptions *options)
{
    const Transfers *transfers = timing->transfers;
    Ranking ranking = {0};
    print_missing_waits(out, timing, options);
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        const CommandProfile *command = &transfers->commands.items[i];
        if (is_selected(timing, command->instruction) && (command->count || command->waited))
            ranking_add(&ranking, i, (double)command->waited);
    }
    ranking_cut(&ranking, timing->run->whole.cycles, options, FITTING_COMMANDS);
    print_ranking(
        out, timing, &ranking,
        (RankedTable){
            "Transfers (cycles waited for each command; how much of it was hidden behind computing)",
            "Share|Waited|Count|Bytes|GB/s|Hidden|<Command|<Waited for at", add_command});
}
