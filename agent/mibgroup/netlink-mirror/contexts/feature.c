/* The entry point of contexts: their directives, and their part in the agent's life. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/agent_callbacks.h>
#include <net-snmp/library/fd_event_manager.h>

#include <errno.h>
#include <sys/socket.h>

#include "context_hooks.h"
#include "snmpd.h"

#include "extension.h"
#include "netlink-mirror/module.h"
#include "supervisor.h"
#include "netlink-mirror/stock/words.h"

#define DEFAULT_ROW_LIMIT 100000
#define MAX_ROW_LIMIT 100000000
/* The kernel doubles it: a request for each of 5,000 contexts, from most network cards. */
#define REQUEST_ROOM (8 * 1024 * 1024)
#define SCAN_STEP NETSNMP_MIRROR_MS(50)

static const netsnmp_mirror_policy policy = {
    .name = "parked for contexts",
    .longest = NETSNMP_MIRROR_SHARED_WAIT
};

static struct {
    netsnmp_mirror_context_options options;     /* as read */
    netsnmp_mirror_sinks sinks;
    int             were_closed, were_unheard;  /* as the log last said */

    netsnmp_mirror_context_extension *extensions;
    netsnmp_mirror_opener_rights rights;
    netsnmp_mirror_loop loop;
    netsnmp_mirror_timer start_timer;
    netsnmp_mirror_parking parking;
    netsnmp_mirror_trees trees; /* its directory is NULL until it has started */
} contexts = { .options = { .row_limit = DEFAULT_ROW_LIMIT } };

void
netsnmp_mirror_extend_contexts(netsnmp_mirror_context_extension *extension)
{
    extension->next = contexts.extensions;
    contexts.extensions = extension;
}

int
netsnmp_mirror_wants_namespaces(void)
{
    return contexts.options.named;
}

/*
 * Directives
 */

static void
parse_namespaces(const char *token, char *line)
{
    char            word[32];
    int             held;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    held = !strcasecmp(word, "all");
    if (!held && strcasecmp(word, "named") != 0 && netsnmp_mirror_boolean_of(word) != 0) {
        netsnmp_config_error("%s takes no, named or all, not \"%s\"", token, line);
        return;
    }
    contexts.options.held = held;
    contexts.options.named = netsnmp_mirror_boolean_of(word) != 0;
}

static void
parse_sink(const char *token, char *line)
{
    netsnmp_mirror_sinks_parse(&contexts.sinks, token, line);
}

static void
parse_rows(const char *token, char *line)
{
    char            word[32];

    netsnmp_mirror_only_word(line, word, sizeof(word));
    if (netsnmp_mirror_count_in(word, MAX_ROW_LIMIT))
        contexts.options.row_limit = netsnmp_mirror_count_in(word, MAX_ROW_LIMIT);
    else
        netsnmp_config_error("%s takes a number from 1 to %d, not \"%s\"", token, MAX_ROW_LIMIT,
                             line);
}

/*
 * Starting
 */

static void
settle_rights(void)
{
    const netsnmp_mirror_context_extension *extension;

    contexts.rights.held = contexts.options.held;
    contexts.rights.gives_nsids = contexts.sinks.by_context != NULL;
    netsnmp_mirror_settle_user(&contexts.rights);
    for (extension = contexts.extensions; extension; extension = extension->next)
        if (extension->claim)
            extension->claim(&contexts.rights);
}

static void
allow_workers(void *workers)
{
    netsnmp_mirror_workers_allow(workers);
}

/* Returns an errno value on failure. */
static int
start(int with_opener)
{
    netsnmp_mirror_opener *opener = NULL;
    int             rc = netsnmp_mirror_loop_open(&contexts.loop);
    netsnmp_mirror_netns *home = rc < 0 ? NULL :
        netsnmp_mirror_netns_new(&contexts.loop, &netsnmp_mirror_config);
    netsnmp_mirror_directory *directory =
        home ? netsnmp_mirror_follow(home, &netsnmp_mirror_directory_type, NULL) : NULL;

    if (directory)
        rc = netsnmp_mirror_attach_loop(&contexts.loop);
    if (directory && rc == 0 && with_opener) {
        settle_rights();
        opener = netsnmp_mirror_start_opener(home, &contexts.rights);
        rc = opener ? 0 : -errno;
    }
    if (directory && rc == 0 &&
        netsnmp_mirror_directory_start(directory, netsnmp_mirror_instance(), opener,
                                       &contexts.sinks) == 0) {
        netsnmp_mirror_workers_share(contexts.loop.workers);
        netsnmp_mirror_parking_open(&contexts.parking, &contexts.loop, &policy);
        netsnmp_mirror_veth_reader_open(&directory->veths, opener,
                                        contexts.rights.held ? NETSNMP_MIRROR_WITH_HELD : 0);
        contexts.trees.directory = directory;
        contexts.trees.parking = &contexts.parking;
        contexts.start_timer = NETSNMP_MIRROR_TIMER(allow_workers, contexts.loop.workers);
        return 0;
    }
    unregister_readfd(contexts.loop.fd);
    netsnmp_mirror_loop_close(&contexts.loop);
    netsnmp_mirror_netns_free(home);
    return rc < 0 ? -rc : ENOMEM;
}

static const char *
stand_in(const char *name)
{
    const netsnmp_mirror_context *context =
        netsnmp_mirror_context_named(contexts.trees.directory, name);

    /* If it is new, the manager's next try finds it. */
    if (!context)
        netsnmp_mirror_directory_rescan(contexts.trees.directory, 1);
    return context ? netsnmp_mirror_tree_of(context) : NULL;
}

/* A poller may ask all contexts at once, and the usual buffer holds 200 requests. */
static void
make_room(const netsnmp_transport *transport)
{
    int             room = REQUEST_ROOM;

    if (!(transport->flags & NETSNMP_TRANSPORT_FLAG_STREAM) &&
        !netsnmp_ds_get_int(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_SERVERRECVBUF) &&
        setsockopt(transport->sock, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) < 0)
        setsockopt(transport->sock, SOL_SOCKET, SO_RCVBUF, &room, sizeof(room));
}

/* Why there can be no contexts, or NULL. */
static const char *
obstacle(void)
{
    if (netsnmp_ds_get_boolean(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_ROLE) != MASTER_AGENT)
        return "this is a subagent";
    return netsnmp_mirror_fallback_reason();
}

/* The opener has what was asked of it at the start; SIGHUP can only do with less. */
static netsnmp_mirror_context_options
options_in_force(void)
{
    netsnmp_mirror_context_options options = contexts.options;

    options.named &= contexts.trees.directory && contexts.trees.directory->opener;
    options.held &= contexts.rights.held;
    if (options.named != contexts.options.named || options.held != contexts.options.held)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkNamespaces %s takes effect at the next "
                 "restart\n", contexts.options.held ? "all" : "named");
    if (options.named && contexts.sinks.by_context && !contexts.rights.gives_nsids)
        snmp_log(LOG_WARNING, "netlink mirror: the first netlinkContextSink takes effect for "
                 "namespaces at the next restart\n");
    return options;
}

/* Once, and not again at each reload. */
static void
log_what_reaches_nobody(void)
{
    int             are_closed = !netsnmp_mirror_any_context_is_open();
    int             are_unheard = netsnmp_mirror_config.queue_link_trap && !contexts.sinks.by_context;

    if (are_closed && !contexts.were_closed)
        snmp_log(LOG_WARNING, "netlink mirror: no line opens a namespace or VRF; end an rouser or "
                 "rocommunity line with a context's name, a prefix or *\n");
    if (are_unheard && !contexts.were_unheard)
        snmp_log(LOG_NOTICE, "netlink mirror: no netlinkContextSink asks for the link traps of a "
                 "namespace or VRF\n");
    if (contexts.sinks.by_context && !netsnmp_mirror_config.queue_link_trap)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkContextSink has no effect without "
                 "netlinkLinkTraps\n");
    contexts.were_closed = are_closed;
    contexts.were_unheard = are_unheard;
}

static void
serve(void)
{
    const netsnmp_mirror_context_extension *extension;
    const netsnmp_mirror_served *original;
    size_t          i;

    netsnmp_mirror_trees_plant(&contexts.trees);
    for (i = 0; (original = netsnmp_mirror_served_table(i)) != NULL; i++)
        if (netsnmp_mirror_is_registered(original->table))
            netsnmp_mirror_trees_share(&contexts.trees, original);
    for (extension = contexts.extensions; extension; extension = extension->next)
        extension->plant(&contexts.trees);
    netsnmp_context_hooks.stand_in = stand_in;
    netsnmp_context_hooks.listens = make_room;
    netsnmp_context_hooks.access = netsnmp_mirror_access_row;
    log_what_reaches_nobody();
}

static void
after_config(int is_start)
{
    int             error = 0;
    int             is_wanted = contexts.options.named || contexts.options.vrfs;
    netsnmp_mirror_context_options options;

    if (!is_wanted)
        netsnmp_mirror_drop_star_rows();
    if (!is_wanted && contexts.sinks.by_context)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkContextSink has no effect without "
                 "netlinkNamespaces or netlinkVrfs\n");
    if (is_wanted && !contexts.trees.directory &&
        (obstacle() || (error = start(is_start && contexts.options.named)) != 0)) {
        snmp_log(LOG_ERR, "netlink mirror: no contexts are served: %s\n",
                 error ? strerror(error) : obstacle());
        return;
    }
    options = options_in_force();
    if (!contexts.trees.directory)
        return;
    netsnmp_mirror_directory_configure(contexts.trees.directory, &options);
    if (options.named || options.vrfs)
        serve();
    while (is_start && !contexts.trees.directory->scan_ended)
        netsnmp_mirror_loop_run(&contexts.loop, netsnmp_mirror_now() + SCAN_STEP);
    /* It runs once the daemon has forked. */
    if (is_start)
        netsnmp_mirror_timer_set(&contexts.loop, &contexts.start_timer, 0);
    else
        allow_workers(contexts.loop.workers);
}

static void
stop_serving(void)
{
    if (!contexts.trees.directory)
        return;
    netsnmp_mirror_parking_clear(&contexts.parking);
    netsnmp_context_hooks.stand_in = NULL;
}

/* By now the agent has ended every delegated request. */
static void
before_config(void)
{
    netsnmp_mirror_trees_clear(&contexts.trees);
    contexts.options = (netsnmp_mirror_context_options) { .row_limit = DEFAULT_ROW_LIMIT };
    netsnmp_mirror_sinks_clear(&contexts.sinks);
}

static void
stop(void)
{
    stop_serving();
    if (contexts.trees.directory) {
        unregister_readfd(contexts.loop.fd);
        netsnmp_mirror_loop_close(&contexts.loop);
    }
}

static void
setup(void)
{
    netsnmp_context_hooks.star_has_row = 1;
}

const netsnmp_mirror_feature netsnmp_mirror_contexts_feature = {
    .name = "mirror_contexts",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkNamespaces", .usage = "no|named|all", .parse = parse_namespaces },
        { .token = "netlinkVrfs", .opted_in = &contexts.options.vrfs },
        { .token = "netlinkContextRows", .usage = "ROWS", .parse = parse_rows },
        { .token = "netlinkContextProcesses", .opted_in = &contexts.options.shows_processes },
        { .token = "netlinkContextSink", .usage = NETSNMP_MIRROR_SINK_USAGE, .parse = parse_sink },
        { 0 }
    },
    .setup = setup,
    .before_config = before_config,
    .serve = after_config,
    .before_reload = stop_serving,
    .stop = stop
};
