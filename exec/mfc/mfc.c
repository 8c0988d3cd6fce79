/* DMA commands and their channels. A command moves its bytes at once, unless a stalled list holds it up. */
#include "mfc.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_DEPTH = 16, TAG_COUNT = 32, MAX_TRANSFER = 16384, LINE = 128, ELEMENT_BYTES = 8 };
enum {
    MFC_BARRIER_BIT = 1,
    MFC_FENCE_BIT = 2,
    MFC_LIST_BIT = 4,
    MFC_PUT = 0x20,
    MFC_PUTR = 0x30,
    MFC_GET = 0x40,
    MFC_SNDSIG = 0xa0,
    MFC_SDCRT = 0x80,
    MFC_SDCRTST = 0x81,
    MFC_SDCRZ = 0x89,
    MFC_SDCRST = 0x8d,
    MFC_SDCRF = 0x8f,
    MFC_PUTLLUC = 0xb0,
    MFC_PUTLLC = 0xb4,
    MFC_PUTQLLUC = 0xb8,
    MFC_GETLLAR = 0xd0,
    MFC_BARRIER = 0xc0,
    MFC_EIEIO = 0xc8,
    MFC_SYNC = 0xcc,
};
enum { UPDATE_IMMEDIATE, UPDATE_ANY, UPDATE_ALL, UPDATE_NONE };
enum { ATOMIC_STORED = 0, ATOMIC_FAILED = 1, ATOMIC_STORED_UNCONDITIONALLY = 2, ATOMIC_LOADED = 4 };

typedef struct {
    uint32_t code, local, high, low, size, tag;
    bool is_stalled;
} MfcCommand;

struct Mfc {
    Spu *spu;
    const MainMemory *memory;
    MfcCommand next; /* the parameters' channels */
    MfcCommand queue[QUEUE_DEPTH];
    uint32_t queued;
    uint32_t tag_mask, tag_update, tag_status, stalled_tags, atomic_status, events;
    bool has_tag_status, has_atomic_status, has_reservation;
    uint64_t reserved_line;
};

Mfc *mfc_new(Spu *spu, const MainMemory *memory)
{
    Mfc *mfc = alloc_zeroed(1, sizeof *mfc);
    *mfc = (Mfc){.spu = spu, .memory = memory, .tag_update = UPDATE_NONE};
    return mfc;
}

void mfc_free(Mfc *mfc)
{
    free(mfc);
}

static void fail(Mfc *mfc, FindingKind kind, const char *message)
{
    VECTOR_PUSH(mfc->spu->execution->findings, (Finding){kind, message, spu_backtrace(mfc->spu)});
    spu_end(mfc->spu, END_DMA_ERROR, message);
}

#define FAIL(mfc, kind, ...) fail(mfc, kind, arena_printf(&(mfc)->spu->execution->arena, __VA_ARGS__))

/* The code without its barrier, fence and list bits, for those that take them. */
static uint32_t family(uint32_t code)
{
    uint32_t plain = code & ~7U;
    bool takes_bits = plain == MFC_PUT || plain == MFC_PUTR || plain == MFC_GET ||
                      (plain == MFC_SNDSIG && !(code & MFC_LIST_BIT));
    return takes_bits && (code & 3) != 3 ? plain : code;
}

static bool has_bit(const MfcCommand *command, uint32_t bit)
{
    return family(command->code) != command->code && (command->code & bit);
}

static uint8_t *main_bytes(Mfc *mfc, uint64_t address, uint32_t size)
{
    uint8_t *bytes = main_memory_at(mfc->memory, address, size);
    if (!bytes)
        FAIL(mfc, FINDING_DMA_ADDRESS,
             "a transfer of %u bytes at main address 0x%llx lies outside every --main-buffer", size,
             (unsigned long long)address);
    return bytes;
}

static void cancel_reservation(Mfc *mfc, uint64_t address, uint32_t size)
{
    if (mfc->has_reservation && address < mfc->reserved_line + LINE && mfc->reserved_line < address + size) {
        mfc->has_reservation = false;
        mfc->events |= EVENT_RESERVATION_LOST;
    }
}

static void transfer(Mfc *mfc, bool is_get, uint32_t local, uint64_t address, uint32_t size)
{
    uint8_t *bytes;
    if (size > MAX_TRANSFER || (size < 16 ? size & (size - 1) : size % 16)) {
        FAIL(mfc, FINDING_DMA_SIZE,
             "a transfer of %u bytes: the size must be 1, 2, 4, 8 or a multiple of 16, up to 16384", size);
    } else if ((size && local % MINIMUM(size, 16U)) || (local ^ address) % 16) {
        FAIL(mfc, FINDING_DMA_ALIGNMENT,
             "a transfer of %u bytes between local address 0x%x and main address 0x%llx is not aligned", size,
             local, (unsigned long long)address);
    } else if (size && (bytes = main_bytes(mfc, address, size))) {
        if (is_get) {
            spu_write(mfc->spu, local, bytes, size);
        } else {
            spu_read(mfc->spu, local, bytes, size);
            cancel_reservation(mfc, address, size);
        }
    }
}

/* Goes on until the list ends or stalls. */
static void run_list(Mfc *mfc, MfcCommand *list)
{
    if (list->size % ELEMENT_BYTES || list->size > MAX_TRANSFER)
        FAIL(mfc, FINDING_DMA_SIZE, "a list of %u bytes: its length must be a multiple of 8, up to 16384",
             list->size);
    else if ((list->low | list->local) % ELEMENT_BYTES)
        FAIL(mfc, FINDING_DMA_ALIGNMENT, "a list at 0x%x for local address 0x%x: both must be multiples of 8",
             list->low, list->local);
    while (list->size && !list->is_stalled && !mfc->spu->has_ended) {
        uint32_t head = spu_read_word(mfc->spu, list->low), low = spu_read_word(mfc->spu, list->low + 4),
                 size = head & 0x7fff;
        transfer(mfc, family(list->code) == MFC_GET, (list->local & ~15U) + low % 16,
                 (uint64_t)list->high << 32 | low, size);
        list->local += (size + 15) & ~15U;
        list->low += ELEMENT_BYTES;
        list->size -= ELEMENT_BYTES;
        list->is_stalled = head >> 31 && list->size;
    }
    if (list->is_stalled) {
        mfc->events |= mfc->stalled_tags ? 0 : EVENT_LIST_STALL;
        mfc->stalled_tags |= 1U << list->tag;
    }
}

static void run_command(Mfc *mfc, MfcCommand *command)
{
    uint64_t address = (uint64_t)command->high << 32 | command->low;
    uint8_t *bytes;
    switch (family(command->code)) {
    case MFC_GET:
    case MFC_PUT:
    case MFC_PUTR:
    case MFC_SNDSIG:
        if (has_bit(command, MFC_LIST_BIT))
            run_list(mfc, command);
        else
            transfer(mfc, family(command->code) == MFC_GET, command->local, address, command->size);
        break;
    case MFC_PUTQLLUC:
        transfer(mfc, false, command->local / LINE * LINE, address / LINE * LINE, LINE);
        break;
    case MFC_SDCRZ:
        if (command->size && (bytes = main_bytes(mfc, address, command->size))) {
            memset(bytes, 0, command->size);
            cancel_reservation(mfc, address, command->size);
        }
        break;
    case MFC_BARRIER:
    case MFC_EIEIO:
    case MFC_SYNC:
    case MFC_SDCRT:
    case MFC_SDCRTST:
    case MFC_SDCRST:
    case MFC_SDCRF:
        break;
    default:
        FAIL(mfc, FINDING_DMA_COMMAND, "0x%x is no DMA command", command->code);
    }
}

static void update_tag_status(Mfc *mfc)
{
    uint32_t idle = mfc->tag_mask;
    for (uint32_t i = 0; i < mfc->queued; i++)
        idle &= ~(1U << mfc->queue[i].tag);
    if (mfc->tag_update == UPDATE_NONE || (mfc->tag_update != UPDATE_IMMEDIATE && idle != mfc->tag_mask &&
                                           (mfc->tag_update == UPDATE_ALL || !idle)))
        return;
    mfc->events |= mfc->has_tag_status ? 0 : EVENT_TAG_STATUS;
    mfc->has_tag_status = true;
    mfc->tag_status = idle;
    mfc->tag_update = UPDATE_NONE;
}

/* Runs every command that nothing holds up, and keeps the rest. */
static void run_queue(Mfc *mfc)
{
    uint32_t kept = 0, busy_tags = 0, barred_tags = 0;
    for (uint32_t i = 0; i < mfc->queued && !mfc->spu->has_ended; i++) {
        MfcCommand *command = &mfc->queue[i];
        uint32_t tag = 1U << command->tag, scope = command->code == MFC_BARRIER ? UINT32_MAX : tag;
        bool bars = has_bit(command, MFC_BARRIER_BIT) || command->code == MFC_BARRIER ||
                    command->code == MFC_EIEIO || command->code == MFC_SYNC;
        bool waits = (bars || has_bit(command, MFC_FENCE_BIT)) && (busy_tags & scope);
        bool is_held = waits || (barred_tags & tag) || command->is_stalled;
        if (!is_held)
            run_command(mfc, command);
        if (is_held || command->is_stalled) {
            barred_tags |= bars && waits ? scope : 0;
            busy_tags |= tag;
            mfc->queue[kept++] = *command;
        }
    }
    mfc->queued = kept;
    update_tag_status(mfc);
}

static void run_atomic(Mfc *mfc, uint32_t code)
{
    uint64_t line = ((uint64_t)mfc->next.high << 32 | mfc->next.low) / LINE * LINE;
    bool is_lost = code == MFC_PUTLLC && !(mfc->has_reservation && mfc->reserved_line == line);
    if (code != MFC_PUTLLUC)
        mfc->has_reservation = code == MFC_GETLLAR;
    if (code == MFC_GETLLAR)
        mfc->reserved_line = line;
    if (!is_lost)
        transfer(mfc, code == MFC_GETLLAR, mfc->next.local / LINE * LINE, line, LINE);
    mfc->has_atomic_status = true;
    mfc->atomic_status = code == MFC_GETLLAR   ? ATOMIC_LOADED
                         : code == MFC_PUTLLUC ? ATOMIC_STORED_UNCONDITIONALLY
                         : is_lost             ? ATOMIC_FAILED
                                               : ATOMIC_STORED;
}

static void enqueue(Mfc *mfc, uint32_t code)
{
    spu_note(mfc->spu, "A DMA command moves its bytes at once: the time of transfers is not counted.");
    mfc->next.code = code;
    if (code == MFC_GETLLAR || code == MFC_PUTLLC || code == MFC_PUTLLUC) {
        run_atomic(mfc, code);
    } else if (mfc->next.tag >= TAG_COUNT) {
        FAIL(mfc, FINDING_DMA_COMMAND, "a DMA command has tag %u, but tags run from 0 to 31", mfc->next.tag);
    } else {
        mfc->queue[mfc->queued++] = mfc->next;
        run_queue(mfc);
    }
}

static void resume_lists(Mfc *mfc, uint32_t tag)
{
    bool was_full = mfc->queued == QUEUE_DEPTH;
    for (uint32_t i = 0; i < mfc->queued; i++)
        mfc->queue[i].is_stalled &= mfc->queue[i].tag != tag;
    run_queue(mfc);
    if (was_full && mfc->queued < QUEUE_DEPTH)
        mfc->events |= EVENT_QUEUE_ROOM;
}

uint32_t mfc_count(Mfc *mfc, unsigned channel, int64_t cycle)
{
    (void)cycle;
    switch (channel) {
    case CHANNEL_CMD:
        return QUEUE_DEPTH - mfc->queued;
    case CHANNEL_RD_TAG_STAT:
        return mfc->has_tag_status;
    case CHANNEL_RD_LIST_STALL_STAT:
        return mfc->stalled_tags != 0;
    case CHANNEL_RD_ATOMIC_STAT:
        return mfc->has_atomic_status;
    default:
        return 1;
    }
}

int64_t mfc_ready(Mfc *mfc, unsigned channel, int64_t cycle)
{
    return mfc_count(mfc, channel, cycle) ? cycle : NEVER;
}

uint32_t mfc_read(Mfc *mfc, unsigned channel, int64_t cycle)
{
    (void)cycle;
    uint32_t stalled_tags = mfc->stalled_tags;
    switch (channel) {
    case CHANNEL_RD_TAG_STAT:
        mfc->has_tag_status = false;
        return mfc->tag_status;
    case CHANNEL_RD_LIST_STALL_STAT:
        mfc->stalled_tags = 0;
        return stalled_tags;
    case CHANNEL_RD_ATOMIC_STAT:
        mfc->has_atomic_status = false;
        return mfc->atomic_status;
    default:
        return mfc->tag_mask;
    }
}

void mfc_write(Mfc *mfc, unsigned channel, uint32_t value, int64_t cycle)
{
    (void)cycle;
    switch (channel) {
    case CHANNEL_LSA:
        mfc->next.local = value & STORE_MASK;
        break;
    case CHANNEL_EAH:
        mfc->next.high = value;
        break;
    case CHANNEL_EAL:
        mfc->next.low = value;
        break;
    case CHANNEL_SIZE:
        mfc->next.size = value;
        break;
    case CHANNEL_TAG_ID:
        mfc->next.tag = value;
        break;
    case CHANNEL_CMD:
        enqueue(mfc, value & 0xffff);
        break;
    case CHANNEL_WR_TAG_MASK:
        mfc->tag_mask = value;
        break;
    case CHANNEL_WR_TAG_UPDATE:
        mfc->tag_update = value % 4;
        update_tag_status(mfc);
        break;
    case CHANNEL_WR_LIST_STALL_ACK:
        resume_lists(mfc, value);
        break;
    default:
        mfc->events |= EVENT_MULTISOURCE_SYNC;
    }
}

uint32_t mfc_take_events(Mfc *mfc, int64_t cycle)
{
    (void)cycle;
    uint32_t events = mfc->events;
    mfc->events = 0;
    return events;
}
