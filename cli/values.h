/* The values that options take. Each parser says whether the whole text was valid. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "alloc.h"
#include "opcode.h"

/* The position of a word, in any case, in a list such as "auto, always"; or -1. */
int find_word(const char *word, const char *list);
/* Splits NAME=VALUE at its last '=' and gives the value, which is empty if there is no name. */
const char *split_setting(Arena *arena, const char *text, const char **name);

/* From 1 to 10^12. */
bool parse_count(const char *text, uint64_t *count);
/* A decimal number, not negative, which `suffix` may follow. */
bool parse_amount(const char *text, const char *suffix, double *amount);
/* "2,37-79", with or without each '$'. The link register and the stack pointer are refused. */
bool parse_registers(const char *text, bool registers[REGISTER_COUNT]);

#endif
