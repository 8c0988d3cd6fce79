/* The keys "dma" and "timeline" of a run. docs/json.md describes them. */
#include "json.h"

#include "report/common/phrases.h"

static void write_command(Json *json, const Program *program, const CommandProfile *command)
{
    json_object(json, NULL);
    json_string(json, "command", command->opcode->name);
    json_instruction(json, program, command->instruction);
    json_array(json, "tags");
    for (unsigned tag = 0; tag < TAG_COUNT; tag++)
        if (command->tags >> tag & 1)
            json_integer(json, NULL, tag);
    json_end_array(json);
    json_integer(json, "count", (int64_t)command->count);
    json_integer(json, "bytes", (int64_t)command->bytes);
    json_integer(json, "requests", (int64_t)command->requests);
    json_integer(json, "cycles", (int64_t)command->cycles);
    json_number(json, "bytes_per_cycle", command_rate(command));
    json_number(json, "hidden_share", command_hidden_share(command));
    json_integer(json, "waited", (int64_t)command->waited);
    if (command->waiter != NO_INDEX) {
        json_object(json, "waiter");
        json_instruction(json, program, command->waiter);
        json_end_object(json);
    }
    json_end_object(json);
}

/* An event is a row of numbers, since there may be very many. */
static void write_series(Json *json, const char *key, const EventSeries *series, const Timeline *timeline)
{
    json_object(json, key);
    json_integer(json, "grain", series->grain);
    if (series->grain)
        json_integer(json, "merged_from", series->merged_from);
    else
        json_null(json, "merged_from");
    json_array(json, "events");
    for (uint32_t i = 0; i < series->events.count; i++) {
        const TimelineEvent *event = &series->events.items[i];
        json_array(json, NULL);
        json_integer(json, NULL, event->start);
        json_integer(json, NULL, event->end - event->start);
        json_integer(json, NULL, (int64_t)event->count);
        json_integer(json, NULL, (int64_t)event->amount);
        json_index(json, NULL, event->subject);
        if (series != &timeline->spans) {
            json_index(json, NULL, event->lane);
            json_integer(json, NULL, (int64_t)event->number);
        }
        if (series == &timeline->waits)
            json_integer(json, NULL, event->instruction);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void json_transfers(Json *json, const Execution *execution)
{
    static const char *const bound_keys[] = {[RUN_BOUND_COMPUTING] = "computing",
                                             [RUN_BOUND_LATENCY] = "latency",
                                             [RUN_BOUND_BANDWIDTH] = "bandwidth"};
    const Transfers *transfers = &execution->transfers;
    if (!transfers->commands.count)
        return;
    Arena arena = {0};
    json_object(json, "dma");
    json_string(json, "bound", bound_keys[transfers->bound]);
    json_string(json, "verdict", transfers_verdict(&arena, execution));
    json_integer(json, "count", (int64_t)transfers->count);
    json_integer(json, "bytes", (int64_t)transfers->bytes);
    json_integer(json, "blocked_cycles", (int64_t)transfers->blocked);
    json_integer(json, "port_cycles", (int64_t)transfers->port);
    json_integer(json, "polled_cycles", (int64_t)transfers->polled);
    json_integer(json, "free_cycles", (int64_t)transfers->free_cycles);
    json_integer(json, "streaming_cycles", (int64_t)transfers->streaming_cycles);
    json_integer(json, "get_latency", transfers->memory.get_latency);
    json_integer(json, "put_latency", transfers->memory.put_latency);
    json_integer(json, "spus", transfers->memory.spus);
    json_array(json, "commands");
    for (uint32_t i = 0; i < transfers->commands.count; i++)
        write_command(json, &execution->program, &transfers->commands.items[i]);
    json_end_array(json);
    json_end_object(json);
    arena_free(&arena);

    const Timeline *timeline = &transfers->timeline;
    if (!timeline->is_recorded)
        return;
    json_object(json, "timeline");
    write_series(json, "spans", &timeline->spans, timeline);
    write_series(json, "waits", &timeline->waits, timeline);
    write_series(json, "transfers", &timeline->transfers, timeline);
    json_end_object(json);
}
