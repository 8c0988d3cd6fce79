/* Parses the values of options. */
#include "values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

const char *split_setting(Arena *arena, const char *text, const char **name)
{
    const char *sign = strrchr(text, '=');
    *name = arena_string(arena, text, sign ? (size_t)(sign - text) : 0);
    return **name ? sign + 1 : "";
}

bool parse_count(const char *text, uint64_t *count)
{
    char *end;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *count >= 1 && *count <= 1000000000000;
}

bool parse_amount(const char *text, const char *suffix, double *amount)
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

bool parse_registers(const char *text, bool registers[REGISTER_COUNT])
{
    for (;; text++) {
        unsigned long first = next_register(&text), last = first;
        if (*text == '-') {
            text++;
            last = next_register(&text);
        }
        if (first <= STACK_REGISTER || first > last || last >= REGISTER_COUNT)
            return false;
        while (first <= last)
            registers[first++] = true;
        if (*text != ',')
            return !*text;
    }
}
