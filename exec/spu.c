/* Bytes of the local store at any address, and the end of a run. */
#include "spu.h"

#include <string.h>

/* How many of the bytes lie before the end of the store. */
static size_t before_end(uint32_t address, size_t size)
{
    return MINIMUM(size, (size_t)LOCAL_STORE_SIZE - (address & STORE_MASK));
}

void spu_read(const Spu *spu, uint32_t address, uint8_t *bytes, size_t size)
{
    size_t first = before_end(address, size);
    memcpy(bytes, spu->store + (address & STORE_MASK), first);
    memcpy(bytes + first, spu->store, size - first);
}

void spu_write(Spu *spu, uint32_t address, const uint8_t *bytes, size_t size)
{
    size_t first = before_end(address, size);
    memcpy(spu->store + (address & STORE_MASK), bytes, first);
    memcpy(spu->store, bytes + first, size - first);
}

uint32_t spu_read_word(const Spu *spu, uint32_t address)
{
    uint8_t bytes[4];
    spu_read(spu, address, bytes, sizeof bytes);
    return load_big_endian(bytes);
}

void spu_write_word(Spu *spu, uint32_t address, uint32_t word)
{
    uint8_t bytes[4];
    store_big_endian(bytes, word);
    spu_write(spu, address, bytes, sizeof bytes);
}

Backtrace spu_backtrace(const Spu *spu)
{
    return call_stack_backtrace(&spu->profiler->stack, spu->profiler->instruction, &spu->execution->arena);
}

Backtrace spu_keep_backtrace(const Spu *spu, Backtrace backtrace)
{
    backtrace.instructions =
        arena_copy(&spu->execution->arena, backtrace.instructions, backtrace.count, sizeof(uint32_t));
    return backtrace;
}

void spu_end(Spu *spu, RunEnd end, const char *message)
{
    if (spu->has_ended)
        return;
    spu->has_ended = true;
    spu->execution->end = end;
    spu->execution->message = message;
    if (end != END_RETURNED)
        spu->execution->backtrace = spu_backtrace(spu);
}

void spu_note(Spu *spu, const char *sentence)
{
    Execution *execution = spu->execution;
    for (uint32_t i = 0; i < execution->notes.count; i++)
        if (!strcmp(execution->notes.items[i], sentence))
            return;
    VECTOR_PUSH(execution->notes, sentence);
}
