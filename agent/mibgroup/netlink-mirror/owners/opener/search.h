/*
 * The search for the processes behind namespaces and taps.  It takes privilege, so it runs in
 * a child of a helper.  That reads one byte, the subject, sends each owner that it finds, and ends.
 */
#ifndef NETSNMP_MIRROR_OWNER_SEARCH_H
#define NETSNMP_MIRROR_OWNER_SEARCH_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { NETSNMP_MIRROR_OF_NAMESPACES, NETSNMP_MIRROR_OF_TAPS };

typedef struct netsnmp_mirror_owner_key {
    uint64_t        inode;      /* of a namespace, or 0 */
    char            link[16];   /* a tap's name, or empty; padded with zeros */
} netsnmp_mirror_owner_key;

/* The texts may be a tenant's choice. */
typedef struct netsnmp_mirror_owning_process {
    netsnmp_mirror_owner_key key;
    /* As a netsnmp_mirror_namespace's birth, if it has a name and if not. */
    uint64_t        named_birth, held_birth;
    int32_t         process;    /* after the last: 0, or a negative errno value */
    char            command[16];
    char            host_name[65];      /* empty unless it has one of its own */
    char            cgroup[512];
} netsnmp_mirror_owning_process;

/* These two make a netsnmp_mirror_helper_type, for a netsnmp_mirror_opener_rights. */
int             netsnmp_mirror_owner_search_prepare(void *rights);
void            netsnmp_mirror_owner_search_serve(void *rights, int line);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OWNER_SEARCH_H */
