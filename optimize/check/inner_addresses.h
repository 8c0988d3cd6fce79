/* What must hold of a rewritten function whose inner addresses other code or data knows. */
#ifndef OPTIMIZE_CHECK_INNER_ADDRESSES_H
#define OPTIMIZE_CHECK_INNER_ADDRESSES_H

#include "optimize/check/address_map.h"

/* What is wrong with the gaps in the original, or with the addresses that the result loads; or null. */
const char *check_inner_addresses(const AddressMap *map, uint32_t function);

/* Tables of exceptions hold distances, so their bytes change. They must be made of the same statements, whose
 * labels have followed the code. Sets the faults of the functions where one has not. False if the statements
 * differ. */
bool check_exception_tables(const AddressMap *map, const char **faults);

#endif
