/* Readers of the values that options take. Each fills a field of the type in its comment. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "alloc.h"

typedef struct {
    const char *option; /* its name, without dashes */
    const char *text;   /* null for a flag */
    const char *words;  /* the choices, if it has any */
    Arena *arena;       /* lives as long as the options */
    uint32_t most;      /* the number of arguments, which no list can outgrow */
} OptionValue;

/* Gives null if the value is good, and else what it should have been, as in "a path". */
typedef const char *ValueReader(const OptionValue *value, void *field);

ValueReader read_flag;                              /* bool */
ValueReader read_text, read_path;                   /* const char * */
ValueReader read_word, read_march, read_graph_view; /* an enum */
ValueReader read_count;                             /* uint64_t */
ValueReader read_spu_count, read_latency;           /* unsigned */
ValueReader read_raw_address;                       /* ReadOptions */
ValueReader read_share;                             /* double, in percent */
ValueReader read_growth;                            /* GrowthLimit */
ValueReader read_registers;                         /* bool[REGISTER_COUNT] */
ValueReader read_trace;                             /* RunOptions */

/* These append to a vector, whose items lie in the arena. */
ValueReader add_text, add_macro, add_definition;         /* const char * */
ValueReader add_taken, add_not_taken, add_trips;         /* Setting */
ValueReader add_budget, add_loop_budget, add_run_budget; /* Budget */
ValueReader add_buffer, add_main_buffer;                 /* BufferOption */
ValueReader add_save;                                    /* SaveOption */

/* The position of a word, in any case, in a list such as "auto, always"; or -1. */
int find_word(const char *word, const char *list);

#endif
