/* A queue that is a ring through its head.  A member begins with its links. */
#ifndef NETSNMP_MIRROR_RING_H
#define NETSNMP_MIRROR_RING_H

#include <stddef.h>

/* NULLs, for a member that is in no queue. */
typedef struct netsnmp_mirror_ring {
    struct netsnmp_mirror_ring *previous, *next;
} netsnmp_mirror_ring;

#define NETSNMP_MIRROR_EMPTY_RING(head) ((netsnmp_mirror_ring) { &(head), &(head) })

static inline void *
netsnmp_mirror_ring_first(const netsnmp_mirror_ring *head)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the ring */
    return head->next == head ? NULL : head->next;
}

/* Takes it out of its queue.  It goes before next, which is the head for the end, unless NULL. */
static inline void
netsnmp_mirror_ring_move(netsnmp_mirror_ring *member, netsnmp_mirror_ring *next)
{
    if (member == next)
        return;
    if (member->next) {
        member->previous->next = member->next;
        member->next->previous = member->previous;
    }
    *member = (netsnmp_mirror_ring) { next ? next->previous : NULL, next };
    if (next)
        next->previous = member->previous->next = member;
}

#endif                          /* NETSNMP_MIRROR_RING_H */
