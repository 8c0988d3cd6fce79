/* The channels' names, and which of them can block. */
#include "opcode.h"

static const struct {
    const char *name;
    bool blocks;
} channels[NAMED_CHANNEL_COUNT] = {
    [0] = {"SPU_RdEventStat", true},
    [1] = {"SPU_WrEventMask", false},
    [2] = {"SPU_WrEventAck", false},
    [3] = {"SPU_RdSigNotify1", true},
    [4] = {"SPU_RdSigNotify2", true},
    [7] = {"SPU_WrDec", false},
    [8] = {"SPU_RdDec", false},
    [9] = {"MFC_WrMSSyncReq", true},
    [11] = {"SPU_RdEventMask", false},
    [12] = {"MFC_RdTagMask", false},
    [13] = {"SPU_RdMachStat", false},
    [14] = {"SPU_WrSRR0", false},
    [15] = {"SPU_RdSRR0", false},
    [16] = {"MFC_LSA", false},
    [17] = {"MFC_EAH", false},
    [18] = {"MFC_EAL", false},
    [19] = {"MFC_Size", false},
    [20] = {"MFC_TagID", false},
    [21] = {"MFC_Cmd", true},
    [22] = {"MFC_WrTagMask", false},
    [23] = {"MFC_WrTagUpdate", true},
    [24] = {"MFC_RdTagStat", true},
    [25] = {"MFC_RdListStallStat", true},
    [26] = {"MFC_WrListStallAck", false},
    [27] = {"MFC_RdAtomicStat", true},
    [28] = {"SPU_WrOutMbox", true},
    [29] = {"SPU_RdInMbox", true},
    [30] = {"SPU_WrOutIntrMbox", true},
};

const char *channel_name(unsigned channel)
{
    return channel < NAMED_CHANNEL_COUNT ? channels[channel].name : NULL;
}

bool channel_blocks(unsigned channel)
{
    return channel < NAMED_CHANNEL_COUNT && channels[channel].blocks;
}
