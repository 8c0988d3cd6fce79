/* Counting for the transfers' part of the reports. */
#include "transfer_recorder.h"

#include <stdlib.h>

#include "exec/profile/timeline.h"
#include "text.h"

/* A program that polls again this soon after a failure has done nothing else: a bare loop takes 25 to 100. */
enum { SPIN_CYCLES = 128 };
/* The share of the run that waits must have to bind it, and that the requests must fill for bandwidth to. */
static const double BINDING_WAITS = 0.2, BINDING_STREAM = 0.8;

void recorder_init(TransferRecorder *recorder, Spu *spu, MemoryModel memory)
{
    *recorder =
        (TransferRecorder){.spu = spu, .transfers = &spu->execution->transfers, .blocked_since = NEVER};
    recorder->transfers->memory = memory;
}

static bool is_counting(const TransferRecorder *recorder)
{
    return recorder->spu->profiler->is_counting;
}

/* Waits */

static void charge(TransferRecorder *recorder, TransferWait wait)
{
    int64_t since = MINIMUM(recorder->last_wait_end, wait.start);
    recorder->last_wait_end = wait.end;
    if (!is_counting(recorder))
        return;
    uint64_t cycles = (uint64_t)(wait.end - wait.start);
    CommandProfile *profile = &recorder->transfers->commands.items[wait.awaited.profile];
    CommandHistory *history = &recorder->histories.items[wait.awaited.profile];
    profile->waited += cycles;
    profile->computed += (uint64_t)(wait.start - since);
    profile->computed_beside += (uint64_t)MAXIMUM(wait.start - MAXIMUM(since, wait.awaited.given), 0);
    if (cycles > history->longest_wait) {
        history->longest_wait = cycles;
        profile->waiter = wait.instruction;
    }
    Timeline *timeline = &recorder->transfers->timeline;
    timeline_add(timeline, &timeline->waits,
                 (TimelineEvent){wait.start, wait.end, 1, cycles, wait.awaited.number, wait.awaited.profile,
                                 wait.instruction, wait.awaited.lane});
}

static void end_polling(TransferRecorder *recorder)
{
    if (recorder->is_polling && recorder->poll.end > recorder->poll.start) {
        recorder->transfers->polled +=
            is_counting(recorder) ? (uint64_t)(recorder->poll.end - recorder->poll.start) : 0;
        charge(recorder, recorder->poll);
    }
    recorder->is_polling = false;
}

static bool is_spinning(const TransferRecorder *recorder, int64_t now)
{
    return recorder->is_polling && now - recorder->poll.end <= SPIN_CYCLES;
}

void recorder_poll(TransferRecorder *recorder, const CommandStamp *awaited, int64_t now)
{
    bool spins = is_spinning(recorder, now);
    if (spins) {
        recorder->waited += (uint64_t)(now - recorder->poll.end);
        recorder->poll.end = now;
        recorder->poll.instruction = recorder->spu->profiler->instruction;
    }
    if (!spins || !awaited)
        end_polling(recorder);
    if (!awaited)
        return;
    if (!recorder->is_polling)
        recorder->poll = (TransferWait){.start = now, .end = now};
    recorder->poll.awaited = *awaited;
    recorder->is_polling = true;
}

void recorder_block(TransferRecorder *recorder, int64_t now)
{
    end_polling(recorder);
    recorder->blocked_since = now;
}

void recorder_unblock(TransferRecorder *recorder, CommandStamp awaited, uint64_t cycles, int64_t now)
{
    recorder->blocked_since = NEVER;
    if (!cycles)
        return;
    recorder->waited += cycles;
    recorder->transfers->blocked += is_counting(recorder) ? cycles : 0;
    charge(recorder,
           (TransferWait){awaited, recorder->spu->profiler->instruction, now - (int64_t)cycles, now});
}

/* With the wait that is going on. */
static uint64_t waited_by(const TransferRecorder *recorder, int64_t now)
{
    int64_t since = is_spinning(recorder, now) ? recorder->poll.end : recorder->blocked_since;
    return recorder->waited + (now > since ? (uint64_t)(now - since) : 0);
}

/* Commands */

static uint32_t find_profile(TransferRecorder *recorder, const MfcCommand *command)
{
    uint32_t code = command->opcode->code;
    uint32_t known = pair_index_enter(&recorder->by_instruction, command->instruction, code);
    if (known < recorder->profile_of.count)
        return recorder->profile_of.items[known];
    uint32_t place = code_map_place(&recorder->spu->profiler->code, &recorder->places, command->instruction);
    uint32_t profile = pair_index_enter(&recorder->by_place, place, code);
    if (profile == recorder->histories.count) {
        VECTOR_PUSH(recorder->transfers->commands, (CommandProfile){.instruction = command->instruction,
                                                                    .opcode = command->opcode,
                                                                    .has_one_buffer = true,
                                                                    .waiter = NO_INDEX});
        VECTOR_PUSH(recorder->histories, (CommandHistory){.local = command->parameters.local});
    }
    VECTOR_PUSH(recorder->profile_of, profile);
    return profile;
}

void recorder_open(TransferRecorder *recorder, MfcCommand *command)
{
    end_polling(recorder);
    uint32_t index = command->stamp.profile = find_profile(recorder, command);
    command->waited_before = recorder->waited;
    command->is_counted = is_counting(recorder);
    if (!command->is_counted)
        return;
    CommandProfile *profile = &recorder->transfers->commands.items[index];
    CommandHistory *history = &recorder->histories.items[index];
    profile->count++;
    profile->tags |= command->stamp.lane == ATOMIC_LANE ? 0 : 1U << command->stamp.lane;
    profile->has_one_buffer &= history->local == command->parameters.local;
    if (!history->under_way++)
        history->busy_since = command->stamp.given;
}

void recorder_add_segment(TransferRecorder *recorder, MfcCommand *command)
{
    CommandProfile *profile = &recorder->transfers->commands.items[command->stamp.profile];
    CommandHistory *history = &recorder->histories.items[command->stamp.profile];
    for (uint32_t i = 0; i < command->extents.count && command->is_counted; i++) {
        Extent extent = command->extents.items[i];
        uint32_t requests = count_requests(extent.local, extent.address, extent.size);
        command->bytes += extent.size;
        profile->pieces++;
        profile->adjoining += extent.address == history->next_address;
        profile->requests += requests;
        profile->least_requests += count_requests(0, 0, extent.size);
        history->next_address = extent.address + extent.size;
        if (!mfc_is_atomic(command->opcode))
            recorder->streaming_cycles +=
                streaming_cycles(recorder->transfers->memory, command->opcode, requests);
    }
}

void recorder_close(TransferRecorder *recorder, const MfcCommand *command, int64_t now)
{
    if (!command->is_counted)
        return;
    const CommandStamp *stamp = &command->stamp;
    CommandProfile *profile = &recorder->transfers->commands.items[stamp->profile];
    CommandHistory *history = &recorder->histories.items[stamp->profile];
    uint64_t cycles = (uint64_t)(now - stamp->given),
             waited = waited_by(recorder, now) - command->waited_before;
    profile->bytes += command->bytes;
    profile->cycles += cycles;
    profile->hidden += cycles - MINIMUM(waited, cycles);
    if (!--history->under_way)
        profile->busy += (uint64_t)(now - history->busy_since);
    Timeline *timeline = &recorder->transfers->timeline;
    timeline_add(timeline, &timeline->transfers,
                 (TimelineEvent){stamp->given, now, 1, command->bytes, stamp->number, stamp->profile,
                                 NO_INDEX, stamp->lane});
}

/* The verdict */

static RunBound find_bound(const Transfers *transfers, uint64_t cycles)
{
    if ((double)(cycles - transfers->free_cycles) <= BINDING_WAITS * (double)cycles)
        return RUN_BOUND_COMPUTING;
    return (double)transfers->streaming_cycles >= BINDING_STREAM * (double)cycles ? RUN_BOUND_BANDWIDTH
                                                                                  : RUN_BOUND_LATENCY;
}

void recorder_finish(TransferRecorder *recorder)
{
    end_polling(recorder);
    Transfers *transfers = recorder->transfers;
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        transfers->count += transfers->commands.items[i].count;
        transfers->bytes += transfers->commands.items[i].bytes;
    }
    const RunTotals *totals = &recorder->spu->profiler->stack.totals;
    uint64_t cycles = totals->cycles;
    transfers->port = totals->causes[CAUSE_DMA_WAIT] - transfers->blocked;
    transfers->free_cycles =
        cycles - MINIMUM(transfers->blocked + transfers->port + transfers->polled, cycles);
    transfers->streaming_cycles = (uint64_t)recorder->streaming_cycles;
    transfers->bound = find_bound(transfers, cycles);
    MemoryModel memory = transfers->memory;
    if (transfers->commands.count)
        spu_note(recorder->spu,
                 arena_printf(&recorder->spu->execution->arena,
                              "Transfers are timed by a model fitted to one console in the best case: a "
                              "latency of %u cycles for a get "
                              "and %u for a put, %u SPU%s streaming, and no misses in address translation.",
                              memory.get_latency, memory.put_latency, memory.spus, plural(memory.spus)));
    if (transfers->polled)
        spu_note(recorder->spu,
                 "A poll that is repeated within 128 cycles counts as a wait for its transfer, though "
                 "its instructions keep their own causes.");

    free(recorder->histories.items);
    free(recorder->profile_of.items);
    pair_index_free(&recorder->places);
    pair_index_free(&recorder->by_instruction);
    pair_index_free(&recorder->by_place);
}
