/* The memory flow controller as the SPU sees it: channels 9, 12 and 16 to 27, and a second user of the local
 * store's port. A function that takes a cycle first advances the MFC to that cycle. */
#ifndef EXEC_MFC_H
#define EXEC_MFC_H

#include "deferred.h"
#include "queue.h"

enum { MFC_WAIT_EVENTS = EVENT_TAG_STATUS | EVENT_LIST_STALL | EVENT_QUEUE_ROOM };

typedef struct {
    uint32_t kind;
    uint32_t mask;         /* when it was answered */
    LatestCommands latest; /* when it was asked for; it promises nothing about later commands */
} TagUpdate;

typedef struct {
    Spu *spu;
    CommandQueue queue;
    MfcParameters parameters;
    uint32_t tag_mask, tag_status;
    bool has_tag_status;
    TagUpdate asked, answered;
    DeferredChecks *deferred;
} Mfc;

Mfc *mfc_new(Spu *spu, const MainMemory *memory, MemoryModel model);
/* Completes the execution's transfers at the end of the run, and frees the MFC. */
void mfc_finish(Mfc *mfc, int64_t cycle);

static inline bool mfc_has_channel(unsigned channel)
{
    return channel == CHANNEL_WR_MS_SYNC_REQ || channel == CHANNEL_RD_TAG_MASK ||
           (channel >= CHANNEL_LSA && channel <= CHANNEL_RD_ATOMIC_STAT);
}

uint32_t mfc_count(Mfc *mfc, unsigned channel, int64_t cycle);
/* The count must not be 0. */
uint32_t mfc_read(Mfc *mfc, unsigned channel, int64_t cycle);
void mfc_write(Mfc *mfc, unsigned channel, uint32_t value, int64_t cycle);

/* The events that were raised since it was last asked. */
uint32_t mfc_take_events(Mfc *mfc, int64_t cycle);

/* The program has been told a channel's count. Channel 0 stands for the MFC's events, here and below. */
void mfc_polled(Mfc *mfc, unsigned channel, uint32_t count, int64_t cycle);
/* It has been told of these events. */
void mfc_events_seen(Mfc *mfc, uint32_t events);
/* The tag status that it has just read is in this register. */
void mfc_status_landed(Mfc *mfc, unsigned number);

/* The SPU was blocked on the MFC for `blocked` cycles up to this one. */
void mfc_unblock(Mfc *mfc, unsigned channel, bool is_over, uint64_t blocked, int64_t cycle);

/* A load, or a store of that value, is about to issue, in this cycle at the earliest. Gives the next cycle in
 * which a request takes the port (M14), or NEVER. */
int64_t mfc_access(Mfc *mfc, const Instruction *instruction, uint32_t address, const Quadword *stored,
                   int64_t cycle);

#endif
