/* Checked allocation, pools and growing arrays. */
#include "alloc.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Chunks double in size, so that thousands of small arenas take little memory. */
enum { FIRST_CHUNK_SIZE = 512, LARGEST_CHUNK_SIZE = 1024 * 1024 };
enum { LARGE_BLOCK_SIZE = 16 * 1024 }; /* a larger block gets a chunk to itself */

struct ArenaChunk {
    struct ArenaChunk *previous;
    max_align_t bytes[];
};

void out_of_memory(void)
{
    fputs("spu-timing: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

/* Never 0, so that a null pointer from the C library always means failure. */
static size_t checked_size(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    return bytes ? bytes : 1;
}

void *alloc_zeroed(size_t count, size_t size)
{
    void *block = calloc(1, checked_size(count, size));
    if (!block)
        out_of_memory();
    return block;
}

void *alloc_resize(void *block, size_t count, size_t size)
{
    block = realloc(block, checked_size(count, size));
    if (!block)
        out_of_memory();
    return block;
}

static char *add_chunk(Arena *arena, struct ArenaChunk *chunk)
{
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->bytes;
}

/* Takes bytes from the newest chunk, which fills from both ends: strings, which need no alignment, come from
 * its end. */
static char *take(Arena *arena, size_t bytes, bool from_end)
{
    if (bytes > LARGE_BLOCK_SIZE)
        return add_chunk(arena, alloc_zeroed(1, sizeof(struct ArenaChunk) + bytes));
    if (!arena->next || bytes > arena->left) {
        size_t doubled = MINIMUM(2 * arena->chunk_size, (size_t)LARGEST_CHUNK_SIZE);
        arena->left = arena->chunk_size = MAXIMUM(doubled, bytes + FIRST_CHUNK_SIZE);
        arena->next = add_chunk(arena, alloc_resize(NULL, 1, sizeof(struct ArenaChunk) + arena->left));
    }
    char *block = arena->next;
    arena->left -= bytes;
    if (from_end)
        block += arena->left;
    else
        arena->next += bytes;
    return memset(block, 0, bytes); /* most arenas use little of their chunk */
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    return take(arena, (checked_size(count, size) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1),
                false);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, checked_size(length + 1, 1), true);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    char usual[256];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(usual, sizeof usual, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof usual)
        return arena_copy(arena, usual, size, 1);
    char *text = arena_alloc(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    while (arena->chunks) {
        struct ArenaChunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    *arena = (Arena){0};
}

void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t size)
{
    size_t grown = (size_t)*capacity * 2 + 8;
    if (grown < wanted)
        grown = wanted;
    if (grown > UINT32_MAX)
        out_of_memory();
    *capacity = (uint32_t)grown;
    return alloc_resize(items, grown, size);
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const char *bytes = items;
    size_t sorted = 1;
    while (sorted < count && compare(bytes + (sorted - 1) * size, bytes + sorted * size) <= 0)
        sorted++;
    if (sorted < count) /* most lists come in order */
        qsort(items, count, size, compare);
}

static int compare_indexes(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

void sort_indexes(uint32_t *indexes, size_t count)
{
    sort_items(indexes, count, sizeof *indexes, compare_indexes);
}
