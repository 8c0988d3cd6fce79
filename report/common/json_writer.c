/* Keys, numbers and valid strings for yajl. */
#include "json_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_SIZE = 32 };

static void print_json(void *context, const char *text, size_t length)
{
    const Json *json = context;
    const char *end = text + length, *bracket;
    while (json->in_script && (bracket = memchr(text, '<', (size_t)(end - text)))) {
        print_bytes(json->out, text, (size_t)(bracket - text));
        print_string(json->out, "\\u003c");
        text = bracket + 1;
    }
    print_bytes(json->out, text, (size_t)(end - text));
}

static yajl_gen after_key(Json *json, const char *key)
{
    if (key)
        yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
    return json->generator;
}

void json_start(Json *json, Printer *out, bool in_script)
{
    *json = (Json){.out = out, .in_script = in_script, .generator = yajl_gen_alloc(NULL)};
    if (!json->generator)
        out_of_memory();
    yajl_gen_config(json->generator, yajl_gen_print_callback, print_json, json);
    json_object(json, NULL);
}

void json_finish(Json *json)
{
    json_end_object(json);
    print_string(json->out, "\n");
    yajl_gen_free(json->generator);
    free(json->scratch.items);
}

void json_object(Json *json, const char *key)
{
    yajl_gen_map_open(after_key(json, key));
}

void json_end_object(Json *json)
{
    yajl_gen_map_close(json->generator);
}

void json_array(Json *json, const char *key)
{
    yajl_gen_array_open(after_key(json, key));
}

void json_end_array(Json *json)
{
    yajl_gen_array_close(json->generator);
}

void json_null(Json *json, const char *key)
{
    yajl_gen_null(after_key(json, key));
}

void json_bool(Json *json, const char *key, bool value)
{
    yajl_gen_bool(after_key(json, key), value);
}

/* yajl_gen_integer goes through sprintf, which would take most of a report's time. */
void json_integer(Json *json, const char *key, int64_t value)
{
    char text[NUMBER_SIZE], *end = text + sizeof text;
    char *start = spell_number(end, value < 0 ? -(uint64_t)value : (uint64_t)value);
    if (value < 0)
        *--start = '-';
    yajl_gen_number(after_key(json, key), start, (size_t)(end - start));
}

void json_number(Json *json, const char *key, double value)
{
    char text[NUMBER_SIZE];
    if (!isfinite(value))
        json_null(json, key);
    else if (fabs(value) < 0x1p63 && value == floor(value))
        json_integer(json, key, (int64_t)value);
    else
        yajl_gen_number(after_key(json, key), text, (size_t)snprintf(text, sizeof text, "%.16g", value));
}

void json_index(Json *json, const char *key, uint32_t index)
{
    if (index == NO_INDEX)
        json_null(json, key);
    else
        json_integer(json, key, index);
}

void json_bytes(Json *json, const char *key, const char *text, size_t length)
{
    text_make_valid(&json->scratch, text, length);
    yajl_gen_string(after_key(json, key), (const unsigned char *)json->scratch.items, json->scratch.count);
}

void json_string(Json *json, const char *key, const char *text)
{
    if (text)
        json_bytes(json, key, text, strlen(text));
    else
        json_null(json, key);
}

void json_strings(Json *json, const char *key, const char *const *texts, size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_string(json, NULL, texts[i]);
    json_end_array(json);
}
