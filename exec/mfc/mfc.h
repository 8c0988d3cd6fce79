/* The memory flow controller: DMA commands, tag groups and reservations, behind channels 9, 12 and 16 to 27.
 * Each function is told the cycle, which never goes back. */
#ifndef EXEC_MFC_H
#define EXEC_MFC_H

#include "exec/spu.h"
#include "main_memory.h"

/* The events that it raises, as channel 0 shows them. */
enum {
    EVENT_TAG_STATUS = 1,
    EVENT_LIST_STALL = 2,
    EVENT_QUEUE_ROOM = 8,
    EVENT_RESERVATION_LOST = 0x400,
    EVENT_MULTISOURCE_SYNC = 0x1000
};

typedef struct Mfc Mfc;

Mfc *mfc_new(Spu *spu, const MainMemory *memory);
void mfc_free(Mfc *mfc);

static inline bool mfc_has_channel(unsigned channel)
{
    return channel == CHANNEL_WR_MS_SYNC_REQ || channel == CHANNEL_RD_TAG_MASK ||
           (channel >= CHANNEL_LSA && channel <= CHANNEL_RD_ATOMIC_STAT);
}

uint32_t mfc_count(Mfc *mfc, unsigned channel, int64_t cycle);
/* The first cycle, from `cycle` on, in which a channel's count is not 0; or NEVER. */
int64_t mfc_ready(Mfc *mfc, unsigned channel, int64_t cycle);
/* The count must not be 0. */
uint32_t mfc_read(Mfc *mfc, unsigned channel, int64_t cycle);
void mfc_write(Mfc *mfc, unsigned channel, uint32_t value, int64_t cycle);

/* The events that were raised since it was last asked. */
uint32_t mfc_take_events(Mfc *mfc, int64_t cycle);

#endif
