/* The requests of at most one line that commands are cut into, and when each starts and ends: M5 to M8. */
#ifndef EXEC_MFC_REQUESTS_H
#define EXEC_MFC_REQUESTS_H

#include "command.h"

typedef struct {
    MfcCommand *command; /* null once it has ended */
    Extent extent;
    int64_t end;
} Request;

typedef struct {
    MemoryModel memory;
    Request recent[MAX_IN_FLIGHT]; /* a ring, whose oldest is at `next` */
    unsigned next;
    int64_t free_from, element_free_from; /* when a request, and a list's element, may next start */
    int64_t next_end;                     /* NEVER if none is in flight */
} Requests;

/* The cycle in which a command's next request can start, if the command is ready in cycle `now`. */
int64_t requests_next_start(const Requests *requests, const MfcCommand *command, int64_t now);
void requests_start(Requests *requests, MfcCommand *command, int64_t now);
/* Takes out the request that ends at `next_end`. */
Request requests_end(Requests *requests);

#endif
