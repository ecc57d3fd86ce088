/* The RDP's list of commands. It may have any length: it goes out in pieces, and the RDP draws one
 * while the next is written. */
#ifndef LIST_H
#define LIST_H

#include "machine.h"

/* What is left of the piece that is being written. */
extern uint64_t *list_next, *list_end;

void list_start(void);
/* Hands over what has been written. */
void list_send(void);
/* The same after a full sync, for which it waits. */
void list_finish(void);

/* Room for a command of so many words, all of which the caller must write. */
static inline uint64_t *list_append(int words) {
    if (list_next + words > list_end) list_send();
    uint64_t *room = list_next;
    list_next += words;
    claim_lines(room, (words + 1) / 2);
    return room;
}

#endif
