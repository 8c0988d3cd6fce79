/* Mailboxes, stop codes, and the requests that lv2 takes through them. */
#include "host.h"

#include <string.h>

#include "newlib.h"

enum {
    STOP_YIELD = 0x100,
    STOP_GROUP_EXIT = 0x101,
    STOP_THREAD_EXIT = 0x102,
    STOP_RECEIVE_EVENT = 0x110,
    STOP_TRY_RECEIVE_EVENT = 0x111,
    STOP_NEWLIB_EXIT = 0x2000, /* with the status in the low byte */
};
/* The top byte of a request to lv2. Below LV2_THROW_EVENT it is the port that an event is sent to. */
enum { LV2_PRINTF = 1, LV2_THROW_EVENT = 64, LV2_SET_FLAG = 128 };
enum { LV2_PRINTF_VALUES = 15, LV2_EVENT_WORDS = 3 };
#define LV2_BUSY 0x8001000aU

static const char uncounted[] =
    "The time that the host takes to serve a call, such as printf, is not counted.";

void host_init(Host *host, Spu *spu, const IndexVector *mail)
{
    host->spu = spu;
    host->mail = mail;
    host->has_new_mail = mail->count;
}

static uint32_t unread_words(const Host *host)
{
    return host->mail->count - host->mail_read;
}

uint32_t host_mail_count(const Host *host)
{
    return MINIMUM(host->reply_count + unread_words(host), (uint32_t)MAILBOX_DEPTH);
}

uint32_t host_read_mail(Host *host)
{
    if (!host->reply_count) {
        /* Each of the user's words raises the event anew, as if the host had waited to send it. */
        host->has_new_mail |= unread_words(host) > 1;
        return host->mail->items[host->mail_read++];
    }
    uint32_t word = host->replies[0];
    memmove(host->replies, host->replies + 1, --host->reply_count * sizeof word);
    return word;
}

bool host_take_new_mail(Host *host)
{
    bool has_new_mail = host->has_new_mail;
    host->has_new_mail = false;
    return has_new_mail;
}

/* A fifth word replaces the fourth. */
static void reply(Host *host, uint32_t word)
{
    host->reply_count = MINIMUM(host->reply_count + 1, (uint32_t)MAILBOX_DEPTH);
    host->replies[host->reply_count - 1] = word;
    host->has_new_mail = true;
}

static void keep_word(Host *host, uint32_t word)
{
    if (host->spu->execution->mail.count < MAX_MAIL)
        VECTOR_PUSH(host->spu->execution->mail, word);
}

void host_receive_mail(Host *host, uint32_t word)
{
    keep_word(host, word);
    host->last_word = word;
    host->has_last_word = true;
}

/* The last word is the address of the format's address, and the values follow that. */
static void serve_printf(Host *host)
{
    Spu *spu = host->spu;
    FormatValues values = {.next = host->last_word + QUADWORD_BYTES, .left = LV2_PRINTF_VALUES};
    host->text.length = 0;
    printed_format(&host->text, spu, spu_read_word(spu, host->last_word), values);
    printed_send(&host->text, spu);
    spu_note(spu, uncounted);
    reply(host, 0);
    reply(host, (uint32_t)host->text.length);
}

/* A request to lv2 follows a word in the other mailbox, and is made only while the inbound one is empty. Any
 * other word is plain mail, as under libspe2. */
void host_receive_interrupt(Host *host, uint32_t word)
{
    uint32_t kind = word >> 24;
    bool is_request = host->has_last_word;
    host->has_last_word = false;
    if (is_request && kind == LV2_PRINTF) {
        IndexVector *mail = &host->spu->execution->mail;
        mail->count -= mail->count < MAX_MAIL;
        serve_printf(host);
        return;
    }
    keep_word(host, word);
    if (is_request && !host_mail_count(host) && (kind < LV2_THROW_EVENT || kind == LV2_SET_FLAG))
        reply(host, 0);
}

/* An event is three of the user's words, after a 0 for success. */
static void send_event(Host *host, bool may_fail)
{
    host->has_last_word = false;
    if (unread_words(host) >= LV2_EVENT_WORDS)
        reply(host, 0);
    else if (may_fail)
        reply(host, LV2_BUSY);
    else
        spu_end(host->spu, END_DEADLOCK,
                "the program waits for an event from lv2, and none can come; give its three words with "
                "--mailbox=VALUE");
}

static void exit_with(Spu *spu, int32_t status)
{
    spu->execution->status = status;
    SPU_END(spu, END_EXITED, "the program exited with status %d", status);
}

uint32_t host_serve_stop(Host *host, uint32_t code, int64_t cycle)
{
    Spu *spu = host->spu;
    host->text.length = 0;
    if (newlib_call(spu, code, spu_read_word(spu, spu->pc + 4), &host->text, cycle)) {
        spu_note(spu, uncounted);
        return spu->pc + 8;
    }
    if ((code & ~0xffU) == STOP_NEWLIB_EXIT) {
        exit_with(spu, (int32_t)(code & 0xff));
    } else if (code == STOP_THREAD_EXIT || code == STOP_GROUP_EXIT) {
        exit_with(spu, (int32_t)host->last_word);
    } else if (code == STOP_RECEIVE_EVENT || code == STOP_TRY_RECEIVE_EVENT) {
        send_event(host, code == STOP_TRY_RECEIVE_EVENT);
    } else if (code != STOP_YIELD) {
        spu->execution->status = (int32_t)code;
        SPU_END(spu, END_STOPPED, "the program stopped with code 0x%x, %s", code,
                code ? "which is no exit or call that newlib or lv2 knows"
                     : "which is also what memory full of zeros does");
    }
    return spu->pc + 4;
}
