/* Numbers the places of the source, so that a compiler's copies of one statement count as one. {0} is empty.
 */
#ifndef EXEC_MFC_SOURCE_PLACES_H
#define EXEC_MFC_SOURCE_PLACES_H

#include "exec/profile/pair_index.h"
#include "program.h"

typedef struct {
    PairIndex lines, chains;
} SourcePlaces;

/* A place is a line with the calls that it was inlined through. An instruction without a line is its own. */
uint32_t source_place_number(SourcePlaces *places, const Program *program, uint32_t instruction);
void source_places_free(SourcePlaces *places);

#endif
