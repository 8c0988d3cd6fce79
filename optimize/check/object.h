/* Compares all that the two assembled files expose, other than the instructions of rewritten functions. */
#ifndef OPTIMIZE_CHECK_OBJECT_H
#define OPTIMIZE_CHECK_OBJECT_H

#include "optimize/check/address_map.h"

/* The same sections, with the same flags and alignment, and the same functions in each. */
bool same_outline(const Program *before, const Program *after);
/* The same bytes, relocations and symbols, but for the shifts of the map. Tables for debugging and unwinding
 * are left out, since they describe the new code. So are instructions that name an address: see
 * check_unchanged. */
bool same_object(const AddressMap *map);

#endif
