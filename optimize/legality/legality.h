/* What may be rewritten, and under which of the user's promises. docs/optimizer.md states those. */
#ifndef OPTIMIZE_LEGALITY_LEGALITY_H
#define OPTIMIZE_LEGALITY_LEGALITY_H

#include "liveness.h"
#include "optimize.h"
#include "optimize/statement_index.h"

/* obstacles.c */

/* A rewrite moves a function's instructions and changes its length, so it is allowed only if nothing in the
 * file depends on either. Sets `reasons`, by function, to what stands in the way; and `is_entered`, by
 * instruction, where other functions come in. */
void find_obstacles(const StatementIndex *index, Arena *arena, const char **reasons, bool *is_entered);

/* promises.c */

/* By function: what other code may read, by --abi and --scratch. Neither frees the link register, the stack
 * pointer, or a register in which the file passes a value from one function to another or keeps one across a
 * call. Adds warnings to `result`. Release the array with free(). */
VisibleRegisters *find_visible_registers(const Program *program, const OptimizeOptions *options,
                                         const bool *is_entered, Optimized *result);
bool promises_no_alias(const OptimizeOptions *options, const Function *function);
/* Warns of each --no-alias that names no function. */
void warn_of_idle_promises(const OptimizeOptions *options, const Program *program, Optimized *result);
/* By function: whether it continues another, as a cold path out of line does. It may then hold one pointer in
 * two incoming registers, so --no-alias does not apply to it. Release the result with free(). */
bool *find_function_parts(const Program *program);

/* abi.c */

/* False, with a warning, if the file holds code that no compiler emits and that the promise would break. */
bool may_follow_abi(const Program *program, Optimized *result);
/* Sets, by function, what other code may read by the ABI. The file itself hands values on in `passed`. */
void find_visible_by_abi(const Program *program, Registers passed, VisibleRegisters *visible);

/* `line` may be 0. */
static inline void add_warning(Optimized *result, uint32_t line, const char *text)
{
    VECTOR_PUSH(result->warnings, (OptimizeWarning){text, line});
}

/* A function's last instruction that is no nop, or else its first. */
static inline const Instruction *last_before_nops(const Program *program, const Function *function)
{
    const Instruction *first = &program->instructions.items[function->first],
                      *last = first + function->count - 1;
    while (last > first && opcode_is_nop(last->opcode))
        last--;
    return last;
}

#endif
