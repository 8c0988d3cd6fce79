/* A large run touches each page of its memory about once, so page faults would be a seventh of its time. */
#define _GNU_SOURCE /* NOLINT: madvise, sbrk */
#include "files.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

void heap_expect_input(size_t size)
{
#ifdef __GLIBC__
    enum { LARGE_INPUT = 256 << 10, HEAP_PER_BYTE = 16, MOST_HEAP = 256 << 20 };
    enum { LARGEST_FROM_HEAP = 32 << 20, USUAL_PAD = 128 << 10 };
    if (size < LARGE_INPUT)
        return;
    mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
    mallopt(M_TOP_PAD, (int)MINIMUM(size * HEAP_PER_BYTE, MOST_HEAP));
    mallopt(M_TRIM_THRESHOLD, 2 * MOST_HEAP);
    char *start = sbrk(0);
    void *volatile growth = malloc(LARGE_INPUT);
    free(growth);
    mallopt(M_TOP_PAD, USUAL_PAD);
    madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
#else
    (void)size;
#endif
}
