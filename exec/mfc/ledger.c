/* Counting for the transfers' part of the reports. */
#include "ledger.h"

#include <stdlib.h>

#include "exec/profile/timeline.h"
#include "text.h"

/* A program that polls again this soon after a failure has done nothing else: a bare loop takes 25 to 100. */
enum { SPIN_CYCLES = 128 };
/* The share of the run that waits must have to bind it, and that the requests must fill for bandwidth to. */
static const double BINDING_WAITS = 0.2, BINDING_STREAM = 0.8;

void ledger_init(Ledger *ledger, Spu *spu, MemoryModel memory)
{
    *ledger = (Ledger){.spu = spu, .transfers = &spu->execution->transfers, .blocked_since = NEVER};
    ledger->transfers->memory = memory;
}

static bool is_counting(const Ledger *ledger)
{
    return ledger->spu->profiler->is_counting;
}

/* Waits */

static void charge(Ledger *ledger, TransferWait wait)
{
    int64_t since = MINIMUM(ledger->last_wait_end, wait.start);
    ledger->last_wait_end = wait.end;
    if (!is_counting(ledger))
        return;
    uint64_t cycles = (uint64_t)(wait.end - wait.start);
    CommandProfile *profile = &ledger->transfers->commands.items[wait.awaited.profile];
    CommandHistory *history = &ledger->histories.items[wait.awaited.profile];
    profile->waited += cycles;
    profile->computed += (uint64_t)(wait.start - since);
    profile->computed_beside += (uint64_t)MAXIMUM(wait.start - MAXIMUM(since, wait.awaited.given), 0);
    if (cycles > history->longest_wait) {
        history->longest_wait = cycles;
        profile->waiter = wait.instruction;
    }
    Timeline *timeline = &ledger->transfers->timeline;
    timeline_add(timeline, &timeline->waits,
                 (TimelineEvent){wait.start, wait.end, 1, cycles, wait.awaited.number, wait.awaited.profile,
                                 wait.instruction, wait.awaited.lane});
}

static void end_polling(Ledger *ledger)
{
    if (ledger->is_polling && ledger->poll.end > ledger->poll.start) {
        ledger->transfers->polled +=
            is_counting(ledger) ? (uint64_t)(ledger->poll.end - ledger->poll.start) : 0;
        charge(ledger, ledger->poll);
    }
    ledger->is_polling = false;
}

static bool is_spinning(const Ledger *ledger, int64_t now)
{
    return ledger->is_polling && now - ledger->poll.end <= SPIN_CYCLES;
}

void ledger_poll(Ledger *ledger, const CommandStamp *awaited, int64_t now)
{
    bool spins = is_spinning(ledger, now);
    if (spins) {
        ledger->waited += (uint64_t)(now - ledger->poll.end);
        ledger->poll.end = now;
        ledger->poll.instruction = ledger->spu->profiler->instruction;
    }
    if (!spins || !awaited)
        end_polling(ledger);
    if (!awaited)
        return;
    if (!ledger->is_polling)
        ledger->poll = (TransferWait){.start = now, .end = now};
    ledger->poll.awaited = *awaited;
    ledger->is_polling = true;
}

void ledger_block(Ledger *ledger, int64_t now)
{
    end_polling(ledger);
    ledger->blocked_since = now;
}

void ledger_unblock(Ledger *ledger, CommandStamp awaited, uint64_t cycles, int64_t now)
{
    ledger->blocked_since = NEVER;
    if (!cycles)
        return;
    ledger->waited += cycles;
    ledger->transfers->blocked += is_counting(ledger) ? cycles : 0;
    charge(ledger, (TransferWait){awaited, ledger->spu->profiler->instruction, now - (int64_t)cycles, now});
}

/* With the wait that is going on. */
static uint64_t waited_by(const Ledger *ledger, int64_t now)
{
    int64_t since = is_spinning(ledger, now) ? ledger->poll.end : ledger->blocked_since;
    return ledger->waited + (now > since ? (uint64_t)(now - since) : 0);
}

/* Commands */

static uint32_t find_profile(Ledger *ledger, const MfcCommand *command)
{
    uint32_t code = command->opcode->code;
    uint32_t known = pair_index_find(&ledger->by_instruction, command->instruction, code);
    if (known != NO_INDEX)
        return ledger->profile_of.items[known];
    uint32_t place =
        source_place_number(&ledger->places, ledger->spu->profiler->code.program, command->instruction);
    uint32_t profile = pair_index_find(&ledger->by_place, place, code);
    if (profile == NO_INDEX) {
        profile = pair_index_add(&ledger->by_place, place, code);
        VECTOR_PUSH(ledger->transfers->commands, (CommandProfile){.instruction = command->instruction,
                                                                  .opcode = command->opcode,
                                                                  .has_one_buffer = true,
                                                                  .waiter = NO_INDEX});
        VECTOR_PUSH(ledger->histories, (CommandHistory){.local = command->parameters.local});
    }
    pair_index_add(&ledger->by_instruction, command->instruction, code);
    VECTOR_PUSH(ledger->profile_of, profile);
    return profile;
}

void ledger_open(Ledger *ledger, MfcCommand *command)
{
    end_polling(ledger);
    uint32_t index = command->stamp.profile = find_profile(ledger, command);
    command->waited_before = ledger->waited;
    command->is_counted = is_counting(ledger);
    if (!command->is_counted)
        return;
    CommandProfile *profile = &ledger->transfers->commands.items[index];
    CommandHistory *history = &ledger->histories.items[index];
    profile->count++;
    profile->tags |= command->stamp.lane == ATOMIC_LANE ? 0 : 1U << command->stamp.lane;
    profile->has_one_buffer &= history->local == command->parameters.local;
    if (!history->under_way++)
        history->busy_since = command->stamp.given;
}

void ledger_add_segment(Ledger *ledger, MfcCommand *command)
{
    CommandProfile *profile = &ledger->transfers->commands.items[command->stamp.profile];
    CommandHistory *history = &ledger->histories.items[command->stamp.profile];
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
            ledger->streaming_cycles +=
                streaming_cycles(ledger->transfers->memory, command->opcode, requests);
    }
}

void ledger_close(Ledger *ledger, const MfcCommand *command, int64_t now)
{
    if (!command->is_counted)
        return;
    const CommandStamp *stamp = &command->stamp;
    CommandProfile *profile = &ledger->transfers->commands.items[stamp->profile];
    CommandHistory *history = &ledger->histories.items[stamp->profile];
    uint64_t cycles = (uint64_t)(now - stamp->given),
             waited = waited_by(ledger, now) - command->waited_before;
    profile->bytes += command->bytes;
    profile->cycles += cycles;
    profile->hidden += cycles - MINIMUM(waited, cycles);
    if (!--history->under_way)
        profile->busy += (uint64_t)(now - history->busy_since);
    Timeline *timeline = &ledger->transfers->timeline;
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

void ledger_finish(Ledger *ledger)
{
    end_polling(ledger);
    Transfers *transfers = ledger->transfers;
    for (uint32_t i = 0; i < transfers->commands.count; i++) {
        transfers->count += transfers->commands.items[i].count;
        transfers->bytes += transfers->commands.items[i].bytes;
    }
    const RunTotals *totals = &ledger->spu->profiler->stack.totals;
    uint64_t cycles = totals->cycles;
    transfers->port = totals->causes[CAUSE_DMA_WAIT] - transfers->blocked;
    transfers->free_cycles =
        cycles - MINIMUM(transfers->blocked + transfers->port + transfers->polled, cycles);
    transfers->streaming_cycles = (uint64_t)ledger->streaming_cycles;
    transfers->bound = find_bound(transfers, cycles);
    MemoryModel memory = transfers->memory;
    if (transfers->commands.count)
        spu_note(ledger->spu,
                 arena_printf(&ledger->spu->execution->arena,
                              "Transfers are timed by a model fitted to one console in the best case: a "
                              "latency of %u cycles for a get "
                              "and %u for a put, %u SPU%s streaming, and no misses in address translation.",
                              memory.get_latency, memory.put_latency, memory.spus, plural(memory.spus)));
    if (transfers->polled)
        spu_note(ledger->spu,
                 "A poll that is repeated within 128 cycles counts as a wait for its transfer, though "
                 "its instructions keep their own causes.");

    free(ledger->histories.items);
    free(ledger->profile_of.items);
    source_places_free(&ledger->places);
    pair_index_free(&ledger->by_instruction);
    pair_index_free(&ledger->by_place);
}
