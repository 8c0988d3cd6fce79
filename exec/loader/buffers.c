/* Sizes, places and contents of buffers. */
#include "loader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 256 };

/* What follows a prefix, or null. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static const char *measure(const Loader *loader, LoadedBuffer *buffer)
{
    const char *name = buffer->option->name, *content = buffer->option->content;
    if (!(isalpha((unsigned char)name[0]) || name[0] == '_') || strpbrk(name, "+,{} \t"))
        return "the name must be one that C would allow";
    if (loader_find_buffer(loader, name) != buffer)
        return "another buffer has that name";
    if (content[0] == '@') {
        buffer->size = buffer->option->size;
        return NULL;
    }
    if (content[0] == '{') {
        Literal literal;
        const char *problem = literal_parse(loader, content, &literal);
        buffer->size = literal.bytes.count;
        free(literal.bytes.items);
        return problem;
    }
    const char *floats = after(content, "floats:"), *random = after(content, "random:");
    if (!literal_parse_size(floats ? floats : random ? random : content, &buffer->size) || !buffer->size)
        return "the size must be a number of bytes above 0";
    return floats && buffer->size % 4 ? "the size is in bytes, and a float takes 4" : NULL;
}

/* A structure in main memory can be fetched in whole quadwords. */
static uint64_t room_for(const LoadedBuffer *buffer)
{
    uint32_t unit = !buffer->option->is_main            ? MFC_LINE
                    : buffer->option->content[0] == '{' ? QUADWORD_BYTES
                                                        : 1;
    return round_up(buffer->size, unit);
}

bool buffers_measure(Loader *loader, uint64_t *local_bytes)
{
    uint32_t count = loader->options->buffers.count;
    loader->buffers = alloc_zeroed(count, sizeof(LoadedBuffer));
    for (uint32_t i = 0; i < count; i++)
        loader->buffers[i].option = &loader->options->buffers.items[i];

    uint64_t main_bytes = 0;
    *local_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        LoadedBuffer *buffer = &loader->buffers[i];
        const BufferOption *option = buffer->option;
        const char *flag = option->is_main ? "--main-buffer" : "--buffer";
        const char *problem = i < MAX_BUFFERS ? measure(loader, buffer) : "there can be at most 256 buffers";
        if (problem) {
            diag_error(loader->diag, NULL,
                       "%s=%s=%s: %s; write NAME=SIZE, NAME=random:SIZE, NAME=floats:SIZE, NAME=@PATH or "
                       "'NAME={VALUE,...}'",
                       flag, option->name, option->content, problem);
            return false;
        }
        if (buffer->size > (option->is_main ? MAX_MAIN_MEMORY - main_bytes : LOCAL_STORE_SIZE)) {
            diag_error(loader->diag, NULL, "%s=%s=%s: %s", flag, option->name, option->content,
                       option->is_main
                           ? "the main buffers may hold 1 GB in all"
                           : "the local store holds only 256 KB; data for DMA goes in a --main-buffer");
            return false;
        }
        *(option->is_main ? &main_bytes : local_bytes) += option->is_main ? buffer->size : room_for(buffer);
    }
    return true;
}

/* A multiple of 2^-23 from -1 up to 1, which any host's float holds exactly. */
static uint32_t float_from(uint32_t random)
{
    float value = (float)((int32_t)(random >> 8) - (1 << 23)) / (1 << 23);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The seed is the name, so a buffer holds the same whatever others there are. */
static void fill_randomly(const LoadedBuffer *buffer, bool wants_floats)
{
    uint64_t state = 0;
    for (const char *c = buffer->option->name; *c; c++)
        state = state * 131 + (unsigned char)*c;
    for (uint64_t at = 0; at < buffer->size; at += 4) {
        /* Knuth's linear congruential generator, whose high bits are the good ones. */
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        uint32_t random = (uint32_t)(state >> 32);
        uint8_t word[4];
        store_big_endian(word, wants_floats ? float_from(random) : random);
        memcpy(buffer->bytes + at, word, (size_t)MINIMUM(buffer->size - at, sizeof word));
    }
}

static void fill(const Loader *loader, const LoadedBuffer *buffer)
{
    const char *content = buffer->option->content;
    if (content[0] == '@' && buffer->size) {
        memcpy(buffer->bytes, buffer->option->bytes, (size_t)buffer->size);
    } else if (content[0] == '{') {
        Literal literal;
        literal_parse(loader, content, &literal);
        memcpy(buffer->bytes, literal.bytes.items, literal.bytes.count);
        free(literal.bytes.items);
    } else if (after(content, "random:") || after(content, "floats:")) {
        fill_randomly(buffer, after(content, "floats:"));
    }
}

void buffers_fill(Loader *loader)
{
    uint64_t next = loader->layout.buffers;
    for (uint32_t i = 0; i < loader->options->buffers.count; i++) {
        LoadedBuffer *buffer = &loader->buffers[i];
        size_t room = (size_t)room_for(buffer);
        if (buffer->option->is_main) {
            buffer->bytes = ARENA_NEW(&loader->spu->execution->arena, uint8_t, room);
            buffer->address = main_memory_add(&loader->memory, buffer->option->name, buffer->bytes, room);
        } else {
            buffer->bytes = loader->spu->store + next;
            buffer->address = next;
            next += room;
        }
    }
    for (uint32_t i = 0; i < loader->options->buffers.count; i++)
        fill(loader, &loader->buffers[i]);
}

/* Without a .size, a symbol reaches to the next label or the end of its section. */
static uint32_t symbol_size(const Program *program, const Symbol *symbol)
{
    if (symbol->size || symbol->section < 0)
        return symbol->size;
    uint32_t next = program_first_label(program, symbol->section, symbol->address + 1);
    const Symbol *label =
        next < program->labels.count ? &program->symbols.items[program->labels.items[next]] : NULL;
    const Section *section = &program->sections.items[symbol->section];
    return (label && label->section == symbol->section ? label->address : section->address + section->size) -
           symbol->address;
}

static const char *find_saved(const Loader *loader, const char *name, SavedBytes *saved)
{
    const LoadedBuffer *buffer = loader_find_buffer(loader, name);
    if (buffer) {
        *saved = (SavedBytes){buffer->bytes, (size_t)buffer->size};
        return NULL;
    }
    const Symbol *symbol = layout_find_symbol(loader->program, name);
    if (!symbol)
        return "no buffer or symbol has that name";
    uint32_t address = layout_symbol_address(&loader->layout, symbol),
             size = symbol_size(loader->program, symbol);
    if (!size || (uint64_t)address + size > LOCAL_STORE_SIZE)
        return "that symbol has no bytes in the local store";
    *saved = (SavedBytes){loader->spu->store + address, size};
    return NULL;
}

bool buffers_find_saved(Loader *loader)
{
    const RunOptions *options = loader->options;
    Execution *execution = loader->spu->execution;
    execution->saved = ARENA_NEW(&execution->arena, SavedBytes, options->saved.count);
    for (uint32_t i = 0; i < options->saved.count; i++) {
        const char *problem = find_saved(loader, options->saved.items[i], &execution->saved[i]);
        if (problem) {
            diag_error(loader->diag, NULL, "cannot --save '%s': %s", options->saved.items[i], problem);
            return false;
        }
    }
    return true;
}
