/* Events, the decrementer, and the way to the mailboxes and the MFC. */
#include "channels.h"

#include "exec/profile/timeline.h"

enum {
    EVENT_INBOUND_MAIL = 0x10,
    EVENT_TIMER = 0x20,
    EVENT_INTERRUPT_MAIL_TAKEN = 0x40,
    EVENT_MAIL_TAKEN = 0x80
};
enum { CYCLES_PER_TICK = 40 };

static bool is_write_channel(unsigned channel)
{
    static const bool writes[NAMED_CHANNEL_COUNT] = {
        [CHANNEL_WR_EVENT_MASK] = true, [CHANNEL_WR_EVENT_ACK] = true,
        [CHANNEL_WR_DEC] = true,        [CHANNEL_WR_MS_SYNC_REQ] = true,
        [CHANNEL_WR_SRR0] = true,       [CHANNEL_LSA] = true,
        [CHANNEL_EAH] = true,           [CHANNEL_EAL] = true,
        [CHANNEL_SIZE] = true,          [CHANNEL_TAG_ID] = true,
        [CHANNEL_CMD] = true,           [CHANNEL_WR_TAG_MASK] = true,
        [CHANNEL_WR_TAG_UPDATE] = true, [CHANNEL_WR_LIST_STALL_ACK] = true,
        [CHANNEL_WR_OUT_MBOX] = true,   [CHANNEL_WR_OUT_INTR_MBOX] = true,
    };
    return writes[channel];
}

/* An access in the wrong direction, or to an unassigned channel, reads 0 and does nothing. */
static bool has_effect(unsigned channel, bool is_write)
{
    return channel_name(channel) && is_write_channel(channel) == is_write;
}

static uint32_t decrementer_value(const Decrementer *decrementer, int64_t cycle)
{
    return decrementer->value -
           (decrementer->is_running ? (uint32_t)(cycle / CYCLES_PER_TICK - decrementer->since) : 0);
}

static Decrementer decrementer_from(uint32_t value, int64_t cycle)
{
    int64_t tick = cycle / CYCLES_PER_TICK;
    return (Decrementer){value, tick, true, (tick + value + 1) * CYCLES_PER_TICK};
}

static void raise_events(Channels *channels, uint32_t events)
{
    channels->has_event |= (events & channels->event_mask) != 0;
    channels->pending_events |= events;
}

/* Raises the events that have come about by this cycle. */
static void advance(Channels *channels, int64_t cycle)
{
    Decrementer *decrementer = &channels->decrementer;
    if (cycle >= decrementer->event_cycle) {
        *decrementer = decrementer_from(decrementer_value(decrementer, cycle), cycle);
        raise_events(channels, EVENT_TIMER);
    }
    raise_events(channels, mfc_take_events(channels->mfc, cycle) |
                               (host_take_new_mail(channels->host) ? EVENT_INBOUND_MAIL : 0));
}

void channels_init(Channels *channels, Spu *spu, Mfc *mfc, Host *host)
{
    /* A thread under lv2 finds the decrementer running, just below its top. */
    *channels =
        (Channels){.spu = spu, .mfc = mfc, .host = host, .decrementer = decrementer_from(UINT32_MAX - 1, 0)};
}

uint32_t channels_count(Channels *channels, unsigned channel, int64_t cycle)
{
    if (mfc_has_channel(channel))
        return mfc_count(channels->mfc, channel, cycle);
    switch (channel) {
    case CHANNEL_RD_EVENT_STAT:
        advance(channels, cycle);
        return channels->has_event;
    case CHANNEL_RD_SIG_NOTIFY_1:
    case CHANNEL_RD_SIG_NOTIFY_2:
        return 0;
    case CHANNEL_RD_IN_MBOX:
        return host_mail_count(channels->host);
    default: /* A console counts 1 on three of the unassigned channels. */
        return channel_name(channel) || (channel >= 69 && channel <= 71);
    }
}

uint32_t channels_poll(Channels *channels, unsigned channel, int64_t cycle)
{
    uint32_t count = channels_count(channels, channel, cycle);
    if (mfc_has_channel(channel) ||
        (channel == CHANNEL_RD_EVENT_STAT && channels->event_mask & MFC_WAIT_EVENTS))
        mfc_polled(channels->mfc, channel, count, cycle);
    return count;
}

bool channels_are_ready(Channels *channels, unsigned channel, bool is_write, int64_t cycle)
{
    return !has_effect(channel, is_write) || channels_count(channels, channel, cycle);
}

int64_t channels_next_change(const Channels *channels, unsigned channel)
{
    bool heeds_timer = channels->event_mask & EVENT_TIMER &&
                       (channel == CHANNEL_RD_EVENT_STAT || channels->spu->interrupts_enabled);
    return MINIMUM(channels->mfc->queue.next_change, heeds_timer ? channels->decrementer.event_cycle : NEVER);
}

void channels_begin_wait(Channels *channels, int64_t cycle)
{
    channels->events_before_wait = channels->pending_events;
    recorder_block(&channels->mfc->queue.recorder, cycle);
}

Cause channels_wait_cause(const Channels *channels, unsigned channel)
{
    uint32_t raised = channels->pending_events & ~channels->events_before_wait & channels->event_mask;
    bool is_for_mfc = channel == CHANNEL_RD_EVENT_STAT ? raised & MFC_WAIT_EVENTS : mfc_has_channel(channel);
    return is_for_mfc && channels->has_transfers ? CAUSE_DMA_WAIT : CAUSE_CHANNEL_WAIT;
}

void channels_end_wait(Channels *channels, unsigned channel, bool is_over, const Slot *slot)
{
    bool is_for_mfc = slot->blocked_by == CAUSE_DMA_WAIT;
    mfc_unblock(channels->mfc, channel, is_over, is_for_mfc ? slot->blocked : 0, slot->issue);
    const Profiler *profiler = channels->spu->profiler;
    Timeline *timeline = &channels->spu->execution->transfers.timeline;
    if (!is_for_mfc && slot->blocked && profiler->is_counting)
        timeline_add(timeline, &timeline->waits,
                     (TimelineEvent){slot->issue - (int64_t)slot->blocked, slot->issue, 1, slot->blocked, 0,
                                     NO_INDEX, profiler->instruction, NO_INDEX});
}

const char *channels_explain_deadlock(unsigned channel)
{
    switch (channel) {
    case CHANNEL_RD_EVENT_STAT:
        return "none of the events in its mask can come";
    case CHANNEL_RD_IN_MBOX:
        return "the host has no more words to send; give them with --mailbox=VALUE";
    case CHANNEL_RD_TAG_STAT:
        return "no update was asked for on MFC_WrTagUpdate, or a list in the mask has stalled";
    case CHANNEL_RD_LIST_STALL_STAT:
        return "no list is going to stall";
    case CHANNEL_RD_ATOMIC_STAT:
        return "no atomic command was given";
    case CHANNEL_CMD:
        return "the queue is full behind a stalled list";
    default:
        return "nothing here sends signals";
    }
}

uint32_t channels_read(Channels *channels, unsigned channel, int64_t cycle)
{
    if (!has_effect(channel, false))
        return 0;
    if (mfc_has_channel(channel))
        return mfc_read(channels->mfc, channel, cycle);
    advance(channels, cycle);
    switch (channel) {
    case CHANNEL_RD_EVENT_STAT:
        channels->has_event = false;
        mfc_events_seen(channels->mfc, channels->pending_events & channels->event_mask);
        return channels->pending_events & channels->event_mask;
    case CHANNEL_RD_EVENT_MASK:
        return channels->event_mask;
    case CHANNEL_RD_DEC:
        return decrementer_value(&channels->decrementer, cycle);
    case CHANNEL_RD_MACH_STAT:
        return channels->spu->interrupts_enabled;
    case CHANNEL_RD_SRR0:
        return channels->spu->srr0;
    default:
        return host_read_mail(channels->host);
    }
}

static void acknowledge(Channels *channels, uint32_t events, int64_t cycle)
{
    channels->pending_events &= ~events;
    channels->has_event |= (channels->pending_events & channels->event_mask) != 0;
    /* That is how a program stops the decrementer. */
    if (events & ~channels->event_mask & EVENT_TIMER)
        channels->decrementer =
            (Decrementer){.value = decrementer_value(&channels->decrementer, cycle), .event_cycle = NEVER};
}

void channels_write(Channels *channels, unsigned channel, uint32_t value, int64_t cycle)
{
    if (!has_effect(channel, true))
        return;
    if (mfc_has_channel(channel)) {
        channels->has_transfers |= channel == CHANNEL_CMD;
        mfc_write(channels->mfc, channel, value, cycle);
        return;
    }
    advance(channels, cycle);
    switch (channel) {
    case CHANNEL_WR_EVENT_MASK:
        channels->event_mask = value;
        channels->has_event |= (channels->pending_events & value) != 0;
        break;
    case CHANNEL_WR_EVENT_ACK:
        acknowledge(channels, value, cycle);
        break;
    case CHANNEL_WR_DEC:
        if ((value & ~decrementer_value(&channels->decrementer, cycle)) >> 31)
            raise_events(channels, EVENT_TIMER);
        channels->decrementer = decrementer_from(value, cycle);
        break;
    case CHANNEL_WR_SRR0:
        channels->spu->srr0 = value & CODE_MASK;
        break;
    case CHANNEL_WR_OUT_MBOX: /* The host takes each word at once. */
        host_receive_mail(channels->host, value);
        raise_events(channels, EVENT_MAIL_TAKEN);
        break;
    default:
        host_receive_interrupt(channels->host, value);
        raise_events(channels, EVENT_INTERRUPT_MAIL_TAKEN);
    }
}
