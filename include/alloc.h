/* Memory: checked allocation, pools that are freed at once, and growing arrays.
 * Running out of memory ends the program with a message, so no caller tests for it. */
#ifndef ALLOC_H
#define ALLOC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* An index that names nothing. */
#define NO_INDEX UINT32_MAX

_Noreturn void out_of_memory(void);

/* Both are released with free(). */
NEVER_NULL void *alloc_zeroed(size_t count, size_t size);
NEVER_NULL void *alloc_resize(void *block, size_t count, size_t size);

/* A pool; {0} is an empty one. */
typedef struct {
    struct ArenaChunk *chunks;
    char *next;
    size_t left, chunk_size;
} Arena;

/* Zeroed, and aligned for any type. */
NEVER_NULL void *arena_alloc(Arena *arena, size_t count, size_t size);
NEVER_NULL void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
/* A terminated copy of `length` bytes. */
NEVER_NULL char *arena_string(Arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* A growing array; {0} is an empty one, and free(vector.items) releases it. */
#define VECTOR(Type)                                                                                         \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

NEVER_NULL void *vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t size);

#define VECTOR_RESERVE(vector, wanted)                                                                       \
    ((wanted) > (vector).capacity ? (void)((vector).items = vector_grow((vector).items, &(vector).capacity,  \
                                                                        wanted, sizeof *(vector).items))     \
                                  : (void)0)

/* Appends a value, which must not refer to the vector itself. */
#define VECTOR_PUSH(vector, ...)                                                                             \
    (VECTOR_RESERVE(vector, (size_t)(vector).count + 1), (vector).items[(vector).count++] = (__VA_ARGS__))

typedef VECTOR(uint32_t) IndexVector;

/* qsort, which must not be given the null pointer of an empty array. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void sort_indexes(uint32_t *indexes, size_t count);

/* How many of some sorted numbers are less than `value`. */
static inline uint32_t count_below(const uint32_t *sorted, uint32_t count, uint32_t value)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The sign of a - b, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
