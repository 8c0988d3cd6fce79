/* rdch, wrch and rchcnt, which may block. */
#include "state.h"

/* Issues a read or write once its channel is ready. False if an interrupt or the limit comes first, after
 * which the instruction is tried again; or if nothing ever comes. */
static bool wait_for_channel(Interpreter *interpreter, const DecodedWord *decoded, unsigned channel,
                             int64_t *cycle)
{
    Channels *channels = interpreter->channels;
    bool is_write = decoded->operation.id == OP_WRCH;
    int64_t until = interpreter->pipeline.cycle;
    bool is_ready = channels_are_ready(channels, channel, is_write, until);
    if (is_ready) {
        *cycle = issue(interpreter, decoded).issue;
        return true;
    }
    channels_begin_wait(channels, until);
    while (!is_ready && until < interpreter->max_cycles && !is_interrupted(interpreter, until)) {
        int64_t next = channels_next_change(channels, channel);
        if (next == NEVER) {
            SPU_END(interpreter->spu, END_DEADLOCK, "the program waits for ever on channel %u, %s: %s",
                    channel, channel_name(channel), channels_explain_deadlock(channel));
            return false;
        }
        until = MINIMUM(next, interpreter->max_cycles);
        is_ready = channels_are_ready(channels, channel, is_write, until);
    }
    interpreter->outcome.blocked_until = until;
    interpreter->outcome.blocked_by = channels_wait_cause(channels, channel);
    Slot slot = issue(interpreter, decoded);
    interpreter->outcome.blocked_until = 0;
    channels_end_wait(channels, channel, is_ready, &slot);
    *cycle = slot.issue;
    if (!is_ready)
        interpreter->next_pc = interpreter->spu->pc;
    return is_ready;
}

static void read_channel(Interpreter *interpreter, const DecodedWord *decoded, unsigned channel,
                         int64_t cycle)
{
    *decoded->operation.result = (Quadword){{channels_read(interpreter->channels, channel, cycle)}};
    if (channel == CHANNEL_RD_TAG_STAT)
        mfc_status_landed(interpreter->channels->mfc, decoded->instruction.writes);
}

/* What a channel gives depends on the cycle, so its instruction is timed first. */
void access_channel(Interpreter *interpreter, const DecodedWord *decoded)
{
    const Operation *operation = &decoded->operation;
    Channels *channels = interpreter->channels;
    unsigned channel = instruction_channel(&decoded->instruction);
    int64_t cycle;
    if (operation->id == OP_RCHCNT) {
        *operation->result =
            (Quadword){{channels_poll(channels, channel, issue(interpreter, decoded).issue)}};
    } else if (wait_for_channel(interpreter, decoded, channel, &cycle)) {
        if (operation->id == OP_RDCH)
            read_channel(interpreter, decoded, channel, cycle);
        else if (channel != CHANNEL_LSA || !is_undefined(interpreter, operation->c->word[0], "transfers"))
            channels_write(channels, channel, operation->c->word[0], cycle);
    }
}
