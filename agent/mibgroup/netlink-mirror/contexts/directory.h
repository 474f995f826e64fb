/*
 * The namespaces and VRFs that are served as contexts.  Each is only a name until it
 * is read, which gives it an instance.
 *
 *   directory.c   which contexts there are
 *   scans.c       when that is found out again
 *   instances.c   their instances
 *   link_news.c   what has them read again for the sake of link traps
 */
#ifndef NETSNMP_MIRROR_CONTEXT_DIRECTORY_H
#define NETSNMP_MIRROR_CONTEXT_DIRECTORY_H

#include "netlink-mirror/netns/fetch.h"
#include "read/opener.h"
#include "read/veth_peers.h"
#include "access.h"
#include "names.h"
#include "sinks.h"

#pragma GCC visibility push(hidden)

/* As the MIB numbers them. */
enum netsnmp_mirror_context_kind {
    NETSNMP_MIRROR_NAMED_NAMESPACE = 1,
    NETSNMP_MIRROR_HELD_NAMESPACE,
    NETSNMP_MIRROR_VRF
};

/* Valid until the contexts' loop next runs. */
typedef struct netsnmp_mirror_context {
    netsnmp_mirror_context_name name;
    uint8_t         kind;
    uint8_t         in_doubt;   /* it could not be entered, and is being looked for */
    uint8_t         is_heard;   /* its links have been read since their events are heard */
    int32_t         process;    /* that holds it, or 0 */
    uint64_t        identity;   /* a namespace's inode, or a VRF's ifIndex */
    uint64_t        birth;      /* as the opener gives it */
    char           *full_name;  /* NULL where it is the name */
    struct netsnmp_mirror_context_instance *instance;   /* or NULL */
} netsnmp_mirror_context;
#define netsnmp_mirror_full_name(context) \
    ((context)->full_name ? (context)->full_name : (context)->name.text)

/* What a context can be found by, beside its name.  Several names may share one. */
enum netsnmp_mirror_context_number {
    NETSNMP_MIRROR_BY_INODE,
    NETSNMP_MIRROR_BY_NSID,
    NETSNMP_MIRROR_BY_VRF_INDEX
};

typedef struct netsnmp_mirror_context_options {
    int             named, held, vrfs;
    int             shows_processes;
    size_t          row_limit;
} netsnmp_mirror_context_options;

/*
 * A follower of an instance without stores.  That runs on a loop of its own, so that no
 * context can take the threads or the parking of the default one.
 */
typedef struct netsnmp_mirror_directory {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_netns *host; /* the agent's own instance */
    netsnmp_mirror_opener *opener;      /* NULL without namespaces */
    netsnmp_mirror_context_options options;
    const netsnmp_mirror_sinks *sinks;
    char            boot_id[40];
    netsnmp_btree  *contexts, *numbers;
    netsnmp_mirror_veth_reader veths;
    netsnmp_mirror_limiter limiter;     /* for what keeps it from hearing of changes */
    netsnmp_mirror_array namespaces;    /* as the opener last listed them */

    /* For scans.c. */
    netsnmp_mirror_fetch scan;
    netsnmp_mirror_watch mounts;
    int             scan_flags; /* atomic; -1 to list no namespaces */
    netsnmp_mirror_array found; /* these two are the worker's during a scan */
    uint64_t        scan_length;
    int             error, is_full;
    size_t          symbolic_links;
    /* The last scan that has ended, and the last sign of a change. */
    uint64_t        scan_began, scan_ended, changed_at;

    /* For tables.c: whose request is being answered. */
    netsnmp_mirror_principal reader;

    /* For instances.c. */
    netsnmp_mirror_settings for_namespaces, for_vrfs;
    int             no_fadeout;
    struct netsnmp_mirror_context_instance *retired;
    netsnmp_mirror_timer expiry_timer, burial_timer;
    size_t          freed_rows;

    /* For link_news.c. */
    netsnmp_mirror_socket *news;
    int             news_error, news_were_lost;
    netsnmp_mirror_watch news_watch;
    netsnmp_mirror_timer overrun_timer;
} netsnmp_mirror_directory;

extern const netsnmp_mirror_follower_type netsnmp_mirror_directory_type;
#define netsnmp_mirror_directory_of(netns) ((netsnmp_mirror_directory *) \
    netsnmp_mirror_follower_of(netns, &netsnmp_mirror_directory_type, NULL))

/* directory.c */

/* NULL if there is none. */
netsnmp_mirror_context *netsnmp_mirror_context_named(const netsnmp_mirror_directory *self,
                                                     const char *name);
/* The first with that number, or the one after another; NULL if there is none. */
netsnmp_mirror_context *netsnmp_mirror_context_by(const netsnmp_mirror_directory *self,
                                                  enum netsnmp_mirror_context_number kind,
                                                  uint64_t number,
                                                  const netsnmp_mirror_context *after);
/* Makes the list anew, from the namespaces and the host's links.  It may set the error. */
void            netsnmp_mirror_directory_remake(netsnmp_mirror_directory *self);

static inline int
netsnmp_mirror_is_vrf(const netsnmp_mirror_link *link)
{
    return link && strcmp(link->kind, "vrf") == 0;
}

/* scans.c */

/* Once, while the agent still has its privilege.  Returns -1 when out of memory. */
int             netsnmp_mirror_directory_start(netsnmp_mirror_directory *self,
                                               netsnmp_mirror_netns *host,
                                               netsnmp_mirror_opener *opener,
                                               const netsnmp_mirror_sinks *sinks);
/* Whenever the configuration has been read. */
void            netsnmp_mirror_directory_configure(netsnmp_mirror_directory *self,
                                                   const netsnmp_mirror_context_options *options);

/* Contexts may have come or gone.  If someone waits for the scan, it may cost more. */
void            netsnmp_mirror_directory_rescan(netsnmp_mirror_directory *self, int is_awaited);
/* Whether a scan has begun since then, and ended.  If not, the query waits or has failed. */
int             netsnmp_mirror_directory_await(netsnmp_mirror_directory *self,
                                               netsnmp_mirror_query *query, uint64_t since);

/* instances.c */

/* What the two timers call. */
void            netsnmp_mirror_expire_instances(void *follower);
void            netsnmp_mirror_bury_instances(void *follower);

void            netsnmp_mirror_instances_configure(netsnmp_mirror_directory *self);
/* NULL while the context is in doubt, and when out of memory. */
netsnmp_mirror_netns *netsnmp_mirror_instance_for(netsnmp_mirror_directory *self,
                                                  netsnmp_mirror_context *context);
/* Takes the context's instance, if it has one, and frees it once its jobs are done. */
void            netsnmp_mirror_instance_retire(netsnmp_mirror_directory *self,
                                               netsnmp_mirror_context *context);
/* A netsnmp_mirror_served's choose, where its netns is the directory's. */
int             netsnmp_mirror_choose_context(netsnmp_mirror_query *query, const netsnmp_pdu *pdu);

/* link_news.c.  Unless link traps are on and have a sink, these only open a socket. */

/* Whether the context's link traps are sent; with NULL, whether any context's may be. */
int             netsnmp_mirror_sends_traps(const netsnmp_mirror_directory *self,
                                           const netsnmp_mirror_context_name *name);
void            netsnmp_mirror_link_news_open(netsnmp_mirror_directory *self);
/* After each scan: loads the links of the contexts that are new. */
void            netsnmp_mirror_link_news_follow(netsnmp_mirror_directory *self);
/* A link has changed in the contexts with that number. */
void            netsnmp_mirror_link_news_for(netsnmp_mirror_directory *self,
                                             enum netsnmp_mirror_context_number kind,
                                             uint64_t number);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_DIRECTORY_H */
