/* The printer against the C library's printf, across the ends of its buffer. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "portable.h"
#include "printer.h"

enum { LONGEST = 300000 };

static void prints_what_printf_does(void **state)
{
    (void)state;
    char *got, *expected, *letters = alloc_zeroed(LONGEST + 1, 1);
    size_t got_size, expected_size;
    Printer out = {.stream = memory_stream_open(&got, &got_size)};
    FILE *reference = memory_stream_open(&expected, &expected_size);
    for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
        for (int width = 0; width < 25; width++) {
            print_number(&out, power - 1, (size_t)width);
            print_number(&out, power, (size_t)width);
            print_left(&out, "left", (size_t)width);
            print_right(&out, "right", (size_t)width);
            fprintf(reference, "%*" PRIu64 "%*" PRIu64 "%-*s%*s", width, power - 1, width, power, width,
                    "left", width, "right");
        }
    }
    for (size_t length = 0; length <= LONGEST; length += length < 300 ? 1 : length / 2) {
        memset(letters, 'a' + (int)(length % 26), length);
        print_string(&out, letters);
        print_format(&out, "<%s>", letters);
        fprintf(reference, "%s<%s>", letters, letters);
    }
    printer_finish(&out);
    fclose(out.stream);
    fclose(reference);
    assert_int_equal(got_size, expected_size);
    assert_memory_equal(got, expected, got_size);
    free(got);
    free(expected);
    free(letters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(prints_what_printf_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
