/* Writes an instruction that has moved, in the user's words as far as they still hold. */
#ifndef OPTIMIZE_EMIT_INSTRUCTION_H
#define OPTIMIZE_EMIT_INSTRUCTION_H

#include "optimize/emit/emitter.h"
#include "optimize/plan/op.h"

/* Unless `target` is null, it replaces the last operand. */
void emit_instruction_text(Emitter *emitter, const Op *op, const char *target);
void emit_last_operand(Emitter *emitter, const Op *op);
/* For an op that is no copy, and no branch or hint. */
void emit_made_instruction(Emitter *emitter, int32_t section, const Op *op);

#endif
