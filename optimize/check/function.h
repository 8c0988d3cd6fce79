/* Compares one function of the original with its counterpart. Each of these returns the fault, or null. */
#ifndef OPTIMIZE_CHECK_FUNCTION_H
#define OPTIMIZE_CHECK_FUNCTION_H

#include "optimize/check/address_map.h"
#include "optimize/check/register_use.h"

/* Looks at the instructions that name an address. The others are compared as bytes. */
const char *check_unchanged(const AddressMap *map, uint32_t function);
typedef const char *FunctionCheck(const AddressMap *map, const RegisterUse *use, uint32_t function,
                                  bool no_alias);
/* For code that was scheduled block by block. */
const char *check_rewritten(const AddressMap *map, const RegisterUse *use, uint32_t function, bool no_alias);

#endif
