/* Writes one plan in place of its function's statements. */
#ifndef OPTIMIZE_EMIT_FUNCTION_H
#define OPTIMIZE_EMIT_FUNCTION_H

#include "optimize/emit/emitter.h"
#include "optimize/plan/plan.h"

void emit_function(Emitter *emitter, Plan *plan, StatementRange range);

#endif
