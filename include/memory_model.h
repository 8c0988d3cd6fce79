/* The figures of the DMA model, which a run and the static estimate share. The rules' names (M5 ...) are
 * those of docs/dma.md. */
#ifndef MEMORY_MODEL_H
#define MEMORY_MODEL_H

#include "mfc_command.h"

enum {
    REQUEST_GAP = 16,           /* M5 */
    MAX_IN_FLIGHT = 16,         /* M5 */
    GET_LATENCY = 465,          /* M6 */
    PUT_LATENCY = 285,          /* M6 */
    ELEMENT_GAP = 56,           /* M8 */
    HELD_LINE_LATENCY = 135,    /* M11 */
    LATENCY_FOR_EACH_SPU = 256, /* M13 */
};

typedef struct {
    unsigned get_latency, put_latency, spus;
} MemoryModel;

/* Gives each field that is 0 its default, and applies M13. */
MemoryModel memory_model_complete(MemoryModel asked);

static inline unsigned memory_latency(MemoryModel memory, const MfcOpcode *opcode)
{
    return mfc_is_get(opcode) ? memory.get_latency : memory.put_latency;
}

/* M7: the requests that a transfer is cut into. */
uint32_t count_requests(uint32_t local, uint64_t address, uint32_t size);

/* The cycles that a transfer, or a list's element, of so many requests adds to a stream that never pauses. */
double streaming_cycles(MemoryModel memory, const MfcOpcode *opcode, double requests);
/* The cycles from the command to the end of a transfer that has the MFC to itself. */
uint64_t lone_transfer_cycles(MemoryModel memory, const MfcOpcode *opcode, uint32_t requests);

#endif
