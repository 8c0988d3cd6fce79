/* A request is `operation << 24 | address`. The arguments are at the address, one to a quadword, and the
 * first quadword takes the result and errno. */
#include "newlib.h"

enum { STOP_C99 = 0x2100, STOP_POSIX = 0x2101, STOP_SYSTEM_CALL = 0x2104, STOP_EA = 0x2105 };
enum {
    C99_CLEARERR = 1,
    C99_FCLOSE = 2,
    C99_FFLUSH = 5,
    C99_FGETS = 8,
    C99_FOPEN = 10,
    C99_FPUTC = 11,
    C99_FPUTS = 12,
    C99_FREAD = 13,
    C99_FREOPEN = 14,
    C99_FWRITE = 18,
    C99_GETS = 21,
    C99_PUTC = 23,
    C99_PUTCHAR = 24,
    C99_PUTS = 25,
    C99_SETBUF = 29,
    C99_SETVBUF = 30,
    C99_TMPFILE = 32,
    C99_TMPNAM = 33,
    C99_VFPRINTF = 35,
    C99_VPRINTF = 37,
    C99_VSNPRINTF = 39,
    C99_VSPRINTF = 40,
};
enum { POSIX_CLOSE = 2, POSIX_GETTIMEOFDAY = 7, POSIX_READ = 16, POSIX_WRITE = 27 };
enum { FILE_STDOUT = 2, FILE_STDERR = 3, DESCRIPTOR_STDIN = 0, DESCRIPTOR_STDOUT = 1, DESCRIPTOR_STDERR = 2 };
/* The program's numbers, whatever the host's are. */
enum { ERROR_BAD_FILE = 9, ERROR_DENIED = 13 };
enum { CYCLES_PER_MICROSECOND = 3192, MICROSECONDS = 1000000 };
#define FAILED UINT32_MAX

typedef struct {
    Spu *spu;
    uint32_t address;
    PrintedText *text;
    uint32_t error;
} HostCall;

static uint32_t argument(const HostCall *call, uint32_t position)
{
    return spu_read_word(call->spu, call->address + position * QUADWORD_BYTES);
}

static uint32_t refuse(HostCall *call, uint32_t result)
{
    spu_note(
        call->spu,
        "The program asked its host for more than printing, such as a file. That call was made to fail.");
    call->error = ERROR_DENIED;
    return result;
}

static uint32_t print(HostCall *call, uint32_t file, uint32_t result)
{
    if (file != FILE_STDOUT && file != FILE_STDERR) {
        call->error = ERROR_BAD_FILE;
        return FAILED;
    }
    printed_send(call->text, call->spu);
    return result;
}

/* The format is followed by a va_list, which takes two quadwords. */
static uint32_t format(HostCall *call, uint32_t position)
{
    FormatValues values = {argument(call, position + 1), argument(call, position + 2), UINT32_MAX};
    printed_format(call->text, call->spu, argument(call, position), values);
    return (uint32_t)call->text->length;
}

static uint32_t format_to_string(HostCall *call, uint32_t room, uint32_t position)
{
    uint32_t to = argument(call, 0), length = format(call, position);
    if (room) {
        size_t size = MINIMUM(printed_kept(call->text), room - 1);
        spu_write(call->spu, to, (const uint8_t *)call->text->bytes, size);
        call->spu->store[(to + size) & STORE_MASK] = 0;
    }
    return length;
}

static uint32_t serve_c99(HostCall *call, uint32_t operation)
{
    uint32_t first = argument(call, 0), second = argument(call, 1), third = argument(call, 2);
    switch (operation) {
    case C99_VPRINTF:
        return print(call, FILE_STDOUT, format(call, 0));
    case C99_VFPRINTF:
        return print(call, first, format(call, 1));
    case C99_VSPRINTF:
        return format_to_string(call, UINT32_MAX, 1);
    case C99_VSNPRINTF:
        return format_to_string(call, second, 2);
    case C99_PUTS:
        printed_add_string(call->text, call->spu, first);
        printed_add_character(call->text, '\n');
        return print(call, FILE_STDOUT, (uint32_t)call->text->length);
    case C99_FPUTS:
        printed_add_string(call->text, call->spu, first);
        return print(call, second, 1);
    case C99_PUTCHAR:
    case C99_PUTC:
    case C99_FPUTC:
        printed_add_character(call->text, first);
        return print(call, operation == C99_PUTCHAR ? FILE_STDOUT : second, first & 0xff);
    case C99_FWRITE:
        printed_add_bytes(call->text, call->spu, first, (uint64_t)second * third);
        return print(call, argument(call, 3), 0) == FAILED ? 0 : third;
    case C99_CLEARERR:
    case C99_FCLOSE:
    case C99_FFLUSH:
    case C99_SETBUF:
    case C99_SETVBUF:
        return 0;
    case C99_FGETS:
    case C99_FOPEN:
    case C99_FREAD:
    case C99_FREOPEN:
    case C99_GETS:
    case C99_TMPFILE:
    case C99_TMPNAM:
        return refuse(call, 0);
    default:
        return refuse(call, FAILED);
    }
}

static uint32_t serve_posix(HostCall *call, uint32_t operation, int64_t cycle)
{
    uint32_t first = argument(call, 0);
    switch (operation) {
    case POSIX_WRITE:
        printed_add_bytes(call->text, call->spu, argument(call, 1), argument(call, 2));
        return print(call, first == DESCRIPTOR_STDOUT || first == DESCRIPTOR_STDERR ? FILE_STDOUT : 0,
                     (uint32_t)call->text->length);
    case POSIX_READ: /* Standard input is empty. */
        return first == DESCRIPTOR_STDIN ? 0 : refuse(call, FAILED);
    case POSIX_CLOSE:
        return first <= DESCRIPTOR_STDERR ? 0 : refuse(call, FAILED);
    case POSIX_GETTIMEOFDAY: /* The time since the run began, by its own cycles. */
        if (first) {
            spu_write_word(call->spu, first, (uint32_t)(cycle / CYCLES_PER_MICROSECOND / MICROSECONDS));
            spu_write_word(call->spu, first + 4, (uint32_t)(cycle / CYCLES_PER_MICROSECOND % MICROSECONDS));
        }
        return 0;
    default:
        return refuse(call, FAILED);
    }
}

bool newlib_call(Spu *spu, uint32_t code, uint32_t request, PrintedText *text, int64_t cycle)
{
    HostCall call = {spu, request & STORE_MASK, text, 0};
    uint32_t result;
    switch (code) {
    case STOP_C99:
        result = serve_c99(&call, request >> 24);
        break;
    case STOP_POSIX:
        result = serve_posix(&call, request >> 24, cycle);
        break;
    case STOP_SYSTEM_CALL: /* Linux gives -errno, in 64 bits. */
        spu_write_word(spu, call.address, refuse(&call, FAILED));
        spu_write_word(spu, call.address + 4, -call.error);
        return true;
    case STOP_EA: /* A null pointer, in 64 bits. */
        spu_write_word(spu, call.address + 4, 0);
        result = refuse(&call, 0);
        break;
    default:
        return false;
    }
    spu_write_word(spu, call.address, result);
    spu_write_word(spu, call.address + 12, call.error);
    return true;
}
