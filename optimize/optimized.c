#include "optimize.h"

#include <stdlib.h>

void optimized_free(Optimized *result)
{
    free(result->rows.items);
    free(result->warnings.items);
    free((void *)result->notes.items);
    arena_free(&result->arena);
}
