/* Values whose meaning for the race check depends on what the program does with them. A load from under a get
 * does no harm if it was speculative, and a tag status shows only what the program tests. */
#ifndef EXEC_MFC_DOUBTS_H
#define EXEC_MFC_DOUBTS_H

#include "exec/instructions/operation.h"
#include "races.h"

typedef struct Doubts Doubts;

Doubts *doubts_new(Spu *spu, Races *races);
/* Settles those that are left at the end of the run, and frees the rest. */
void doubts_finish(Doubts *doubts);

/* The running instruction loads a quadword. */
void doubts_check_load(Doubts *doubts, const Instruction *load, uint32_t address);
/* It has read a tag status into a register. That would have been `other` if this tag had still been busy. */
void doubts_add_status(Doubts *doubts, unsigned number, uint32_t other, uint32_t tag,
                       const LatestCommands *latest);

/* An instruction is about to run. Needed only while the SPU `has_doubts`. */
void doubts_follow(Doubts *doubts, const Instruction *instruction, const Operation *operation);

#endif
