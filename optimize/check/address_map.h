/* Where the original's addresses are in the rewritten program. */
#ifndef OPTIMIZE_CHECK_ADDRESS_MAP_H
#define OPTIMIZE_CHECK_ADDRESS_MAP_H

#include "optimize/check/check.h"

/* The section of an address that has no counterpart. */
enum { SECTION_UNMAPPED = -3 };

/* A jump table that lay between a function's instructions. It must now follow them, at its old place in a
 * quadword. */
typedef struct {
    int32_t section;
    uint32_t start, end, new_start;
} MovedTable;

typedef struct {
    const Program *before, *after;
    const CutPoints *claims;
    uint32_t *cut_at; /* by instruction of `before`: the one that a cut point pairs it with, or NO_INDEX */
    uint32_t *end;    /* by function: its end before padding */
    uint32_t *shift;  /* by function: how far what follows that address has moved */
    VECTOR(MovedTable) tables; /* by section and address */
} AddressMap;

/* The address after a function's last instruction that is not the padding of an alignment. */
uint32_t end_before_padding(const Program *program, const Function *function);

/* Release `tables` with free(); the rest lives in the arena. */
void address_map_build(AddressMap *map, Arena *arena, const Program *before, const Program *after,
                       const CutPoints *claims);

/* Whether an address of the original, or of the result, lies in a rewritten function. */
bool is_replaced(const AddressMap *map, int32_t section, uint32_t old);
bool is_replacement(const AddressMap *map, int32_t section, uint32_t new);
/* The new address of a word of a table in a rewritten function, or NO_INDEX. */
uint32_t moved_table_word(const AddressMap *map, int32_t section, uint32_t old);
/* For an address of the original that is not replaced. */
uint32_t shifted_address(const AddressMap *map, int32_t section, uint32_t old);

/* Both return an address of the rewritten program, the same for all that differ only by leading nops. */
Immediate map_old_address(const AddressMap *map, Immediate old);
Immediate map_new_address(const AddressMap *map, Immediate new);
bool same_address(const AddressMap *map, Immediate old, Immediate new);

#endif
