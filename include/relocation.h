/* Relocations: the fields of a section's bytes that the linker fills in. */
#ifndef RELOCATION_H
#define RELOCATION_H

#include "instruction.h"

/* The SPU's relocation types, by their numbers in ELF. */
typedef enum {
    RELOCATION_NONE,
    RELOCATION_ADDR10,
    RELOCATION_ADDR16,
    RELOCATION_ADDR16_HI,
    RELOCATION_ADDR16_LO,
    RELOCATION_ADDR18,
    RELOCATION_ADDR32,
    RELOCATION_REL16,
    RELOCATION_ADDR7,
    RELOCATION_REL9,
    RELOCATION_REL9I,
    RELOCATION_ADDR10I,
    RELOCATION_ADDR16I,
    RELOCATION_REL32,
    RELOCATION_ADDR16X,
    RELOCATION_PPU32,
    RELOCATION_PPU64,
    RELOCATION_ADD_PIC,
    RELOCATION_COUNT
} RelocationType;

typedef struct {
    RelocationType type;
    int32_t section; /* where the field is */
    uint32_t address;
    /* The symbol plus the addend. If the symbol is defined, `target.value` includes its address. */
    Immediate target;
} Relocation;

/* As objdump spells it: "SPU_REL16". */
const char *relocation_name(RelocationType type);
/* How many bytes from its address a relocation may change: 0, 4 or 8. */
uint32_t relocation_size(RelocationType type);
/* Whether it fills a whole word or two, which therefore are no instructions. */
bool relocation_is_of_data(RelocationType type);
/* Gives an instruction the operand that a relocation of one of its fields names. */
void relocation_set_operand(const Relocation *relocation, Instruction *instruction);

/* Fills in the field at `bytes`, which are loaded at `address`, so that it names `target`. Returns false if
 * the value does not fit, where ld says "relocation truncated to fit". */
bool relocation_apply(RelocationType type, uint8_t *bytes, uint32_t address, uint32_t target);

#endif
