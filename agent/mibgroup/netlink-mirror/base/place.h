/*
 * Where an instance's jobs find the kernel, unless that is the whole of the agent's
 * own namespace.  A place never changes, so any thread may read it.
 */
#ifndef NETSNMP_MIRROR_PLACE_H
#define NETSNMP_MIRROR_PLACE_H

#include <errno.h>
#include <stddef.h>

struct netsnmp_mirror_dump;
struct netsnmp_mirror_socket;

/* What a job fails with when its place has gone, and when it passes row_limit. */
#define NETSNMP_MIRROR_PLACE_GONE ESTALE
#define NETSNMP_MIRROR_TOO_MANY_ROWS EDQUOT

/* As IF-MIB numbers them. */
typedef struct netsnmp_mirror_link_change {
    long            if_index, admin_status, oper_status;
    int             is_up;
} netsnmp_mirror_link_change;

typedef struct netsnmp_mirror_place {
    const char     *name;       /* fit for the log */
    size_t          row_limit;  /* of one dump or file */
    int             shows_processes;    /* the host's ids of those that own its sockets */

    /* Sends a link trap.  Only the main thread calls it. */
    void            (*tell)(const struct netsnmp_mirror_place *place,
                            const netsnmp_mirror_link_change *change);

    /* In another namespace, else NULL.  They return a descriptor or a negative errno value. */
    int             (*open_netlink)(const struct netsnmp_mirror_place *place, int protocol);
    int             (*open_file)(const struct netsnmp_mirror_place *place, const char *path);
    /* For a part of a namespace, else NULL: reads that part of a store. */
    int             (*read_part)(const struct netsnmp_mirror_place *place,
                                 struct netsnmp_mirror_dump *dump,
                                 struct netsnmp_mirror_socket *sock);
} netsnmp_mirror_place;

static inline int
netsnmp_mirror_is_foreign(const netsnmp_mirror_place *place)
{
    return place && place->open_netlink;
}

static inline int
netsnmp_mirror_is_part(const netsnmp_mirror_place *place)
{
    return place && place->read_part;
}

static inline int
netsnmp_mirror_hides_processes(const netsnmp_mirror_place *place)
{
    return place && !place->shows_processes;
}

#endif                          /* NETSNMP_MIRROR_PLACE_H */
