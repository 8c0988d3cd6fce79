/* Spends the bytes that the code may grow by where they save the most cycles. */
#ifndef OPTIMIZE_GROWTH_H
#define OPTIMIZE_GROWTH_H

#include "optimize/version.h"

/* In bytes. */
uint64_t code_size(const Program *program);
/* Of the sections whose names say that they are loaded. */
uint64_t data_size(const Program *program);
/* The most that the output's code may take. */
uint64_t code_size_limit(const Original *input);
/* How often a function is called in the whole program, by the run or else by the estimate. */
double function_calls(const Original *input, uint32_t function);

/* Improves the plans. Each word that one adds has a price in cycles, which rises until they fit the limit. */
void plan_within_limit(Original *original);

/* For a version that is still too large: stops wanting the plans that gain least for their bytes. False if
 * there is none to give up. */
bool shed_plans(Original *original, const Version *version, bool *is_wanted);

#endif
