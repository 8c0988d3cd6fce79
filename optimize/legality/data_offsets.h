/* The rule for data that lies in a code section. */
#ifndef OPTIMIZE_LEGALITY_DATA_OFFSETS_H
#define OPTIMIZE_LEGALITY_DATA_OFFSETS_H

#include "optimize/legality/entries.h"
#include "optimize/legality/pins.h"

/* For an address that becomes a value in a register or in data. If it is that of data in a code section, the
 * program may add any offset to it and so reach other data of that section. The code between the section's
 * first data and its last must then keep its length. */
void check_data_address(Pins *pins, const Entries *entries, Immediate address, uint32_t line);

#endif
