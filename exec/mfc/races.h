/* Finds missing waits. A command claims its bytes until the program has seen it end, by a tag status for
 * example, and a conflicting access to claimed bytes is a race. When the transfer really ended does not
 * matter. */
#ifndef EXEC_MFC_RACES_H
#define EXEC_MFC_RACES_H

#include "command.h"

/* A lane's latest command, and the last of those that a barrier command has put before it. */
typedef struct {
    uint64_t number, after_all;
} LatestCommand;

typedef struct {
    LatestCommand lanes[ATOMIC_LANE + 1];
} LatestCommands;

/* A command's hold on some bytes of one line. */
typedef struct {
    uint64_t number;
    uint32_t next, instruction;
    uint8_t first, end; /* offsets in the line */
    uint8_t lane, code;
    bool is_write, is_of_list;
} LineClaim;

typedef struct Races Races;

Races *races_new(Spu *spu, const MainMemory *memory);
void races_free(Races *races);

/* Checks and claims a command's segment. */
void races_claim(Races *races, const MfcCommand *command);
/* Whether a get that the program has not seen end fills any of these bytes of the local store. */
bool races_is_being_filled(Races *races, uint32_t local, uint32_t size);

/* The program has seen that these lanes were idle, at a time when `latest` held. */
void races_see_idle(Races *races, uint64_t lanes, const LatestCommands *latest);
/* The same for one lane; and whether that would be no news. */
void races_see_end(Races *races, uint32_t lane, LatestCommand command);
bool races_has_seen(const Races *races, uint32_t lane, LatestCommand command);
/* It has watched a quadword until this get changed it. */
void races_see_flag(Races *races, uint32_t address, const LineClaim *get);
/* It has seen that a list has stalled, whose segment is therefore over. */
void races_see_stall(Races *races, const MfcCommand *list);

/* Checks a store that is about to give a quadword this value. */
void races_check_store(Races *races, uint32_t address, const Quadword *stored);
/* The gets that may be filling a quadword which the running instruction loads, unless that has its finding.
 */
uint32_t races_find_gets(Races *races, uint32_t address, LineClaim gets[QUADWORD_BYTES]);
/* True the first time that it is asked about a place, which is then to be reported. */
bool races_is_new_place(Races *races, uint32_t instruction);
void races_report_load(Races *races, uint32_t address, const LineClaim *get, Backtrace backtrace);

#endif
