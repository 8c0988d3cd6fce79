/* What stands in for the PPU: the other end of the mailboxes, and what a stop asks for, under libspe2 or lv2.
 */
#ifndef EXEC_HOST_H
#define EXEC_HOST_H

#include "output.h"

enum { MAILBOX_DEPTH = 4 };

typedef struct {
    Spu *spu;
    const IndexVector *mail; /* the user's words */
    uint32_t mail_read;
    uint32_t replies[MAILBOX_DEPTH], reply_count; /* lv2's, which go before the user's words */
    bool has_new_mail;
    uint32_t last_word; /* from the outbound mailbox */
    bool has_last_word; /* no request has used it yet */
    PrintedText text;
} Host;

/* The host must be zeroed. */
void host_init(Host *host, Spu *spu, const IndexVector *mail);

/* The SPU's inbound mailbox. */
uint32_t host_mail_count(const Host *host);
uint32_t host_read_mail(Host *host);
/* Whether a word has come since it was last asked. */
bool host_take_new_mail(Host *host);

/* The SPU's two outbound mailboxes. */
void host_receive_mail(Host *host, uint32_t word);
void host_receive_interrupt(Host *host, uint32_t word);

/* Serves the stop at the SPU's pc, or ends the run. Gives the address at which to go on. */
uint32_t host_serve_stop(Host *host, uint32_t code, int64_t cycle);

#endif
