/* Finds missing waits. A command claims its bytes until the program has seen it end, however long ago it did:
 * nothing here knows a cycle. */
#ifndef EXEC_MFC_RACES_H
#define EXEC_MFC_RACES_H

#include "command.h"

/* For each lane: its latest command, and what a barrier command has put before that one. */
typedef struct {
    struct {
        uint64_t number, after_all;
    } lanes[ATOMIC_LANE + 1];
} LatestCommands;

typedef struct Races Races;

Races *races_new(Spu *spu, const MainMemory *memory);
void races_free(Races *races);

/* Checks and claims a command's segment. */
void races_claim(Races *races, const MfcCommand *command);
/* Whether a get that the program has not seen end fills any of these bytes of the local store. */
bool races_is_being_filled(Races *races, uint32_t local, uint32_t size);

/* The program has seen that these lanes were idle, at a time when `latest` held. */
void races_see_idle(Races *races, uint64_t lanes, const LatestCommands *latest);
/* It has seen that a list has stalled, whose segment is therefore over. */
void races_see_stall(Races *races, const MfcCommand *list);

/* Checks a load from a quadword or, with the new value, a store that is about to change it. */
void races_check_access(Races *races, uint32_t address, const Quadword *stored);

#endif
