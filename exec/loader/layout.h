/* Puts a program into the local store. An unlinked one is laid out and relocated here. */
#ifndef EXEC_LAYOUT_H
#define EXEC_LAYOUT_H

#include "exec/spu.h"

enum { STACK_TOP = 0x3ffd0, STACK_END_OF_CHAIN = 0x3fff0 };

static inline uint64_t round_up(uint64_t address, uint32_t alignment)
{
    return (address + alignment - 1) / alignment * alignment;
}

/* An instruction that names an undefined symbol, and the address that its field is too narrow to hold. */
typedef struct {
    uint32_t word, target;
} UndefinedUse;

typedef struct {
    const Program *program;
    Arena arena;
    uint32_t *section_offsets;  /* what to add to an address of each section; NO_INDEX if it is not loaded */
    uint32_t *symbol_addresses; /* of the symbols that the program does not place itself */
    uint32_t end;               /* of all that has a place, which the stack must not reach */
    uint32_t buffers;           /* the room that was asked for */
    /* Each undefined symbol gets an address far outside the store, so that any use of it shows, through
     * however many registers it has passed. */
    IndexVector undefined;
    UndefinedUse *undefined_uses; /* by address / 4; null if there are none */
} StoreLayout;

/* Loads the program, with room for `buffer_bytes`; run.h describes `section_room`. Reports why it cannot. The
 * layout needs freeing either way. */
bool layout_load(StoreLayout *layout, const Program *program, const uint32_t *section_room,
                 uint64_t buffer_bytes, Spu *spu, Diagnostics *diag);
void layout_free(StoreLayout *layout);

/* A symbol that has a value, a global one before others of its name; or null. */
const Symbol *layout_find_symbol(const Program *program, const char *name);
uint32_t layout_symbol_address(const StoreLayout *layout, const Symbol *symbol);
/* As in "0x88 (f+0x4)", if a label stands before it in its section. */
const char *layout_describe_address(const StoreLayout *layout, uint32_t address, Arena *arena);

#define UNDEFINED_BASE 0xa0000000U
enum { UNDEFINED_SPACING = 2 * LOCAL_STORE_SIZE };

/* The undefined symbol that an address was computed from, or null. */
static inline const Symbol *layout_undefined_at(const StoreLayout *layout, uint32_t address)
{
    uint32_t position = (address - UNDEFINED_BASE) / UNDEFINED_SPACING;
    return position < layout->undefined.count
               ? &layout->program->symbols.items[layout->undefined.items[position]]
               : NULL;
}

#endif
