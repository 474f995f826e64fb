/*
 * Stands in for the mirror's sockets, dumps and slow jobs.  The kernel's state
 * is the list of all the messages that it has been given.
 */
#ifndef UNIT_FAKE_KERNEL_H
#define UNIT_FAKE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* Set these. */
    void            (*during_dump)(void);       /* called once the dump is made */
    int             error;      /* that dumps fail with */
    size_t          skipped;    /* the change, from 1, that the next dump leaves out */
    uint64_t        dump_cpu;
    int             stuck;      /* jobs wait for release_jobs() */

    unsigned        dumps, open_sockets;
} unit_kernel;

extern unit_kernel kernel;

void            reset_kernel(void);

/* Each makes the change that the message being built describes. */
void            change_silently(void);
void            change_and_announce(void);
/* Its event is dropped, and the sockets report an overrun. */
void            change_and_overrun(void);

void            release_jobs(void);

#endif
