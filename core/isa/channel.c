/* The channels' names, and which of them can block. */
#include "opcode.h"

static const struct {
    const char *name;
    bool blocks;
} channels[NAMED_CHANNEL_COUNT] = {
    [CHANNEL_RD_EVENT_STAT] = {"SPU_RdEventStat", true},
    [CHANNEL_WR_EVENT_MASK] = {"SPU_WrEventMask", false},
    [CHANNEL_WR_EVENT_ACK] = {"SPU_WrEventAck", false},
    [CHANNEL_RD_SIG_NOTIFY_1] = {"SPU_RdSigNotify1", true},
    [CHANNEL_RD_SIG_NOTIFY_2] = {"SPU_RdSigNotify2", true},
    [CHANNEL_WR_DEC] = {"SPU_WrDec", false},
    [CHANNEL_RD_DEC] = {"SPU_RdDec", false},
    [CHANNEL_WR_MS_SYNC_REQ] = {"MFC_WrMSSyncReq", true},
    [CHANNEL_RD_EVENT_MASK] = {"SPU_RdEventMask", false},
    [CHANNEL_RD_TAG_MASK] = {"MFC_RdTagMask", false},
    [CHANNEL_RD_MACH_STAT] = {"SPU_RdMachStat", false},
    [CHANNEL_WR_SRR0] = {"SPU_WrSRR0", false},
    [CHANNEL_RD_SRR0] = {"SPU_RdSRR0", false},
    [CHANNEL_LSA] = {"MFC_LSA", false},
    [CHANNEL_EAH] = {"MFC_EAH", false},
    [CHANNEL_EAL] = {"MFC_EAL", false},
    [CHANNEL_SIZE] = {"MFC_Size", false},
    [CHANNEL_TAG_ID] = {"MFC_TagID", false},
    [CHANNEL_CMD] = {"MFC_Cmd", true},
    [CHANNEL_WR_TAG_MASK] = {"MFC_WrTagMask", false},
    [CHANNEL_WR_TAG_UPDATE] = {"MFC_WrTagUpdate", true},
    [CHANNEL_RD_TAG_STAT] = {"MFC_RdTagStat", true},
    [CHANNEL_RD_LIST_STALL_STAT] = {"MFC_RdListStallStat", true},
    [CHANNEL_WR_LIST_STALL_ACK] = {"MFC_WrListStallAck", false},
    [CHANNEL_RD_ATOMIC_STAT] = {"MFC_RdAtomicStat", true},
    [CHANNEL_WR_OUT_MBOX] = {"SPU_WrOutMbox", true},
    [CHANNEL_RD_IN_MBOX] = {"SPU_RdInMbox", true},
    [CHANNEL_WR_OUT_INTR_MBOX] = {"SPU_WrOutIntrMbox", true},
};

const char *channel_name(unsigned channel)
{
    return channel < NAMED_CHANNEL_COUNT ? channels[channel].name : NULL;
}

bool channel_blocks(unsigned channel)
{
    return channel < NAMED_CHANNEL_COUNT && channels[channel].blocks;
}
