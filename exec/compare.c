/* Compares two runs. Their data has the same addresses, but their code does not, so an address in a section
 * of code counts as the same as another in that section. */
#include "run.h"

#include <string.h>

#include "spu.h"

/* The section that an address of a run lies in, or NO_INDEX. */
static uint32_t section_at(const Execution *execution, uint32_t address)
{
    for (uint32_t s = 0; s < execution->program.sections.count; s++) {
        uint32_t start = execution->memory.section_starts[s];
        if (start != NO_INDEX && address - start < execution->program.sections.items[s].size)
            return s;
    }
    return NO_INDEX;
}

static bool is_same_word(const Execution *a, const Execution *b, uint32_t word_a, uint32_t word_b)
{
    if (word_a == word_b)
        return true;
    uint32_t section = section_at(a, word_a);
    return section != NO_INDEX && a->program.sections.items[section].is_code && !((word_a | word_b) % 4) &&
           section == section_at(b, word_b);
}

static bool are_same_words(const Execution *a, const Execution *b, const uint32_t *words_a,
                           const uint32_t *words_b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_same_word(a, b, words_a[i], words_b[i]))
            return false;
    return true;
}

/* The offset of the first word that differs, or `size`. */
static size_t first_difference(const Execution *a, const Execution *b, const uint8_t *bytes_a,
                               const uint8_t *bytes_b, size_t size)
{
    for (size_t at = 0; at < size; at += 4)
        if (size - at < 4 ? memcmp(bytes_a + at, bytes_b + at, size - at) != 0
                          : !is_same_word(a, b, load_big_endian(bytes_a + at), load_big_endian(bytes_b + at)))
            return at;
    return size;
}

static const char *store_difference(Arena *arena, const Execution *a, const Execution *b)
{
    const FinalMemory *x = &a->memory, *y = &b->memory;
    uint32_t end = 0;
    for (uint32_t s = 0; s < a->program.sections.count; s++) {
        const Section *section = &a->program.sections.items[s];
        uint32_t start = x->section_starts[s];
        if (start == NO_INDEX)
            continue;
        end = MAXIMUM(end, start + MAXIMUM(section->size, b->program.sections.items[s].size));
        if (section->is_code || section_describes_code(section) || section_lists_handlers(section))
            continue;
        size_t at = first_difference(a, b, x->store + start, y->store + start, section->size);
        if (at < section->size)
            return arena_printf(arena, "the data at %.80s+0x%zx", section->name, at);
    }
    end = MINIMUM((end + 3) & ~3U, x->end);
    size_t at = end + first_difference(a, b, x->store + end, y->store + end, x->end - end);
    return at < x->end ? arena_printf(arena, "a buffer or common symbol, at address 0x%zx", at) : NULL;
}

const char *run_difference(Arena *arena, const Execution *a, const Execution *b)
{
    if (a->end != b->end || a->status != b->status)
        return arena_printf(arena, "how they end (%s)", b->message ? b->message : "the second returns");
    if (a->end == END_RETURNED && !are_same_words(a, b, a->result, b->result, COUNT_OF(a->result)))
        return "the result, $3";
    if (a->output.count != b->output.count ||
        (a->output.count && memcmp(a->output.items, b->output.items, a->output.count) != 0))
        return "what they print";
    if (a->mail.count != b->mail.count || !are_same_words(a, b, a->mail.items, b->mail.items, a->mail.count))
        return "the mail that they send";
    if (a->memory.commands_digest != b->memory.commands_digest)
        return "their transfers";
    for (uint32_t i = 0; i < a->memory.buffer_count; i++) {
        SavedBytes x = a->memory.buffers[i], y = b->memory.buffers[i];
        size_t at = first_difference(a, b, x.bytes, y.bytes, x.size);
        if (at < x.size)
            return arena_printf(arena, "byte %zu of buffer %u", at, i + 1);
    }
    return store_difference(arena, a, b);
}
