/* The accesses of a loop of one block, in groups whose addresses can be foretold when the loop starts. */
#ifndef STREAMS_H
#define STREAMS_H

#include "alias.h"

enum { MAX_STREAMS = 16 };

/* In iteration k, counted from 0: the sum of the registers' values at the start of the loop, each times its
 * factor; plus the symbol, the offset, k steps, and an index from 0 to `most_index`. */
typedef struct {
    uint32_t factors[REGISTER_COUNT];
    uint32_t symbol; /* a number that tells sections and external symbols apart; 0 for none */
    uint32_t offset, most_index;
    int32_t least_step, most_step; /* they differ if a select decides how far it goes */
} Progression;

/* The accesses that differ only in their offsets and indexes. */
typedef struct {
    Progression address;     /* with the offset 0, and the greatest index */
    int32_t lowest, highest; /* offsets */
    uint64_t points_to;      /* as in Provenance */
    bool has_store;
} Stream;

/* An access whose address is chosen by a select has two of these. */
typedef struct {
    uint32_t instruction; /* of the run */
    uint32_t stream;
    int32_t offset;
} StreamAccess;

typedef struct {
    VECTOR(Stream) streams;
    VECTOR(StreamAccess) accesses;
    /* The loop ends, at the latest, with the iteration in which this is 0. Its steps are equal, and 0 if
     * that is not known. */
    Progression countdown;
} LoopStreams;

/* The run must be a loop that ends in its branch. False if an address is of another form, as when it follows
 * a pointer that was loaded. Release the result in either case. */
bool find_streams(LoopStreams *found, const Aliases *aliases, CodeRun run);
void loop_streams_free(LoopStreams *found);

#endif
