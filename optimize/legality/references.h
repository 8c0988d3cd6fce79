/* The rules for expressions, anywhere in the file, that name a place in code. */
#ifndef OPTIMIZE_LEGALITY_REFERENCES_H
#define OPTIMIZE_LEGALITY_REFERENCES_H

#include "code_addresses.h"
#include "optimize/legality/entries.h"
#include "optimize/legality/pins.h"

/* Pins all code whose layout the value of some expression depends on. */
void check_references(Pins *pins, Entries *entries, const AddressUses *uses);
/* For an address that becomes a value in a register or in data. */
void check_taken_address(Pins *pins, const AddressUses *uses, Immediate address, uint32_t line);

#endif
