/* Counting for the transfers' part of the reports. */
#include "transfer_profiler.h"

#include <stdlib.h>

#include "exec/profile/timeline.h"
#include "text.h"

/* A program that polls again this soon after a failure has done nothing else: a bare loop takes 25 to 100. */
enum { SPIN_CYCLES = 128 };
/* The share of the run that waits must have to bind it, and that the requests must fill for bandwidth to. */
static const double BINDING_WAITS = 0.2, BINDING_STREAM = 0.8;

void transfers_init(TransferProfiler *profiler, Spu *spu, MemoryModel memory)
{
    *profiler =
        (TransferProfiler){.spu = spu, .transfers = &spu->execution->transfers, .blocked_since = NEVER};
    profiler->transfers->memory = memory;
}

static bool is_counting(const TransferProfiler *profiler)
{
    return profiler->spu->profiler->is_counting;
}

/* Waits */

static void charge(TransferProfiler *profiler, TransferWait wait)
{
    int64_t since = MINIMUM(profiler->last_wait_end, wait.start);
    profiler->last_wait_end = wait.end;
    if (!is_counting(profiler))
        return;
    uint64_t cycles = (uint64_t)(wait.end - wait.start);
    CommandProfile *profile = &profiler->transfers->commands.items[wait.awaited.profile];
    CommandHistory *history = &profiler->histories.items[wait.awaited.profile];
    profile->waited += cycles;
    profile->computed += (uint64_t)(wait.start - since);
    profile->computed_beside += (uint64_t)MAXIMUM(wait.start - MAXIMUM(since, wait.awaited.given), 0);
    if (cycles > history->longest_wait) {
        history->longest_wait = cycles;
        profile->waiter = wait.instruction;
    }
    Timeline *timeline = &profiler->transfers->timeline;
    timeline_add(timeline, &timeline->waits,
                 (TimelineEvent){wait.start, wait.end, 1, cycles, wait.awaited.number, wait.awaited.profile,
                                 wait.instruction, wait.awaited.lane});
}

static void end_polling(TransferProfiler *profiler)
{
    if (profiler->is_polling && profiler->poll.end > profiler->poll.start) {
        profiler->transfers->polled +=
            is_counting(profiler) ? (uint64_t)(profiler->poll.end - profiler->poll.start) : 0;
        charge(profiler, profiler->poll);
    }
    profiler->is_polling = false;
}

static bool is_spinning(const TransferProfiler *profiler, int64_t now)
{
    return profiler->is_polling && now - profiler->poll.end <= SPIN_CYCLES;
}

void transfers_poll(TransferProfiler *profiler, const CommandStamp *awaited, int64_t now)
{
    bool spins = is_spinning(profiler, now);
    if (spins) {
        profiler->waited += (uint64_t)(now - profiler->poll.end);
        profiler->poll.end = now;
        profiler->poll.instruction = profiler->spu->profiler->instruction;
    }
    if (!spins || !awaited)
        end_polling(profiler);
    if (!awaited)
        return;
    if (!profiler->is_polling)
        profiler->poll = (TransferWait){.start = now, .end = now};
    profiler->poll.awaited = *awaited;
    profiler->is_polling = true;
}

void transfers_block(TransferProfiler *profiler, int64_t now)
{
    end_polling(profiler);
    profiler->blocked_since = now;
}

void transfers_unblock(TransferProfiler *profiler, CommandStamp awaited, uint64_t cycles, int64_t now)
{
    profiler->blocked_since = NEVER;
    if (!cycles)
        return;
    profiler->waited += cycles;
    profiler->transfers->blocked += is_counting(profiler) ? cycles : 0;
    charge(profiler,
           (TransferWait){awaited, profiler->spu->profiler->instruction, now - (int64_t)cycles, now});
}

/* With the wait that is going on. */
static uint64_t waited_by(const TransferProfiler *profiler, int64_t now)
{
    int64_t since = is_spinning(profiler, now) ? profiler->poll.end : profiler->blocked_since;
    return profiler->waited + (now > since ? (uint64_t)(now - since) : 0);
}

/* Commands */

static uint32_t find_profile(TransferProfiler *profiler, const MfcCommand *command)
{
    uint32_t code = command->opcode->code;
    uint32_t known = pair_index_enter(&profiler->by_instruction, command->instruction, code);
    if (known < profiler->profile_of.count)
        return profiler->profile_of.items[known];
    uint32_t place = code_map_place(&profiler->spu->profiler->code, &profiler->places, command->instruction);
    uint32_t profile = pair_index_enter(&profiler->by_place, place, code);
    if (profile == profiler->histories.count) {
        VECTOR_PUSH(profiler->transfers->commands, (CommandProfile){.instruction = command->instruction,
                                                                    .opcode = command->opcode,
                                                                    .has_one_buffer = true,
                                                                    .waiter = NO_INDEX});
        VECTOR_PUSH(profiler->histories, (CommandHistory){.local = command->parameters.local});
    }

    VECTOR_PUSH(profiler->profile_of, profile);
    return profile;
}

void transfers_open(TransferProfiler *profiler, MfcCommand *command)
{
    end_polling(profiler);
    uint32_t index = command->stamp.profile = find_profile(profiler, command);
    command->waited_before = profiler->waited;
    command->is_counted = is_counting(profiler);
    if (!command->is_counted)
        return;
    CommandProfile *profile = &profiler->transfers->commands.items[index];
    CommandHistory *history = &profiler->histories.items[index];
    profile->count++;
    profile->tags |= command->stamp.lane == ATOMIC_LANE ? 0 : 1U << command->stamp.lane;
    profile->has_one_buffer &= history->local == command->parameters.local;
    if (!history->under_way++)
        history->busy_since = command->stamp.given;
}

void transfers_add_segment(TransferProfiler *profiler, MfcCommand *command)
{
    CommandProfile *profile = &profiler->transfers->commands.items[command->stamp.profile];
    CommandHistory *history = &profiler->histories.items[command->stamp.profile];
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
            profiler->streaming_cycles +=
                streaming_cycles(profiler->transfers->memory, command->opcode, requests);
    }
}

void transfers_close(TransferProfiler *profiler, const MfcCommand *command, int64_t now)
{
    if (!command->is_counted)
        return;
    const CommandStamp *stamp = &command->stamp;
    CommandProfile *profile = &profiler->transfers->commands.items[stamp->profile];
    CommandHistory *history = &profiler->histories.items[stamp->profile];
    uint64_t cycles = (uint64_t)(now - stamp->given),
             waited = waited_by(profiler, now) - command->waited_before;
    profile->bytes += command->bytes;
    profile->cycles += cycles;
    profile->hidden += cycles - MINIMUM(waited, cycles);
    if (!--history->under_way)
        profile->busy += (uint64_t)(now - history->busy_since);
    Timeline *timeline = &profiler->transfers->timeline;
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

void transfers_finish(TransferProfiler *profiler)
{
    end_polling(profiler);
    Transfers *transfers = profiler->transfers;
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        transfers->count += transfers->commands.items[i].count;
        transfers->bytes += transfers->commands.items[i].bytes;
    }
    const RunTotals *totals = &profiler->spu->profiler->stack.totals;
    uint64_t cycles = totals->cycles;
    transfers->port = totals->causes[CAUSE_DMA_WAIT] - transfers->blocked;
    transfers->free_cycles =
        cycles - MINIMUM(transfers->blocked + transfers->port + transfers->polled, cycles);
    transfers->streaming_cycles = (uint64_t)profiler->streaming_cycles;
    transfers->bound = find_bound(transfers, cycles);
    MemoryModel memory = transfers->memory;
    if (transfers->commands.count)
        spu_note(profiler->spu,
                 arena_printf(&profiler->spu->execution->arena,
                              "Transfers are timed by a model fitted to one console in the best case: a "
                              "latency of %u cycles for a get "
                              "and %u for a put, %u SPU%s streaming, and no misses in address translation.",
                              memory.get_latency, memory.put_latency, memory.spus, plural(memory.spus)));
    if (transfers->polled)
        spu_note(profiler->spu,
                 "A poll that is repeated within 128 cycles counts as a wait for its transfer, though "
                 "its instructions keep their own causes.");

    free(profiler->histories.items);
    free(profiler->profile_of.items);
    pair_index_free(&profiler->places);
    pair_index_free(&profiler->by_instruction);
    pair_index_free(&profiler->by_place);
}
