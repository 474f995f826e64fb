/* The opener's own process.  All of this folder runs with privilege, and on one thread. */
#ifndef NETSNMP_MIRROR_OPENER_SERVER_H
#define NETSNMP_MIRROR_OPENER_SERVER_H

#include <sys/stat.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_opener_server {
    netsnmp_mirror_opener_rights rights;
    int             home;       /* the agent's namespace */
    struct stat     home_status;
} netsnmp_mirror_opener_server;

/* server.c.  Drops all other privilege, and answers requests until the agent has gone. */
void            netsnmp_mirror_opener_serve(int fd, const netsnmp_mirror_opener_rights *rights);

/* The rest return a negative errno value on failure. */

/* confinement.c.  Gives up, for good, whatever the rights do not need. */
int             netsnmp_mirror_confine(const netsnmp_mirror_opener_rights *rights);

/* namespaces.c.  These may leave the process in another namespace, even if they fail. */
int             netsnmp_mirror_enter(int fd);
/* It must be the namespace that was listed. */
int             netsnmp_mirror_enter_namespace(const netsnmp_mirror_opener_server *server,
                                               const netsnmp_mirror_namespace *where);
/* A descriptor of the list. */
int             netsnmp_mirror_list_namespaces(const netsnmp_mirror_opener_server *server,
                                               unsigned flags);

/* creation.c.  The first leaves the process in the new namespace. */
int             netsnmp_mirror_create_namespace(const char *name, unsigned most, unsigned flags);
int             netsnmp_mirror_destroy_namespace(const char *name, unsigned flags);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPENER_SERVER_H */
