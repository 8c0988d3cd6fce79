/* Which instruction and function of the program lie at each address of the local store.
 * Code that runs outside them all, on the stack say, gets indexes after the program's own as it is met. */
#ifndef EXEC_CODE_MAP_H
#define EXEC_CODE_MAP_H

#include "pair_index.h"
#include "program.h"

enum { STORE_WORDS = LOCAL_STORE_SIZE / 4 };

typedef struct {
    Instruction instruction; /* the first that ran at its address */
    uint32_t function;
    uint32_t index; /* as it was given out */
} FoundInstruction;

typedef struct {
    const Program *program;
    uint32_t *instruction_at; /* by address / 4; NO_INDEX for none */
    uint32_t *function_at;
    VECTOR(FoundInstruction) found;
    uint32_t found_functions;
    uint32_t *final_indexes; /* of `found`, after code_map_extend */
} CodeMap;

/* `offsets` is what to add to an address of each section, or NO_INDEX if it is not loaded. */
void code_map_init(CodeMap *map, const Program *program, const uint32_t *offsets);
void code_map_free(CodeMap *map);

/* Adds an instruction at an address that has none. It joins `function` if that was found while running too,
 * and otherwise starts a new one. */
void code_map_add(CodeMap *map, const Instruction *instruction, uint32_t function);

/* Numbers an instruction's place in the source: its line, with the calls that it was inlined through. So a
 * compiler's copies of one statement have one number. An instruction without a line is a place by itself. */
uint32_t code_map_place(const CodeMap *map, PairIndex *places, uint32_t instruction);

/* Makes a copy of the program, in `arena`, that has the found code as functions. A function's instructions
 * must be in order there, so those that were found get new indexes. */
Program code_map_extend(CodeMap *map, Arena *arena);
uint32_t code_map_final_index(const CodeMap *map, uint32_t instruction);

#endif
