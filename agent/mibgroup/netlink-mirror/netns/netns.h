/*
 * An instance: all that the mirror knows of one network namespace.  It belongs
 * to the main thread.
 *
 *   netns.c   its stores, and the followers that derive things from them
 *   pump.c    from the kernel's events to the stores
 *   sync.c    first loads, resyncs and audits
 */
#ifndef NETSNMP_MIRROR_NETNS_H
#define NETSNMP_MIRROR_NETNS_H

#include "../base/array.h"
#include "../base/limiter.h"
#include "../base/loop.h"
#include "../kernel/dump.h"
#include "../kernel/subscription.h"
#include "../model/objects.h"
#include "../model/route_audit.h"
#include "settings.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_netns netsnmp_mirror_netns;

/*
 * An index, a sampler or anything else that an instance keeps beside its stores.
 * Each function gets the follower, and may be NULL.
 */
typedef struct netsnmp_mirror_follower_type {
    size_t          size;       /* of a structure that begins with the follower */
    /* Members of that.  The instance makes them before open, and ends them after close. */
    struct {
        size_t          offset, record_size, key_size;
    } trees[6];
    struct {
        size_t          offset;
        void            (*expired)(void *follower);
    } timers[2];
    /* Returns -1 when out of memory; close is called all the same. */
    int             (*open)(void *follower);
    void            (*close)(void *follower);
    /*
     * Brings it up to date from any state: once it is open, when the
     * configuration has been read, and after a lack of memory.
     */
    void            (*refresh)(void *follower);
    netsnmp_mirror_watcher *link_changed, *address_changed, *fdb_changed;
    netsnmp_mirror_route_observer *routes_changing;
} netsnmp_mirror_follower_type;

typedef struct netsnmp_mirror_follower {
    const netsnmp_mirror_follower_type *type;
    const void     *subject;    /* tells followers of one type apart */
    netsnmp_mirror_netns *netns;
    struct netsnmp_mirror_follower *next;
} netsnmp_mirror_follower;

/*
 * A storm on one channel must not cost the others their events.  Links and
 * addresses share one, to arrive in order.
 */
enum {
    NETSNMP_MIRROR_LINK_CHANNEL,
    NETSNMP_MIRROR_ROUTE_CHANNEL,
    NETSNMP_MIRROR_NEIGHBOUR_CHANNEL,
    NETSNMP_MIRROR_CHANNELS
};

typedef struct netsnmp_mirror_channel {
    netsnmp_mirror_netns *netns;
    netsnmp_mirror_socket *sock;
    netsnmp_mirror_watch watch;
    netsnmp_mirror_timer timer;
    uint64_t        last_event;
} netsnmp_mirror_channel;

/* Why a store is dumped; a later reason overrides an earlier one. */
enum netsnmp_mirror_reason {
    NETSNMP_MIRROR_NO_REASON,
    NETSNMP_MIRROR_AUDIT,
    NETSNMP_MIRROR_SECOND_AUDIT,        /* the first could not prove a removal */
    NETSNMP_MIRROR_DISTURBED,
    NETSNMP_MIRROR_UNANNOUNCED,
    NETSNMP_MIRROR_EVENTS_LOST,
    NETSNMP_MIRROR_RETRY,
    NETSNMP_MIRROR_FIRST_LOAD
};

/* As the health MIB shows it. */
typedef struct netsnmp_mirror_status {
    int             followed, in_sync;
    size_t          rows;
    uint32_t        events, overruns, resyncs, audits, repairs;
    uint32_t        last_resync;        /* sysUpTime at its end */
    uint32_t        last_resync_ms;
} netsnmp_mirror_status;

/* The same for the whole mirror. */
typedef struct netsnmp_mirror_state {
    const char     *fallback_reason;    /* NULL while it is in use */
    uint32_t        hung_mounts;
    netsnmp_mirror_status stores[NETSNMP_MIRROR_STORES];
} netsnmp_mirror_state;

/* How one store is kept equal to the kernel. */
typedef struct netsnmp_mirror_sync {
    netsnmp_mirror_netns *netns;
    int             store;
    int             loaded;
    int             all_tables; /* netlinkDetail allTables, as of the last dump */
    int             error;      /* of the last dump: an errno value, or 0 */
    netsnmp_mirror_status status;
    netsnmp_mirror_limiter limiter;

    /* The next dump. */
    enum netsnmp_mirror_reason wanted;
    uint64_t        not_before;
    uint64_t        audit_due;  /* a read after this time asks for a dump... */
    enum netsnmp_mirror_reason audit_reason;    /* ...for this reason */
    netsnmp_mirror_timer timer;

    /* What decides whether a poll waits for an audit, and until when it does. */
    uint64_t        last_poll, last_dump_end, last_dump_cpu, awaited_until;

    /* The dump under way. */
    netsnmp_mirror_dump *dump;
    enum netsnmp_mirror_reason reason;
    uint64_t        began;
    netsnmp_mirror_job job;
    netsnmp_mirror_array meanwhile;     /* the bytes of the events to replay on it */
    size_t          replayed;
    int             disturbed, incomplete;
    int             abandoned;  /* the store is no longer followed */
    int             merging;    /* its channel waits meanwhile */
    int             renumbering;        /* a merge of the links has that to do first */
    int             repairing;  /* what changes now, the events had missed */
    netsnmp_btree  *touched;
    netsnmp_mirror_merge merge;
    netsnmp_mirror_route_audit audit;
} netsnmp_mirror_sync;

struct netsnmp_mirror_netns {
    netsnmp_mirror_loop *loop;
    const netsnmp_mirror_settings *settings;
    /*
     * NULL for the agent's own namespace.  An instance with a place hears no events,
     * since a socket would keep a deleted namespace alive: it dumps when it is read.
     */
    const netsnmp_mirror_place *place;
    int             place_has_gone;
    /*
     * NULL, or the instance that keeps what is the same in every place.  It may be this one.
     * All that have it share a loop and its workers.
     */
    netsnmp_mirror_netns *commons;
    unsigned        pending_jobs;
    netsnmp_mirror_waiters waiters;     /* parked requests */
    /* NULL where an ifIndex is the kernel's index.  A part of a namespace has that of the whole. */
    netsnmp_mirror_stable *stable;

    netsnmp_mirror_objects links, addresses, neighbours, fdb;
    netsnmp_mirror_routes *routes;
    netsnmp_mirror_follower *followers; /* in the order in which they came */
    /* For followers of links: the counters in the event at hand, or NULL. */
    const netsnmp_mirror_counters *announced_counters;

    netsnmp_mirror_channel channels[NETSNMP_MIRROR_CHANNELS];
    netsnmp_mirror_subscription *subscription;
    netsnmp_mirror_watch arrivals;
    netsnmp_mirror_timer subscribe_timer;
    netsnmp_mirror_sync syncs[NETSNMP_MIRROR_STORES];
    netsnmp_mirror_timer settle_timer, purge_timer, refresh_timer;
    netsnmp_mirror_limiter thread_limiter, memory_limiter, places_limiter;
    unsigned        limits_logged;
};

/* netns.c */

/* Empty, and not yet connected to a kernel.  NULL when out of memory. */
netsnmp_mirror_netns *netsnmp_mirror_netns_new(netsnmp_mirror_loop *loop,
                                               const netsnmp_mirror_settings *settings);
/* No job of its own may be pending, unless the loop has been closed. */
void            netsnmp_mirror_netns_free(netsnmp_mirror_netns *netns);

/* NULL if there is none. */
void           *netsnmp_mirror_follower_of(const netsnmp_mirror_netns *netns,
                                           const netsnmp_mirror_follower_type *type,
                                           const void *subject);
/* The follower, which is made if need be; NULL when out of memory. */
void           *netsnmp_mirror_follow(netsnmp_mirror_netns *netns,
                                      const netsnmp_mirror_follower_type *type,
                                      const void *subject);
/* Each can be a refresh: shows the follower all of a store as if it were new. */
void            netsnmp_mirror_replay_links(void *follower);
void            netsnmp_mirror_replay_addresses(void *follower);
/* Adds a key to a follower's tree, or removes it.  Returns 1 if that changed the tree. */
int             netsnmp_mirror_include(void *follower, netsnmp_btree *set, const void *key,
                                       int is_member);
/* Applies the settings anew, and refreshes every follower. */
void            netsnmp_mirror_refresh(netsnmp_mirror_netns *netns);

/* Applies an event to its store.  Returns -1 when out of memory. */
int             netsnmp_mirror_apply(netsnmp_mirror_netns *netns,
                                     const netsnmp_mirror_event *event);
/* Puts other routes in the place of those held, which it returns. */
netsnmp_mirror_routes *netsnmp_mirror_swap_routes(netsnmp_mirror_netns *netns,
                                                  netsnmp_mirror_routes *routes);

netsnmp_mirror_objects *netsnmp_mirror_objects_of(netsnmp_mirror_netns *netns,
                                                  int store);
/* NULL if there is no such link. */
const netsnmp_mirror_link *netsnmp_mirror_link_at(const netsnmp_mirror_netns *netns,
                                                  uint32_t if_index);
/* For an ifIndex that no link has now, one that the kernel is sure to refuse. */
uint32_t        netsnmp_mirror_kernel_index(const netsnmp_mirror_netns *netns, uint32_t if_index);
/* sysUpTime, or 0 until the store has loaded. */
uint32_t        netsnmp_mirror_stamp(const netsnmp_mirror_netns *netns, int store);

/* Something has arrived that a request may be waiting for. */
#define netsnmp_mirror_progress(netns) netsnmp_mirror_wake(&(netns)->waiters)

/* Hands a job to the workers. */
void            netsnmp_mirror_submit(netsnmp_mirror_netns *netns,
                                      netsnmp_mirror_job *job);
/* Gives memory back to the system, if enough records were freed to matter. */
void            netsnmp_mirror_discard(netsnmp_mirror_netns *netns, size_t records,
                                       void (*release)(void *), void *garbage);
/* A follower could not be updated: logs it and plans a refresh. */
void            netsnmp_mirror_out_of_memory(netsnmp_mirror_netns *netns);

/* pump.c */

/*
 * Opens the sockets, which only root can make large, but follows nothing yet.
 * These two return a negative errno value on failure.
 */
int             netsnmp_mirror_pump_open(netsnmp_mirror_netns *netns);
int             netsnmp_mirror_pump_join(netsnmp_mirror_netns *netns, int store);
void            netsnmp_mirror_pump_close(netsnmp_mirror_netns *netns);
/* Starts the subscription thread, once the daemon has forked.  A failure is tried again. */
void            netsnmp_mirror_pump_subscribe(netsnmp_mirror_netns *netns);
/* Has the store's channel read soon, whether or not it has events. */
void            netsnmp_mirror_pump_soon(netsnmp_mirror_netns *netns, int store);
/* Applies what the kernel has announced so far, such as the result of a SET. */
void            netsnmp_mirror_catch_up(netsnmp_mirror_netns *netns);
/* The same for one store's channel, for a slice of time.  Returns 0 if events may be left. */
int             netsnmp_mirror_catch_up_on(netsnmp_mirror_netns *netns, int store);

/* sync.c */

/* Whether a dump is under way that is expected to differ from the store. */
int             netsnmp_mirror_sync_is_reloading(const netsnmp_mirror_sync *sync);
void            netsnmp_mirror_sync_open(netsnmp_mirror_netns *netns, int store);
void            netsnmp_mirror_sync_close(netsnmp_mirror_sync *sync);
void            netsnmp_mirror_sync_want(netsnmp_mirror_sync *sync,
                                         enum netsnmp_mirror_reason reason);
/* Takes each event of the store, and hears when its channel has run empty. */
void            netsnmp_mirror_sync_event(netsnmp_mirror_sync *sync,
                                          const netsnmp_mirror_event *event);
void            netsnmp_mirror_sync_drained(netsnmp_mirror_sync *sync);

/*
 * These stores (a set of NETSNMP_MIRROR_BIT()) are being read: follows them from
 * now on, and starts the audits that are due.  Returns 1 if they have loaded, 0
 * while one is loading, and -1 while one cannot be loaded.  With a place, a store
 * counts as loaded only if its last dump was fresh at that time.
 */
int             netsnmp_mirror_need(netsnmp_mirror_netns *netns, unsigned stores,
                                    uint64_t now);

/*
 * A manager reads these loaded stores.  After a pause, that starts the audits that are
 * quick enough to wait for.  Returns until when to wait for them, or 0.
 */
uint64_t        netsnmp_mirror_await_audits(netsnmp_mirror_netns *netns, unsigned stores,
                                            uint64_t now);

/* Stops following the forwarding entries and frees them.  Refresh the followers next. */
void            netsnmp_mirror_forget_fdb(netsnmp_mirror_netns *netns);

void            netsnmp_mirror_get_status(netsnmp_mirror_netns *netns, int store,
                                          netsnmp_mirror_status *status);

/* log.c */

const char     *netsnmp_mirror_store_name(int store);
/* Logs a warning, but no more than a few a minute for one limiter. */
void            netsnmp_mirror_complain(netsnmp_mirror_netns *netns,
                                        netsnmp_mirror_limiter *limiter, const char *what,
                                        const char *subject, int error);

enum netsnmp_mirror_limit {
    NETSNMP_MIRROR_TOO_MANY_HOPS,
    NETSNMP_MIRROR_ROUTE_TOO_LARGE
};
/* Logs each once. */
void            netsnmp_mirror_limit_reached(netsnmp_mirror_netns *netns,
                                             enum netsnmp_mirror_limit limit);

/* Logs a finished dump, under the debug token netlinkMirror. */
void            netsnmp_mirror_trace_dump(const netsnmp_mirror_sync *sync, const char *what,
                                          const char *why, size_t rows, uint32_t ms);
/* These count a repair and name it under that token; context is the sync. */
netsnmp_mirror_watcher netsnmp_mirror_object_repaired;
netsnmp_mirror_route_difference netsnmp_mirror_route_repaired;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_NETNS_H */
