/* Streams JSON through yajl. Each function takes the value's key, or null inside an array. */
#ifndef REPORT_JSON_WRITER_H
#define REPORT_JSON_WRITER_H

#include <yajl/yajl_gen.h>

#include "text.h"

typedef struct {
    Printer *out;
    bool in_script; /* of a page, where '<' could end the element */
    yajl_gen generator;
    TextBuffer scratch;
} Json;

/* Between them these write one object, on one line. */
void json_start(Json *json, Printer *out, bool in_script);
void json_finish(Json *json);

void json_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_array(Json *json, const char *key);
void json_end_array(Json *json);

void json_null(Json *json, const char *key);
void json_bool(Json *json, const char *key, bool value);
void json_integer(Json *json, const char *key, int64_t value);
/* A whole number has no fraction. */
void json_number(Json *json, const char *key, double value);
/* NO_INDEX is null. */
void json_index(Json *json, const char *key, uint32_t index);
/* A null pointer is null. */
void json_string(Json *json, const char *key, const char *text);
void json_bytes(Json *json, const char *key, const char *text, size_t length);
void json_strings(Json *json, const char *key, const char *const *texts, size_t count);

#endif
