/* The queue of commands, and when each starts and ends: rules M4 and M9 to M11 of docs/dma.md. */
#ifndef EXEC_MFC_QUEUE_H
#define EXEC_MFC_QUEUE_H

#include "races.h"
#include "requests.h"
#include "transfer_recorder.h"

/* The events that the MFC raises, as channel 0 shows them. */
enum {
    EVENT_TAG_STATUS = 1,
    EVENT_LIST_STALL = 2,
    EVENT_QUEUE_ROOM = 8,
    EVENT_RESERVATION_LOST = 0x400,
    EVENT_MULTISOURCE_SYNC = 0x1000
};

enum { QUEUE_DEPTH = 16 };

typedef struct {
    Spu *spu;
    const MainMemory *memory;
    TransferRecorder recorder;
    Races *races;
    Requests requests;

    MfcCommand slots[QUEUE_DEPTH];
    MfcCommand *commands[QUEUE_DEPTH]; /* the first `count` are queued, the oldest first; the rest are free */
    uint32_t count;
    uint64_t given;                         /* commands so far */
    uint64_t tag_barred[TAG_COUNT], barred; /* M10: the `after_tag` and `after_all` of later commands */
    LatestCommands latest;

    MfcCommand *current;             /* whose request starts next, or null */
    int64_t next_start, next_change; /* the cycle of that, and of whatever happens next; or NEVER */
    CommandStamp last_over;          /* the latest to end or stall */

    uint32_t busy_tags, stalled_tags, events;

    MfcCommand atomic;
    int64_t atomic_end; /* NEVER unless one is under way */
    uint32_t atomic_status;
    bool has_atomic_status, has_reservation;
    uint64_t reserved_line, held_line;
} CommandQueue;

void queue_init(CommandQueue *queue, Spu *spu, const MainMemory *memory, MemoryModel model);
/* Lets what is under way run out, completes the execution's transfers, and frees the rest. */
void queue_finish(CommandQueue *queue, int64_t now);

/* Makes the one change that is due at `next_change`. */
void queue_step(CommandQueue *queue);

/* There must be room, and no change may be due before `now`. */
void queue_give(CommandQueue *queue, const MfcOpcode *opcode, MfcParameters parameters, int64_t now);
void queue_resume_lists(CommandQueue *queue, uint32_t tag, int64_t now);

#endif
