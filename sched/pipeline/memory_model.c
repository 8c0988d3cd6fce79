/* What follows from the DMA rules without running them. */
#include "memory_model.h"

#include "alloc.h"

MemoryModel memory_model_complete(MemoryModel asked)
{
    unsigned least = asked.spus > 1 ? LATENCY_FOR_EACH_SPU * asked.spus : 1;
    unsigned get = asked.get_latency ? asked.get_latency : GET_LATENCY;
    unsigned put = asked.put_latency ? asked.put_latency : PUT_LATENCY;
    return (MemoryModel){MAXIMUM(get, least), MAXIMUM(put, least), MAXIMUM(asked.spus, 1)};
}

static uint32_t lines_crossed(uint64_t address, uint32_t size)
{
    return ((uint32_t)(address % MFC_LINE) + size - 1) / MFC_LINE;
}

uint32_t count_requests(uint32_t local, uint64_t address, uint32_t size)
{
    if (!size)
        return 0;
    return 1 + lines_crossed(address, size) + ((local ^ address) % MFC_LINE ? lines_crossed(local, size) : 0);
}

/* M5: from the start of a request to that of the 16th after it. */
static unsigned round_cycles(MemoryModel memory, const MfcOpcode *opcode)
{
    return MAXIMUM(memory_latency(memory, opcode), (unsigned)REQUEST_GAP * MAX_IN_FLIGHT);
}

double streaming_cycles(MemoryModel memory, const MfcOpcode *opcode, double requests)
{
    double cycles = requests * round_cycles(memory, opcode) / MAX_IN_FLIGHT;
    return opcode->is_list ? MAXIMUM(cycles, ELEMENT_GAP) : cycles;
}

uint64_t lone_transfer_cycles(MemoryModel memory, const MfcOpcode *opcode, uint32_t requests)
{
    if (!requests)
        return 0;
    uint64_t before = requests - 1;
    return before / MAX_IN_FLIGHT * round_cycles(memory, opcode) + before % MAX_IN_FLIGHT * REQUEST_GAP +
           memory_latency(memory, opcode);
}
