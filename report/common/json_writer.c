/* Keys, numbers and valid strings for yajl, and its buffer to a stream. */
#include "json_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FLUSH_SIZE = 32 * 1024, NUMBER_SIZE = 32 };

static void flush(Json *json, size_t least)
{
    const unsigned char *text;
    size_t length;
    yajl_gen_get_buf(json->generator, &text, &length);
    if (length < least)
        return;
    const unsigned char *end = text + length, *bracket;
    while (json->in_script && (bracket = memchr(text, '<', (size_t)(end - text)))) {
        fwrite(text, 1, (size_t)(bracket - text), json->out);
        fputs("\\u003c", json->out);
        text = bracket + 1;
    }
    fwrite(text, 1, (size_t)(end - text), json->out);
    yajl_gen_clear(json->generator);
}

static yajl_gen after_key(Json *json, const char *key)
{
    flush(json, FLUSH_SIZE);
    if (key)
        yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
    return json->generator;
}

static void *resize_block(void *context, void *block, size_t size)
{
    (void)context;
    return alloc_resize(block, size, 1);
}

static void *new_block(void *context, size_t size)
{
    return resize_block(context, NULL, size);
}

static void free_block(void *context, void *block)
{
    (void)context;
    free(block);
}

void json_start(Json *json, FILE *out, bool in_script)
{
    /* yajl does not test what malloc gives. */
    const yajl_alloc_funcs checked = {new_block, resize_block, free_block, NULL};
    *json = (Json){.out = out, .in_script = in_script, .generator = yajl_gen_alloc(&checked)};
}

void json_finish(Json *json)
{
    flush(json, 1);
    fputc('\n', json->out);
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
    char text[NUMBER_SIZE], *end = text + sizeof text, *start = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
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
