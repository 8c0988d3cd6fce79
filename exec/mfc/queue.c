/* Bytes move when their request ends, so a program that does not wait gets the old ones, as on a console. */
#include "queue.h"

#include <stdlib.h>
#include <string.h>

enum { ATOMIC_STORED = 0, ATOMIC_FAILED = 1, ATOMIC_STORED_UNCONDITIONALLY = 2, ATOMIC_LOADED = 4 };

void queue_init(CommandQueue *queue, Spu *spu, const MainMemory *memory, MemoryModel model)
{
    *queue = (CommandQueue){.spu = spu,
                            .memory = memory,
                            .races = races_new(spu, memory),
                            .requests = {.memory = model, .next_end = NEVER},
                            .next_start = NEVER,
                            .next_change = NEVER,
                            .atomic_end = NEVER};
    recorder_init(&queue->recorder, spu, model);
    for (size_t i = 0; i < QUEUE_DEPTH; i++)
        queue->commands[i] = &queue->slots[i];
}

static void move_bytes(CommandQueue *queue, const MfcOpcode *opcode, Extent extent)
{
    uint8_t *bytes = extent.buffer->bytes + (extent.address - extent.buffer->address);
    if (mfc_is_get(opcode)) {
        spu_write(queue->spu, extent.local, bytes, extent.size);
        return;
    }
    if (opcode->action == MFC_ZERO)
        memset(bytes, 0, extent.size);
    else
        spu_read(queue->spu, extent.local, bytes, extent.size);
    if (queue->has_reservation && extent.address / MFC_LINE * MFC_LINE == queue->reserved_line) {
        queue->has_reservation = false;
        queue->events |= EVENT_RESERVATION_LOST;
    }
}

static void read_segment(CommandQueue *queue, MfcCommand *command)
{
    command_read_segment(command, queue->spu, queue->memory);
    races_claim(queue->races, command);
    recorder_add_segment(&queue->recorder, command);
}

static void close_command(CommandQueue *queue, MfcCommand *command, int64_t now)
{
    recorder_close(&queue->recorder, command, now);
    arena_free(&command->arena);
    queue->last_over = command->stamp;
}

/* Scheduling */

/* M10: whether one of the first `count` in the queue must end before this command is ready. */
static bool is_held(const CommandQueue *queue, const MfcCommand *command, uint32_t count)
{
    for (uint32_t i = 0; i < count && (command->after_tag || command->after_all); i++)
        if (command_follows(command, queue->commands[i]->stamp.number, queue->commands[i]->stamp.lane))
            return true;
    return false;
}

static bool has_requests_left(const MfcCommand *command)
{
    return command->next_extent < command->extents.count;
}

static void plan(CommandQueue *queue, int64_t now)
{
    queue->next_start = queue->current ? requests_next_start(&queue->requests, queue->current, now) : NEVER;
    queue->next_change = MINIMUM(queue->next_start, MINIMUM(queue->requests.next_end, queue->atomic_end));
}

static void stall(CommandQueue *queue, MfcCommand *list)
{
    list->is_stalled = true;
    queue->events |= queue->stalled_tags ? 0 : EVENT_LIST_STALL;
    queue->stalled_tags |= 1U << list->parameters.tag;
    queue->last_over = list->stamp;
}

/* Moves a ready command on. M9: it ends with its last request. Gives true if it has. */
static bool settle_command(CommandQueue *queue, MfcCommand *command, int64_t now)
{
    if (!command->is_read)
        read_segment(queue, command);
    /* M5: the oldest command that is ready goes first. */
    if (has_requests_left(command) && !queue->current)
        queue->current = command;
    if (has_requests_left(command) || command->in_flight)
        return false;
    if (command_has_more_segments(command)) {
        stall(queue, command);
        return false;
    }
    close_command(queue, command, now);
    return true;
}

/* After a change to any command. M4: a place is freed when a command ends. */
static void settle(CommandQueue *queue, int64_t now)
{
    uint32_t kept = 0;
    queue->current = NULL;
    queue->busy_tags = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        MfcCommand *command = queue->commands[i];
        if (!command->is_stalled && !is_held(queue, command, kept) && settle_command(queue, command, now))
            continue;
        queue->busy_tags |= 1U << command->parameters.tag;
        queue->commands[i] = queue->commands[kept];
        queue->commands[kept++] = command;
    }
    if (queue->count == QUEUE_DEPTH && kept < QUEUE_DEPTH)
        queue->events |= EVENT_QUEUE_ROOM;
    queue->count = kept;
}

static void end_atomic(CommandQueue *queue, int64_t now)
{
    close_command(queue, &queue->atomic, now);
    queue->has_atomic_status = true;
    queue->atomic_end = NEVER;
}

void queue_step(CommandQueue *queue)
{
    int64_t now = queue->next_change;
    if (now == queue->atomic_end) {
        end_atomic(queue, now);
    } else if (now == queue->requests.next_end) {
        Request request = requests_end(&queue->requests);
        move_bytes(queue, request.command->opcode, request.extent);
        if (!request.command->in_flight && !has_requests_left(request.command))
            settle(queue, now);
    } else {
        requests_start(&queue->requests, queue->current, now);
        if (!has_requests_left(queue->current))
            settle(queue, now);
    }
    plan(queue, now);
}

/* Giving commands */

static void open_command(CommandQueue *queue, MfcCommand *command, const MfcOpcode *opcode,
                         MfcParameters parameters, int64_t now)
{
    uint32_t lane = mfc_is_atomic(opcode) ? ATOMIC_LANE : parameters.tag;
    uint64_t before = queue->given++;
    *command =
        (MfcCommand){.opcode = opcode,
                     .parameters = parameters,
                     .stamp = {.number = queue->given, .lane = lane, .given = now},
                     .instruction = queue->spu->profiler->instruction,
                     .extents = {.items = command->extents.items, .capacity = command->extents.capacity}};
    if (lane != ATOMIC_LANE) {
        if (opcode->order == MFC_TAG_BARRIER)
            queue->tag_barred[lane] = before;
        if (opcode->order == MFC_QUEUE_BARRIER)
            queue->barred = before;
        command->after_tag = opcode->order == MFC_FENCE ? before : queue->tag_barred[lane];
        command->after_all = queue->barred;
    }
    queue->latest.lanes[lane] = (LatestCommand){queue->given, command->after_all};
    recorder_open(&queue->recorder, command);
}

/* M11: these bypass the queue. With no rival, the outcome is known at once; only the status takes time. */
static void give_atomic(CommandQueue *queue, const MfcOpcode *opcode, MfcParameters parameters, int64_t now)
{
    MfcCommand *command = &queue->atomic;
    if (queue->atomic_end != NEVER)
        end_atomic(queue, now);
    open_command(queue, command, opcode, parameters, now);
    read_segment(queue, command);
    queue->has_atomic_status = false;
    queue->atomic_end = now;
    if (!command->extents.count)
        return;
    Extent line = command->extents.items[0];
    bool is_lost =
        opcode->action == MFC_PUTLLC && !(queue->has_reservation && queue->reserved_line == line.address);
    if (opcode->action != MFC_PUTLLUC)
        queue->has_reservation = opcode->action == MFC_GETLLAR;
    if (opcode->action == MFC_GETLLAR)
        queue->reserved_line = line.address;
    if (!is_lost)
        move_bytes(queue, opcode, line);
    queue->atomic_status = opcode->action == MFC_GETLLAR   ? ATOMIC_LOADED
                           : opcode->action == MFC_PUTLLUC ? ATOMIC_STORED_UNCONDITIONALLY
                           : is_lost                       ? ATOMIC_FAILED
                                                           : ATOMIC_STORED;
    queue->atomic_end +=
        queue->held_line == line.address ? HELD_LINE_LATENCY : queue->requests.memory.get_latency;
    queue->held_line = line.address;
}

/* A segment is read at once, so that a mistake in it shows whatever the timing. Only a list that a fence
 * holds behind the get that brings it is read when its turn comes. */
static void read_unless_coming(CommandQueue *queue, MfcCommand *command)
{
    const MfcParameters *list = &command->parameters;
    if (!command->opcode->is_list || list->size > MAX_TRANSFER ||
        !races_is_being_filled(queue->races, list->low, list->size))
        read_segment(queue, command);
}

void queue_give(CommandQueue *queue, const MfcOpcode *opcode, MfcParameters parameters, int64_t now)
{
    if (mfc_is_atomic(opcode)) {
        give_atomic(queue, opcode, parameters, now);
    } else {
        MfcCommand *command = queue->commands[queue->count++];
        open_command(queue, command, opcode, parameters, now);
        read_unless_coming(queue, command);
        if (command_has_more_segments(command))
            command->backtrace =
                call_stack_backtrace(&queue->spu->profiler->stack, command->instruction, &command->arena);
        settle(queue, now);
    }
    plan(queue, now);
}

void queue_resume_lists(CommandQueue *queue, uint32_t tag, int64_t now)
{
    for (uint32_t i = 0; i < queue->count; i++) {
        MfcCommand *list = queue->commands[i];
        if (list->is_stalled && list->stamp.lane == tag) {
            races_see_stall(queue->races, list);
            list->is_stalled = list->is_read = false;
        }
    }
    settle(queue, now);
    plan(queue, now);
}

void queue_finish(CommandQueue *queue, int64_t now)
{
    if (queue->count && execution_ended_well(queue->spu->execution))
        spu_note(queue->spu,
                 "Transfers were still under way at the end. Their bytes were moved, but the rest of "
                 "their time is not in the run's.");
    while (queue->next_change != NEVER) {
        now = MAXIMUM(now, queue->next_change);
        queue_step(queue);
    }
    for (uint32_t i = 0; i < queue->count; i++)
        close_command(queue, queue->commands[i], now);
    recorder_finish(&queue->recorder);
    races_free(queue->races);
    free(queue->atomic.extents.items);
    for (size_t i = 0; i < QUEUE_DEPTH; i++)
        free(queue->slots[i].extents.items);
}
