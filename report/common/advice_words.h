/* The words that the summary and the warnings share. */
#ifndef REPORT_ADVICE_WORDS_H
#define REPORT_ADVICE_WORDS_H

#include "timing.h"

/* The problem, and what it costs. */
const char *advice_problem_words(Arena *arena, const Advice *advice);
/* One of its cures, and what that saved. Null past the last. */
const char *advice_cure_words(Arena *arena, const Advice *advice, uint32_t index);

#endif
