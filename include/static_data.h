/* What a program's own data says before it runs: the objects' sizes, and their initial values. */
#ifndef STATIC_DATA_H
#define STATIC_DATA_H

#include "program.h"

/* In a linked file, a plain number will do as an address. */

/* The bytes of the object that holds an address: those before it, and those from it on. */
typedef struct {
    uint32_t before, after;
} ObjectRoom;

/* All zero unless a symbol with a size covers the address. */
ObjectRoom room_in_object(const Program *program, Immediate address);
/* The word that is loaded at an address; 0 too if that is not known. */
uint32_t initial_word(const Program *program, Immediate address);
/* The function that starts at an address, or NO_INDEX. */
uint32_t function_starting_at(const Program *program, Immediate address);

#endif
