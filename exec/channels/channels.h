/* The channels: events, the decrementer and the mailboxes here, and the rest passed on to the MFC.
 * An access first asks when it can go on, and is then made in the cycle that its instruction issues. */
#ifndef EXEC_CHANNELS_H
#define EXEC_CHANNELS_H

#include "exec/host/host.h"
#include "exec/mfc/mfc.h"

typedef struct {
    uint32_t value; /* in the tick `since` */
    int64_t since;
    bool is_running;
    int64_t event_cycle; /* when it next passes from 0 to 0xffffffff, or NEVER */
} Decrementer;

typedef struct {
    Spu *spu;
    Mfc *mfc;
    Host *host;
    uint32_t pending_events, event_mask;
    bool has_event; /* channel 0's count */
    Decrementer decrementer;
    bool has_transfers; /* a DMA command has been given */
    uint32_t events_before_wait;
} Channels;

void channels_init(Channels *channels, Spu *spu, Mfc *mfc, Host *host);

/* Whether a read or write would not block in this cycle. */
bool channels_are_ready(Channels *channels, unsigned channel, bool is_write, int64_t cycle);
/* The next cycle in which something happens that could end a wait on this channel, or interrupt it; or NEVER.
 */
int64_t channels_next_change(const Channels *channels, unsigned channel);
/* A wait begins; what it turned out to be for; and the slot of the instruction that it held.
 * `is_over` is false if an interrupt or the limit ended it. */
void channels_begin_wait(Channels *channels, int64_t cycle);
Cause channels_wait_cause(const Channels *channels, unsigned channel);
void channels_end_wait(Channels *channels, unsigned channel, bool is_over, const Slot *slot);
/* Why a wait on this channel is never over, and what to do about it. */
const char *channels_explain_deadlock(unsigned channel);

uint32_t channels_count(Channels *channels, unsigned channel, int64_t cycle);
/* The same for rchcnt, from which the program learns something. */
uint32_t channels_poll(Channels *channels, unsigned channel, int64_t cycle);
uint32_t channels_read(Channels *channels, unsigned channel, int64_t cycle);
void channels_write(Channels *channels, unsigned channel, uint32_t value, int64_t cycle);

#endif
