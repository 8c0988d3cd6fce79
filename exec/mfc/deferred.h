/* The checks for races that must wait until it is known what the program does with a value. A load from a
 * buffer that a get is still filling does no harm if its result is never used, and a tag status tells the
 * program only about the tags that it tests. */
#ifndef EXEC_MFC_DEFERRED_H
#define EXEC_MFC_DEFERRED_H

#include "exec/instructions/operation.h"
#include "races.h"

typedef struct DeferredChecks DeferredChecks;

DeferredChecks *deferred_new(Spu *spu, Races *races);
/* Settles the checks that are still open at the end of the run, and frees the memory. */
void deferred_finish(DeferredChecks *deferred);

/* The running instruction loads a quadword. */
void deferred_check_load(DeferredChecks *deferred, const Instruction *load, uint32_t address);
/* It has read a tag status into a register. That would have been `other` if this tag had still been busy. */
void deferred_add_status(DeferredChecks *deferred, unsigned number, uint32_t other, uint32_t tag,
                         const LatestCommands *latest);

/* An instruction is about to run. Needed only while the SPU `has_deferred_checks`. */
void deferred_follow(DeferredChecks *deferred, const Instruction *instruction, const Operation *operation);

#endif
