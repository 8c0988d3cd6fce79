/* The MFC's channels: parameters, tag groups and statuses, and what the program learns from each. */
#include "mfc.h"

#include <stdlib.h>

enum { UPDATE_IMMEDIATE, UPDATE_ANY, UPDATE_ALL, UPDATE_NONE };

Mfc *mfc_new(Spu *spu, const MainMemory *memory, MemoryModel model)
{
    Mfc *mfc = alloc_zeroed(1, sizeof *mfc);
    mfc->spu = spu;
    mfc->asked.kind = UPDATE_NONE;
    queue_init(&mfc->queue, spu, memory, model);
    mfc->deferred = deferred_new(spu, mfc->queue.races);
    return mfc;
}

/* M9: the status exists at once, when any of the mask's tags is idle, or when all are. */
static void update_tag_status(Mfc *mfc)
{
    uint32_t idle = mfc->tag_mask & ~mfc->queue.busy_tags, kind = mfc->asked.kind;
    if (kind == UPDATE_NONE ||
        (kind != UPDATE_IMMEDIATE && idle != mfc->tag_mask && (kind == UPDATE_ALL || !idle)))
        return;
    mfc->queue.events |= mfc->has_tag_status ? 0 : EVENT_TAG_STATUS;
    mfc->has_tag_status = true;
    mfc->tag_status = idle;
    mfc->answered = mfc->asked;
    mfc->answered.mask = mfc->tag_mask;
    mfc->asked.kind = UPDATE_NONE;
}

static void advance(Mfc *mfc, int64_t cycle)
{
    while (mfc->queue.next_change <= cycle) {
        queue_step(&mfc->queue);
        update_tag_status(mfc);
    }
}

void mfc_finish(Mfc *mfc, int64_t cycle)
{
    deferred_finish(mfc->deferred);
    advance(mfc, cycle);
    queue_finish(&mfc->queue, cycle);
    free(mfc);
}

uint32_t mfc_take_events(Mfc *mfc, int64_t cycle)
{
    advance(mfc, cycle);
    uint32_t events = mfc->queue.events;
    mfc->queue.events = 0;
    return events;
}

uint32_t mfc_count(Mfc *mfc, unsigned channel, int64_t cycle)
{
    advance(mfc, cycle);
    switch (channel) {
    case CHANNEL_CMD:
        return QUEUE_DEPTH - mfc->queue.count;
    case CHANNEL_RD_TAG_STAT:
        return mfc->has_tag_status;
    case CHANNEL_RD_LIST_STALL_STAT:
        return mfc->queue.stalled_tags != 0;
    case CHANNEL_RD_ATOMIC_STAT:
        return mfc->queue.has_atomic_status;
    default:
        return 1;
    }
}

/* What the program learns */

static void see_stalls(Mfc *mfc)
{
    CommandQueue *queue = &mfc->queue;
    for (uint32_t i = 0; i < queue->count; i++)
        if (queue->commands[i]->is_stalled)
            races_see_stall(queue->races, queue->commands[i]);
}

static void see_atomic_status(Mfc *mfc)
{
    races_see_idle(mfc->queue.races, UINT64_C(1) << ATOMIC_LANE, &mfc->queue.latest);
}

/* Whether the update had only one possible answer, so that its value is no news. */
static bool is_status_certain(const Mfc *mfc)
{
    uint32_t kind = mfc->answered.kind, mask = mfc->answered.mask;
    bool has_one_tag = !(mask & (mask - 1));
    return kind == UPDATE_ALL || (kind == UPDATE_ANY && has_one_tag);
}

static void see_that_tag_status_exists(Mfc *mfc)
{
    if (mfc->has_tag_status && is_status_certain(mfc))
        races_see_idle(mfc->queue.races, mfc->tag_status, &mfc->answered.latest);
}

void mfc_status_landed(Mfc *mfc, unsigned number)
{
    const TagUpdate *update = &mfc->answered;
    uint32_t tags = is_status_certain(mfc) ? 0 : mfc->tag_status;
    for (; tags; tags &= tags - 1) {
        uint32_t tag = (uint32_t)__builtin_ctz(tags), other = mfc->tag_status & ~(1U << tag);
        /* An "any" update would have gone on until another tag was idle. */
        if (!other && update->kind == UPDATE_ANY)
            other = update->mask & ~(1U << tag);
        deferred_add_status(mfc->deferred, number, other, tag, &update->latest);
    }
}

void mfc_events_seen(Mfc *mfc, uint32_t events)
{
    if (events & EVENT_TAG_STATUS)
        see_that_tag_status_exists(mfc);
    if (events & EVENT_LIST_STALL)
        see_stalls(mfc);
}

/* Waits */

/* The command that a wait on this channel is likely to last for, or null if none is under way. */
static const CommandStamp *find_awaited(const Mfc *mfc, unsigned channel)
{
    const CommandQueue *queue = &mfc->queue;
    if (channel == CHANNEL_RD_ATOMIC_STAT)
        return queue->atomic_end != NEVER ? &queue->atomic.stamp : NULL;
    for (uint32_t i = queue->count; i-- > 0 && channel != CHANNEL_CMD;) {
        const MfcCommand *command = queue->commands[i];
        if (channel == CHANNEL_RD_LIST_STALL_STAT ? command_has_more_segments(command)
                                                  : mfc->tag_mask >> command->stamp.lane & 1)
            return &command->stamp;
    }
    return queue->count && channel != CHANNEL_RD_TAG_STAT ? &queue->commands[0]->stamp : NULL;
}

void mfc_polled(Mfc *mfc, unsigned channel, uint32_t count, int64_t cycle)
{
    if (channel == CHANNEL_RD_TAG_STAT)
        see_that_tag_status_exists(mfc);
    else if (channel == CHANNEL_RD_LIST_STALL_STAT && count)
        see_stalls(mfc);
    else if (channel == CHANNEL_RD_ATOMIC_STAT && count)
        see_atomic_status(mfc);
    /* An immediate update always has its status, which says by itself whether the poll failed. */
    bool is_immediate = channel == CHANNEL_RD_TAG_STAT && count && mfc->answered.kind == UPDATE_IMMEDIATE;
    if (channel != CHANNEL_WR_TAG_UPDATE && !is_immediate)
        recorder_poll(&mfc->queue.recorder, count ? NULL : find_awaited(mfc, channel), cycle);
}

void mfc_unblock(Mfc *mfc, unsigned channel, bool is_over, uint64_t blocked, int64_t cycle)
{
    const CommandStamp *unfinished = is_over ? NULL : find_awaited(mfc, channel);
    recorder_unblock(&mfc->queue.recorder, unfinished ? *unfinished : mfc->queue.last_over, blocked, cycle);
}

/* Reading and writing */

uint32_t mfc_read(Mfc *mfc, unsigned channel, int64_t cycle)
{
    advance(mfc, cycle);
    CommandQueue *queue = &mfc->queue;
    uint32_t stalled_tags = queue->stalled_tags;
    switch (channel) {
    case CHANNEL_RD_TAG_STAT:
        see_that_tag_status_exists(mfc);
        if (mfc->answered.kind == UPDATE_IMMEDIATE)
            recorder_poll(&queue->recorder, find_awaited(mfc, channel), cycle);
        mfc->has_tag_status = false;
        return mfc->tag_status;
    case CHANNEL_RD_LIST_STALL_STAT:
        see_stalls(mfc);
        queue->stalled_tags = 0;
        return stalled_tags;
    case CHANNEL_RD_ATOMIC_STAT:
        see_atomic_status(mfc);
        queue->has_atomic_status = false;
        return queue->atomic_status;
    default:
        return mfc->tag_mask;
    }
}

static void digest_command(uint64_t *digest, uint32_t code, MfcParameters given)
{
    const uint32_t words[] = {code, given.local, given.high, given.low, given.size, given.tag};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        *digest = (*digest ^ *digest >> 29) * UINT64_C(0x9e3779b97f4a7c15) + words[i];
}

static void give_command(Mfc *mfc, uint32_t code, int64_t cycle)
{
    Spu *spu = mfc->spu;
    Arena *arena = &spu->execution->arena;
    const MfcOpcode *opcode = mfc_opcode_find(code);
    digest_command(&spu->execution->memory.commands_digest, code, mfc->parameters);
    const char *problem = NULL;
    if (!opcode)
        problem =
            arena_printf(arena, "0x%x was written to MFC_Cmd, and is no command that an SPU can give", code);
    else if (!mfc_is_atomic(opcode) && mfc->parameters.tag >= TAG_COUNT)
        problem = arena_printf(arena, "this %s has tag %u: tags run from 0 to 31", opcode->name,
                               mfc->parameters.tag);
    if (problem)
        end_with_dma_error(spu, FINDING_DMA_COMMAND, problem, spu_backtrace(spu));
    else
        queue_give(&mfc->queue, opcode, mfc->parameters, cycle);
}

/* M3: the parameters, the mask and an update cost only their slots. */
void mfc_write(Mfc *mfc, unsigned channel, uint32_t value, int64_t cycle)
{
    advance(mfc, cycle);
    switch (channel) {
    case CHANNEL_LSA:
        mfc->parameters.local = value & STORE_MASK;
        break;
    case CHANNEL_EAH:
        mfc->parameters.high = value;
        break;
    case CHANNEL_EAL:
        mfc->parameters.low = value;
        break;
    case CHANNEL_SIZE:
        mfc->parameters.size = value;
        break;
    case CHANNEL_TAG_ID:
        mfc->parameters.tag = value;
        break;
    case CHANNEL_CMD:
        give_command(mfc, value & 0xffff, cycle);
        break;
    case CHANNEL_WR_TAG_MASK:
        mfc->tag_mask = value;
        break;
    case CHANNEL_WR_TAG_UPDATE:
        mfc->asked = (TagUpdate){.kind = value % 4, .latest = mfc->queue.latest};
        break;
    case CHANNEL_WR_LIST_STALL_ACK:
        queue_resume_lists(&mfc->queue, value, cycle);
        break;
    default:
        mfc->queue.events |= EVENT_MULTISOURCE_SYNC;
    }
    update_tag_status(mfc);
}

/* The local store */

int64_t mfc_access(Mfc *mfc, const Instruction *instruction, uint32_t address, const Quadword *stored,
                   int64_t cycle)
{
    advance(mfc, cycle - 1);
    if (stored)
        races_check_store(mfc->queue.races, address, stored);
    else
        deferred_check_load(mfc->deferred, instruction, address);
    return mfc->queue.requests.next_end;
}
