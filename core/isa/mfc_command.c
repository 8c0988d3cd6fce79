/* The table of the MFC's commands. */
#include "mfc_command.h"

#include "alloc.h"

/* clang-format off */
/* A command with its barrier and fence forms. */
#define ORDERED(name, code, action, is_list)                 \
    {name, code, action, MFC_UNORDERED, is_list},            \
    {name "b", (code) + 1, action, MFC_TAG_BARRIER, is_list}, \
    {name "f", (code) + 2, action, MFC_FENCE, is_list}

static const MfcOpcode opcodes[] = {
    ORDERED("get", 0x40, MFC_GET, false),
    ORDERED("put", 0x20, MFC_PUT, false),
    ORDERED("getl", 0x44, MFC_GET, true),
    ORDERED("putl", 0x24, MFC_PUT, true),
    ORDERED("putr", 0x30, MFC_PUT, false),
    ORDERED("putrl", 0x34, MFC_PUT, true),
    ORDERED("sndsig", 0xa0, MFC_SIGNAL, false),
    {"getllar", 0xd0, MFC_GETLLAR, MFC_UNORDERED, false},
    {"putllc", 0xb4, MFC_PUTLLC, MFC_UNORDERED, false},
    {"putlluc", 0xb0, MFC_PUTLLUC, MFC_UNORDERED, false},
    {"putqlluc", 0xb8, MFC_QUEUED_LINE_PUT, MFC_FENCE, false},
    {"barrier", 0xc0, MFC_NO_DATA, MFC_QUEUE_BARRIER, false},
    {"mfceieio", 0xc8, MFC_NO_DATA, MFC_TAG_BARRIER, false},
    {"mfcsync", 0xcc, MFC_NO_DATA, MFC_TAG_BARRIER, false},
    {"sdcrz", 0x89, MFC_ZERO, MFC_UNORDERED, false},
    {"sdcrt", 0x80, MFC_NO_DATA, MFC_UNORDERED, false},
    {"sdcrtst", 0x81, MFC_NO_DATA, MFC_UNORDERED, false},
    {"sdcrst", 0x8d, MFC_NO_DATA, MFC_UNORDERED, false},
    {"sdcrf", 0x8f, MFC_NO_DATA, MFC_UNORDERED, false},
};
/* clang-format on */

const MfcOpcode *mfc_opcode_find(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (opcodes[i].code == code)
            return &opcodes[i];
    return NULL;
}

const MfcOpcode *mfc_plain_opcode(bool is_get, bool is_list)
{
    const MfcOpcode *opcode = opcodes;
    while (opcode->action != (is_get ? MFC_GET : MFC_PUT) || opcode->is_list != is_list)
        opcode++;
    return opcode;
}
