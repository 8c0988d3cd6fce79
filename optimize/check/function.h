/* Compares one function of the original with its counterpart. Each of these returns the fault, or null. */
#ifndef OPTIMIZE_CHECK_FUNCTION_H
#define OPTIMIZE_CHECK_FUNCTION_H

#include "optimize/check/terms.h"

/* Looks at the instructions that name an address. The others are compared as bytes. */
const char *check_unchanged(const AddressMap *map, uint32_t function);
typedef const char *FunctionCheck(const AddressMap *map, const RegisterUse *use, uint32_t function,
                                  bool no_alias);
/* For code that was scheduled block by block. */
const char *check_rewritten(const AddressMap *map, const RegisterUse *use, uint32_t function, bool no_alias);

/* Parts of every proof: the result is unbroken code that ends as the original does, and two instructions that
 * hand over control do the same. */
const char *check_outline(const AddressMap *map, uint32_t function);
const char *check_ending(const AddressMap *map, const Instruction *old, const SymbolicState *old_state,
                         const Instruction *new, const SymbolicState *new_state);

#endif
