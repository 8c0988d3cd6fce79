/* --format=trace-event: a run's timeline in the Trace Event format, which Perfetto and chrome://tracing open.
 */
#include <stdlib.h>

#include "execution.h"
#include "report.h"
#include "report/common/json_writer.h"
#include "report/common/phrases.h"
#include "report/common/places.h"
#include "report/common/totals.h"

/* A lane is drawn as threads. The events of a thread must not overlap, so it has as many as it needs. */
enum {
    SPAN_LANE,
    WAIT_LANE,
    FIRST_TAG_LANE,
    LANE_COUNT = FIRST_TAG_LANE + ATOMIC_LANE + 1,
    THREADS_IN_LANE = 1 << 22
};

typedef struct {
    Json *json;
    const Program *program;
    const Transfers *transfers;
    int64_t process;
    Arena arena;
    const char **places;                     /* by instruction, from their first use */
    VECTOR(int64_t) thread_ends[LANE_COUNT]; /* when each thread's latest event ends */
} TraceWriter;

static const char *place(TraceWriter *writer, uint32_t instruction)
{
    if (!writer->places[instruction])
        writer->places[instruction] = place_of_instruction(&writer->arena, writer->program, instruction);
    return writer->places[instruction];
}

/* Leaves the event and its "args" open. */
static void begin_metadata(const TraceWriter *writer, const char *name, int64_t thread)
{
    json_object(writer->json, NULL);
    json_string(writer->json, "ph", "M");
    json_string(writer->json, "name", name);
    json_integer(writer->json, "pid", writer->process);
    json_integer(writer->json, "tid", thread);
    json_object(writer->json, "args");
}

static void end_event(const TraceWriter *writer)
{
    json_end_object(writer->json);
    json_end_object(writer->json);
}

static void name_thread(TraceWriter *writer, uint32_t lane, int64_t thread)
{
    begin_metadata(writer, "thread_name", thread);
    json_string(writer->json, "name",
                lane == SPAN_LANE   ? "SPU"
                : lane == WAIT_LANE ? "SPU waits"
                : lane == FIRST_TAG_LANE + ATOMIC_LANE
                    ? "atomic"
                    : arena_printf(&writer->arena, "tag %u", lane - FIRST_TAG_LANE));
    end_event(writer);
    begin_metadata(writer, "thread_sort_index", thread);
    json_integer(writer->json, "sort_index", thread);
    end_event(writer);
}

static int64_t find_thread(TraceWriter *writer, uint32_t lane, const TimelineEvent *event)
{
    uint32_t row = 0;
    while (row < writer->thread_ends[lane].count && writer->thread_ends[lane].items[row] > event->start)
        row++;
    int64_t thread = (int64_t)lane * THREADS_IN_LANE + row + 1;
    if (row == writer->thread_ends[lane].count) {
        VECTOR_PUSH(writer->thread_ends[lane], 0);
        name_thread(writer, lane, thread);
    }
    writer->thread_ends[lane].items[row] = event->end;
    return thread;
}

/* Viewers count whole nanoseconds. Both ends are rounded alike, so that neighbours do not come to overlap. */
static int64_t nanoseconds(int64_t cycle)
{
    return (int64_t)((double)cycle * 1e9 / CLOCK_HERTZ);
}

static void begin_event(TraceWriter *writer, uint32_t lane, const TimelineEvent *event, const char *category,
                        const char *name)
{
    Json *json = writer->json;
    int64_t thread = find_thread(writer, lane, event);
    json_object(json, NULL);
    json_string(json, "ph", "X");
    json_string(json, "cat", category);
    json_string(json, "name", name);
    json_integer(json, "pid", writer->process);
    json_integer(json, "tid", thread);
    json_number(json, "ts", (double)nanoseconds(event->start) / 1000);
    json_number(json, "dur", (double)(nanoseconds(event->end) - nanoseconds(event->start)) / 1000);
    json_object(json, "args");
    json_integer(json, "cycle", event->start);
    json_integer(json, "cycles", lane >= FIRST_TAG_LANE ? event->end - event->start : (int64_t)event->amount);
    if (event->count > 1)
        json_integer(json, "merged", (int64_t)event->count);
}

static void write_command_members(TraceWriter *writer, const TimelineEvent *event)
{
    json_integer(writer->json, "transfer", (int64_t)event->number);
    json_string(writer->json, "command_at",
                place(writer, writer->transfers->commands.items[event->subject].instruction));
}

static void write_events(TraceWriter *writer)
{
    const Timeline *timeline = &writer->transfers->timeline;
    const CommandProfile *commands = writer->transfers->commands.items;
    for (uint32_t i = 0; i < timeline->spans.events.count; i++) {
        const TimelineEvent *span = &timeline->spans.events.items[i];
        begin_event(writer, SPAN_LANE, span, "function",
                    writer->program->functions.items[span->subject].display_name);
        end_event(writer);
    }
    for (uint32_t i = 0; i < timeline->waits.events.count; i++) {
        const TimelineEvent *wait = &timeline->waits.events.items[i];
        begin_event(writer, WAIT_LANE, wait, "wait", wait->subject == NO_INDEX ? "channel wait" : "DMA wait");
        json_string(writer->json, "wait_at", place(writer, wait->instruction));
        if (wait->subject != NO_INDEX) {
            json_string(writer->json, "command", commands[wait->subject].opcode->name);
            write_command_members(writer, wait);
        }
        end_event(writer);
    }
    for (uint32_t i = 0; i < timeline->transfers.events.count; i++) {
        const TimelineEvent *transfer = &timeline->transfers.events.items[i];
        begin_event(writer, FIRST_TAG_LANE + transfer->lane, transfer, "transfer",
                    commands[transfer->subject].opcode->name);
        json_integer(writer->json, "bytes", (int64_t)transfer->amount);
        write_command_members(writer, transfer);
        end_event(writer);
    }
}

static void write_process(Json *json, const Timing *timing, int64_t process)
{
    TraceWriter writer = {
        .json = json, .program = timing->program, .transfers = timing->transfers, .process = process};
    writer.places = ARENA_NEW(&writer.arena, const char *, timing->program->instructions.count);
    begin_metadata(&writer, "process_name", 0);
    json_string(json, "name", timing->program->path);
    end_event(&writer);
    write_events(&writer);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        free(writer.thread_ends[lane].items);
    arena_free(&writer.arena);
}

static void write_notes(Json *json, const Execution *execution)
{
    const Timeline *timeline = &execution->transfers.timeline;
    Arena arena = {0};
    if (execution->transfers.commands.count)
        json_string(json, NULL, transfers_verdict(&arena, execution));
    if (timeline->spans.grain || timeline->waits.grain || timeline->transfers.grain)
        json_string(
            json, NULL,
            "There were too many events to keep apart: one with the argument 'merged' stands for that many.");
    for (uint32_t i = 0; i < execution->notes.count; i++)
        json_string(json, NULL, execution->notes.items[i]);
    arena_free(&arena);
}

void report_trace_events(Printer *out, const Timing *timings, size_t count, const ReportOptions *options)
{
    (void)options;
    Json json;
    json_start(&json, out, false);
    json_string(&json, "displayTimeUnit", "ns");
    json_array(&json, "traceEvents");
    for (size_t i = 0; i < count; i++)
        write_process(&json, &timings[i], (int64_t)i + 1);
    json_end_array(&json);
    json_object(&json, "otherData");
    json_array(&json, "notes");
    for (size_t i = 0; i < count; i++)
        write_notes(&json, timings[i].execution);
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json);
}
