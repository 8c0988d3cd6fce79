/* Parses the values of options. */
#include "values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "options.h"

#define COUNT_WANTED "a count from 1 to 10^12"

int find_word(const char *word, const char *list)
{
    for (int position = 0; *list; position++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && !strncasecmp(word, list, length))
            return position;
        list += length + strspn(list + length, ", ");
    }
    return -1;
}

/* Splits NAME=VALUE at its last '=' and gives the value, which is empty if there is no name. */
static const char *split_setting(Arena *arena, const char *text, const char **name)
{
    const char *sign = strrchr(text, '=');
    *name = arena_string(arena, text, sign ? (size_t)(sign - text) : 0);
    return **name ? sign + 1 : "";
}

static bool parse_count(const char *text, uint64_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *count >= 1 && *count <= 1000000000000;
}

/* A decimal number, not negative, which `suffix` may follow. */
static bool parse_amount(const char *text, const char *suffix, double *amount)
{
    char *end;
    *amount = strtod(text, &end);
    return end > text && end == text + strspn(text, "0123456789.") && (!*end || !strcmp(end, suffix));
}

static unsigned long next_register(const char **text)
{
    char *end;
    *text += **text == '$';
    if (!isdigit((unsigned char)**text))
        return REGISTER_COUNT;
    unsigned long number = strtoul(*text, &end, 10);
    *text = end;
    return number;
}

/* "2,37-79", with or without each '$'. */
static bool parse_registers(const char *text, bool registers[REGISTER_COUNT])
{
    for (;; text++) {
        unsigned long first = next_register(&text), last = first;
        if (*text == '-') {
            text++;
            last = next_register(&text);
        }
        if (first > last || last >= REGISTER_COUNT)
            return false;
        while (first <= last)
            registers[first++] = true;
        if (*text != ',')
            return !*text;
    }
}

const char *read_flag(const OptionValue *value, void *field)
{
    (void)value;
    *(bool *)field = true;
    return NULL;
}

const char *read_raw_address(const OptionValue *value, void *field)
{
    ReadOptions *options = field;
    char *end;
    unsigned long long address = strtoull(value->text, &end, strpbrk(value->text, "xX") ? 16 : 10);
    if (!isdigit((unsigned char)*value->text) || *end || address % 4 || address >= LOCAL_STORE_SIZE)
        return "an address in the local store that is a multiple of 4, such as 0x4000";
    options->is_raw = true;
    options->raw_address = (uint32_t)address;
    return NULL;
}

const char *read_text(const OptionValue *value, void *field)
{
    *(const char **)field = value->text;
    return NULL;
}

const char *read_path(const OptionValue *value, void *field)
{
    return *value->text ? read_text(value, field) : "a path";
}

const char *read_word(const OptionValue *value, void *field)
{
    int position = find_word(value->text, value->words);
    *(int *)field = MAXIMUM(position, 0);
    return position < 0 ? arena_printf(value->arena, "one of %s", value->words) : NULL;
}

const char *read_march(const OptionValue *value, void *field)
{
    int position;
    const char *wanted = read_word(value, &position);
    *(March *)field = position ? MARCH_CELLEDP : MARCH_CELL;
    return wanted;
}

const char *read_graph_view(const OptionValue *value, void *field)
{
    int position;
    const char *wanted = read_word(value, &position);
    *(GraphView *)field = position ? GRAPH_CALLERS : GRAPH_CALLEES;
    return wanted;
}

const char *read_count(const OptionValue *value, void *field)
{
    return parse_count(value->text, field) ? NULL : COUNT_WANTED;
}

static bool parse_up_to(const char *text, unsigned most, unsigned *field)
{
    uint64_t count;
    if (!parse_count(text, &count) || count > most)
        return false;
    *field = (unsigned)count;
    return true;
}

const char *read_spu_count(const OptionValue *value, void *field)
{
    return parse_up_to(value->text, 16, field) ? NULL : "a number from 1 to 16";
}

const char *read_latency(const OptionValue *value, void *field)
{
    return parse_up_to(value->text, 1000000, field) ? NULL : "a number of cycles from 1 to 1000000";
}

const char *read_share(const OptionValue *value, void *field)
{
    double *share = field;
    return parse_amount(value->text, "%", share) && *share <= 100 ? NULL : "a percentage";
}

const char *read_growth(const OptionValue *value, void *field)
{
    GrowthLimit *limit = field;
    limit->is_given = true;
    return parse_amount(value->text, "%", &limit->percent) ? NULL : "a percentage, such as 50";
}

const char *read_registers(const OptionValue *value, void *field)
{
    return parse_registers(value->text, field) ? NULL : "registers from 0 to 127, as in 2,37-79";
}

/* "100-200", or with either end left out. */
const char *read_trace(const OptionValue *value, void *field)
{
    RunOptions *run = field;
    const char *first = value->text ? value->text : "-", *dash = first + strspn(first, "0123456789");
    run->wants_trace = true;
    run->trace_first = dash > first ? strtoull(first, NULL, 10) : 0;
    run->trace_last = UINT64_MAX;
    bool is_range = *dash == '-' && (!dash[1] || parse_count(dash + 1, &run->trace_last));
    return is_range && run->trace_first <= run->trace_last ? NULL : "a range of cycles, as in 100-200";
}

/* Vectors of all types have one layout, but C lets only memcpy reach one through another's type. */
static void append(const OptionValue *value, void *field, const void *item, size_t size)
{
    VECTOR(char) vector;
    memcpy(&vector, field, sizeof vector);
    if (!vector.items)
        vector.items = arena_alloc(value->arena, value->most, size);
    memcpy(vector.items + vector.count++ * size, item, size);
    memcpy(field, &vector, sizeof vector);
}

const char *add_text(const OptionValue *value, void *field)
{
    append(value, field, &value->text, sizeof value->text);
    return NULL;
}

const char *add_macro(const OptionValue *value, void *field)
{
    const char *argument = arena_printf(value->arena, "-%s%s", value->option, value->text);
    append(value, field, &argument, sizeof argument);
    return *value->text ? NULL : "the name of a macro";
}

const char *add_definition(const OptionValue *value, void *field)
{
    return *value->text != '=' && strchr(value->text, '=') ? add_text(value, field) : "NAME=VALUE";
}

const char *add_taken(const OptionValue *value, void *field)
{
    append(value, field, &(Setting){value->text, true}, sizeof(Setting));
    return NULL;
}

const char *add_not_taken(const OptionValue *value, void *field)
{
    append(value, field, &(Setting){value->text, false}, sizeof(Setting));
    return NULL;
}

const char *add_trips(const OptionValue *value, void *field)
{
    Setting trips;
    if (!parse_count(split_setting(value->arena, value->text, &trips.place), &trips.value))
        return "PLACE=COUNT, with " COUNT_WANTED;
    append(value, field, &trips, sizeof trips);
    return NULL;
}

static const char *complete_budget(const OptionValue *value, void *field, Budget budget)
{
    if (!parse_amount(split_setting(value->arena, value->text, &budget.name), "", &budget.cycles))
        return "NAME=CYCLES";
    append(value, field, &budget, sizeof budget);
    return NULL;
}

const char *add_budget(const OptionValue *value, void *field)
{
    return complete_budget(value, field, (Budget){.kind = BUDGET_FUNCTION});
}

const char *add_loop_budget(const OptionValue *value, void *field)
{
    return complete_budget(value, field, (Budget){.kind = BUDGET_LOOP});
}

const char *add_run_budget(const OptionValue *value, void *field)
{
    Budget budget = {.kind = BUDGET_RUN};
    if (!parse_amount(value->text, "", &budget.cycles))
        return "a number of cycles";
    append(value, field, &budget, sizeof budget);
    return NULL;
}

/* Splits NAME=VALUE at its first '=', since a path may hold others. Null unless both parts are there. */
static const char *split_name(const OptionValue *value, const char **name)
{
    size_t length = strcspn(value->text, "=");
    *name = arena_string(value->arena, value->text, length);
    return length && value->text[length] && value->text[length + 1] ? value->text + length + 1 : NULL;
}

static const char *complete_buffer(const OptionValue *value, void *field, BufferOption buffer)
{
    buffer.content = split_name(value, &buffer.name);
    if (!buffer.content || !strcmp(buffer.content, "@"))
        return "NAME=SIZE, NAME=random:SIZE, NAME=floats:SIZE, NAME=@PATH or NAME={VALUE,...}";
    append(value, field, &buffer, sizeof buffer);
    return NULL;
}

const char *add_buffer(const OptionValue *value, void *field)
{
    return complete_buffer(value, field, (BufferOption){.is_main = false});
}

const char *add_main_buffer(const OptionValue *value, void *field)
{
    return complete_buffer(value, field, (BufferOption){.is_main = true});
}

const char *add_save(const OptionValue *value, void *field)
{
    SaveOption save;
    save.path = split_name(value, &save.name);
    append(value, field, &save, sizeof save);
    return save.path ? NULL : "NAME=PATH";
}
