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
} Channels;

void channels_init(Channels *channels, Spu *spu, Mfc *mfc, Host *host);

/* The first cycle, from `cycle` on, in which a read or write would not block; or NEVER. */
int64_t channels_ready(Channels *channels, unsigned channel, bool is_write, int64_t cycle);
/* Why a wait on this channel is never over, and what to do about it. */
const char *channels_explain_deadlock(unsigned channel);

uint32_t channels_count(Channels *channels, unsigned channel, int64_t cycle);
uint32_t channels_read(Channels *channels, unsigned channel, int64_t cycle);
void channels_write(Channels *channels, unsigned channel, uint32_t value, int64_t cycle);

#endif
