/* Finds the functions that wait for a transfer or another processor by reading memory. */
#ifndef OPTIMIZE_LEGALITY_POLLING_H
#define OPTIMIZE_LEGALITY_POLLING_H

#include "optimize/legality/pins.h"

void pin_if_polling(Pins *pins, uint32_t function);

#endif
