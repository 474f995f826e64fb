/* The opener's own processes.  All of this folder runs with privilege, and on one thread. */
#ifndef NETSNMP_MIRROR_OPENER_SERVER_H
#define NETSNMP_MIRROR_OPENER_SERVER_H

#include <sys/stat.h>

#include <net-snmp/library/btree.h>

#include "netlink-mirror/base/host_root.h"
#include "protocol.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_opener_server {
    netsnmp_mirror_opener_rights rights;
    int             home;       /* the agent's namespace */
    struct stat     home_status;
    netsnmp_mirror_namespace inside;    /* where it stays for a moment, unless the inode is 0 */
    int             refusal;    /* what every request gets, unless it is 0 */
    int             line;
    netsnmp_mirror_opener_answer answer;        /* that is being filled */
    netsnmp_btree  *known;      /* what the last list found out, or NULL */
} netsnmp_mirror_opener_server;

/* server.c.  These two make a netsnmp_mirror_helper_type, for a server with only its rights set. */
int             netsnmp_mirror_opener_prepare(void *server);
void            netsnmp_mirror_opener_serve(void *server, int line);

/* The rest return a negative errno value on failure. */

/* Sends the answer as far as it is filled, and empties it. */
int             netsnmp_mirror_opener_send(netsnmp_mirror_opener_server *self, int status, int fd);

/* confinement.c.  These give up, for good, whatever the rights do not need. */
int             netsnmp_mirror_drop_privilege(const netsnmp_mirror_opener_rights *rights);
int             netsnmp_mirror_filter_calls(const netsnmp_mirror_opener_rights *rights);

/* namespaces.c.  These may leave the process in another namespace, even if they fail. */
int             netsnmp_mirror_enter(int fd);
/* The birth of the one that we have entered through the process, or 0. */
uint64_t        netsnmp_mirror_held_birth(int32_t process);
#define netsnmp_mirror_named_birth(status) \
    ((uint64_t) (status)->st_ctim.tv_sec << 30 | (uint64_t) (status)->st_ctim.tv_nsec)
/* It must be the namespace that was listed. */
int             netsnmp_mirror_enter_namespace(const netsnmp_mirror_opener_server *server,
                                               const netsnmp_mirror_namespace *where);
/* Sends all but the last part of the list. */
int             netsnmp_mirror_list_namespaces(netsnmp_mirror_opener_server *server, unsigned flags);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPENER_SERVER_H */
