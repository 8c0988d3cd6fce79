/* Reads a file or standard input into memory. */
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_GUESS = 64 * 1024 };

/* Gives an errno, or 0. One spare byte lets the read that finds the end do without growing. */
static int read_all(int descriptor, size_t expected, Input *input)
{
    size_t capacity = expected + 1;
    char *bytes = alloc_resize(NULL, capacity + 1, 1);
    ssize_t got = 0;
    while (input->size <= MAX_INPUT_SIZE &&
           (got = read(descriptor, bytes + input->size, capacity - input->size)) > 0) {
        input->size += (size_t)got;
        if (input->size == capacity && capacity <= MAX_INPUT_SIZE) {
            capacity = MINIMUM(2 * capacity, (size_t)MAX_INPUT_SIZE + 1);
            bytes = alloc_resize(bytes, capacity + 1, 1);
        }
    }
    bytes[input->size] = '\0';
    input->bytes = bytes;
    return input->size > MAX_INPUT_SIZE ? EFBIG : got < 0 ? errno : 0;
}

bool input_read(Input *input, const char *path, Diagnostics *diag)
{
    bool is_stdin = !strcmp(path, "-");
    *input = (Input){.path = is_stdin ? "<stdin>" : path};
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY);
    struct stat status;
    int error;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        error = errno;
    } else if (status.st_size > MAX_INPUT_SIZE) {
        error = EFBIG;
    } else {
        input->is_file = !is_stdin && S_ISREG(status.st_mode);
        error = read_all(descriptor, S_ISREG(status.st_mode) ? (size_t)status.st_size : FIRST_GUESS, input);
    }
    if (!is_stdin && descriptor >= 0)
        close(descriptor);

    if (error == EFBIG)
        diag_error(diag, input->path, "larger than the limit of %d MiB on an input", MAX_INPUT_SIZE >> 20);
    else if (error)
        diag_error(diag, input->path, "cannot read: %s", strerror(error));
    if (error)
        input_free(input);
    return !error;
}

void input_free(Input *input)
{
    free((char *)input->bytes);
    input->bytes = NULL;
}
