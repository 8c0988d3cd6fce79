/* The MFC's commands, by the code that a program writes to MFC_Cmd. */
#ifndef MFC_COMMAND_H
#define MFC_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

enum { MFC_LINE = 128, MAX_TRANSFER = 16384, LIST_ELEMENT_BYTES = 8 };

typedef enum {
    MFC_GET,
    MFC_PUT,
    MFC_SIGNAL,          /* a put to a signal register */
    MFC_QUEUED_LINE_PUT, /* putqlluc */
    MFC_ZERO,            /* sdcrz */
    MFC_NO_DATA,         /* barriers and cache hints */
    /* These three bypass the queue. */
    MFC_GETLLAR,
    MFC_PUTLLC,
    MFC_PUTLLUC,
} MfcAction;

/* M10. Each waits for the earlier commands of its tag, the last for those of all tags. A barrier makes the
 * later commands wait for them too. */
typedef enum { MFC_UNORDERED, MFC_FENCE, MFC_TAG_BARRIER, MFC_QUEUE_BARRIER } MfcOrder;

typedef struct {
    const char *name;
    uint32_t code;
    MfcAction action;
    MfcOrder order;
    bool is_list;
} MfcOpcode;

/* Null if the code is no command. */
const MfcOpcode *mfc_opcode_find(uint32_t code);

/* get, put, getl or putl. */
const MfcOpcode *mfc_plain_opcode(bool is_get, bool is_list);

static inline bool mfc_is_atomic(const MfcOpcode *opcode)
{
    return opcode->action >= MFC_GETLLAR;
}

/* Whether it writes the local store. */
static inline bool mfc_is_get(const MfcOpcode *opcode)
{
    return opcode->action == MFC_GET || opcode->action == MFC_GETLLAR;
}

#endif
