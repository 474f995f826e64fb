#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/agent_callbacks.h>
#include <net-snmp/data_access/interface.h>
#include <net-snmp/library/fd_event_manager.h>

#include <errno.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "agent_global_vars.h"

#include "index/if_rows.h"
#include "module.h"
#include "netns/sampler.h"
#include "stock/links.h"

#define MAX_TABLES 64
#define OLDEST_KERNEL_MAJOR 3
#define OLDEST_KERNEL_MINOR 10
/* Some 9 at rest and 20 more at most, beside those of stock. */
#define LEAST_DESCRIPTORS 48
#define LOAD_STEP NETSNMP_MIRROR_MS(50)

struct offer {
    netsnmp_mirror_served served;
    const netsnmp_mirror_offered *offered;
    netsnmp_handler_registration *registration;
};

static struct {
    /* A program that starts modules by itself never sets the mirror up. */
    enum { NOT_SET_UP, UNDECIDED, ACTIVE, FALLEN_BACK } mode;
    char            reason[128];

    netsnmp_mirror_loop loop;
    netsnmp_mirror_timer start_timer;
    int             is_configured;
    int             serving;    /* the main loop has begun */
    netsnmp_mirror_netns *netns;
    netsnmp_mirror_parking parking;
    netsnmp_mirror_front fronts[MAX_TABLES];
    size_t          front_count;
    struct offer    offers[MAX_TABLES];
    size_t          offer_count;
} mirror = { .reason = "it has not been started" };

/*
 * Starting
 */

static void
fall_back(const char *why, int error)
{
    mirror.mode = FALLEN_BACK;
    snprintf(mirror.reason, sizeof(mirror.reason), "%s%s%s", why, error ? ": " : "",
             error ? strerror(error) : "");
    netsnmp_mirror_log_fallback(mirror.reason);
}

/* NULL if there is none. */
static const char *
reason_not_to_start(void)
{
    struct utsname  system;
    struct rlimit   limit;
    char           *end;
    long            major;

    if (!netsnmp_mirror_config.enabled)
        return "netlinkMirror no";
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < LEAST_DESCRIPTORS)
        return "RLIMIT_NOFILE is below 48";
    if (uname(&system) != 0)
        return NULL;
    netsnmp_mirror_config.narrow_counters =
        !strstr(system.machine, "64") && strcmp(system.machine, "s390x") != 0;
    major = strtol(system.release, &end, 10);
    if (major < OLDEST_KERNEL_MAJOR ||
        (major == OLDEST_KERNEL_MAJOR && strtol(end + 1, NULL, 10) < OLDEST_KERNEL_MINOR))
        return "the kernel is older than Linux 3.10";
    return NULL;
}

/* Only at start-up, when nobody is served yet.  Returns 0 on failure. */
static int
load(unsigned stores)
{
    int             state;

    while ((state = netsnmp_mirror_need(mirror.netns, stores, 0)) == 0 && netsnmp_running)
        netsnmp_mirror_loop_run(&mirror.loop, netsnmp_mirror_now() + LOAD_STEP);
    return state > 0;
}

static void
run_loop(int fd, void *loop)
{
    (void) fd;
    netsnmp_mirror_loop_run(loop, 0);
}

int
netsnmp_mirror_attach_loop(netsnmp_mirror_loop *loop)
{
    return register_readfd(loop->fd, run_loop, loop) == FD_REGISTERED_OK ? 0 : -EMFILE;
}

/* The main loop first runs after the daemon has forked and dropped its privileges. */
static void
begin_serving(void *unused)
{
    (void) unused;
    mirror.serving = 1;
    netsnmp_mirror_workers_allow(mirror.loop.workers);
    netsnmp_mirror_pump_subscribe(mirror.netns);
    /* The coldStart trap has listed every address meanwhile. */
    netsnmp_mirror_discard(mirror.netns, netsnmp_mirror_count(&mirror.netns->addresses),
                           NULL, NULL);
    /* So that every link has a speed to fall back on while the kernel is busy. */
    if (netsnmp_mirror_interfaces_of(mirror.netns))
        netsnmp_mirror_sample_all(mirror.netns, &netsnmp_mirror_link_modes);
}

static int
open_instance(void)
{
    static const netsnmp_mirror_policy policy = {
        .name = "parked for tables",
        .longest = NETSNMP_MIRROR_LOAD_WAIT
    };
    const netsnmp_mirror_feature **feature;
    int             rc = netsnmp_mirror_loop_open(&mirror.loop);

    if (rc < 0)
        return rc;
    netsnmp_mirror_parking_open(&mirror.parking, &mirror.loop, &policy);
    mirror.netns = netsnmp_mirror_netns_new(&mirror.loop, &netsnmp_mirror_config);
    if (!mirror.netns || !netsnmp_mirror_follow(mirror.netns, &netsnmp_mirror_stock_names, NULL))
        return -ENOMEM;
    rc = netsnmp_mirror_pump_open(mirror.netns);
    for (feature = netsnmp_mirror_features; rc == 0 && *feature; feature++)
        if ((*feature)->open)
            rc = (*feature)->open(mirror.netns);
    if (rc == 0 && !load(NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS)))
        rc = netsnmp_running ? -mirror.netns->syncs[NETSNMP_MIRROR_LINKS].error : -EINTR;
    return rc == 0 ? netsnmp_mirror_attach_loop(&mirror.loop) : rc;
}

static void
decide(void)
{
    const char     *reason = reason_not_to_start();
    int             rc;

    if (reason) {
        fall_back(reason, 0);
        return;
    }
    mirror.mode = ACTIVE;
    netsnmp_mirror_use_stock_rules(&netsnmp_mirror_config);
    /* Under -I no module may have done this, and links go into its registry. */
    netsnmp_access_interface_init();
    rc = open_instance();
    if (rc < 0) {
        netsnmp_mirror_loop_close(&mirror.loop);
        netsnmp_mirror_netns_free(mirror.netns);
        mirror.netns = NULL;
        fall_back("cannot use a netlink socket", -rc);
    }
}

const char     *
netsnmp_mirror_fallback_reason(void)
{
    if (mirror.mode == UNDECIDED &&
        netsnmp_ds_get_boolean(NETSNMP_DS_LIBRARY_ID,
                               NETSNMP_DS_LIB_HAVE_READ_PREMIB_CONFIG))
        decide();
    return mirror.mode == ACTIVE ? NULL : mirror.reason;
}

netsnmp_mirror_netns *
netsnmp_mirror_instance(void)
{
    return mirror.netns;
}

void
netsnmp_mirror_get_state(netsnmp_mirror_state *state)
{
    int             store;

    state->fallback_reason = netsnmp_mirror_fallback_reason();
    for (store = 0; mirror.netns && store < NETSNMP_MIRROR_STORES; store++)
        netsnmp_mirror_get_status(mirror.netns, store, &state->stores[store]);
    NETSNMP_MIRROR_TELL_FEATURES(report, (state));
}

/*
 * Tables
 */

void
netsnmp_mirror_serve(const netsnmp_mirror_table *table,
                     const netsnmp_mirror_stock_module *module)
{
    netsnmp_mirror_front *front = mirror.fronts;

    while (front < mirror.fronts + mirror.front_count && front->served.table != table)
        front++;
    netsnmp_assert(front < mirror.fronts + MAX_TABLES);
    if (front == mirror.fronts + MAX_TABLES)
        return;
    mirror.front_count += !front->served.table;
    front->served.table = table;
    front->served.parking = &mirror.parking;
    front->module = module;
}

static void
add_offer(const netsnmp_mirror_offered *offered, const netsnmp_mirror_table *table)
{
    netsnmp_assert(mirror.offer_count < MAX_TABLES);
    if (mirror.offer_count < MAX_TABLES)
        mirror.offers[mirror.offer_count++] = (struct offer) {
            .served = { .table = table, .parking = &mirror.parking }, .offered = offered
        };
}

/* Stock's tables are found by name, so a new one upstream would bring back the slow code. */
static void
notice_renaming(const netsnmp_mirror_table *table)
{
    const netsnmp_subtree *stranger = netsnmp_mirror_stranger_in(table);

    if (stranger && netsnmp_mirror_active())
        snmp_log(LOG_WARNING, "netlink mirror: nothing is registered as %s, so %s answers "
                 "in the mirror's place\n", table->name, stranger->label_a);
}

static void
add_tables_of(const netsnmp_mirror_feature *feature, int is_start)
{
    const netsnmp_mirror_fronted *fronted;
    const netsnmp_mirror_offered *offered;
    const netsnmp_mirror_table *table;

    for (fronted = feature->fronted; fronted && fronted->table; fronted++)
        if (netsnmp_mirror_is_registered(fronted->table))
            netsnmp_mirror_serve(fronted->table, fronted->module);
        else if (is_start)
            notice_renaming(fronted->table);
    for (offered = feature->offered; is_start && offered && offered->table; offered++) {
        table = offered->table;
        do
            add_offer(offered, table++);
        while (offered->is_array && table->name);
    }
}

netsnmp_mirror_loop *
netsnmp_mirror_host_loop(void)
{
    return mirror.front_count && mirror.mode == ACTIVE ? &mirror.loop : NULL;
}

const netsnmp_mirror_served *
netsnmp_mirror_served_table(size_t n)
{
    if (n < mirror.front_count)
        return &mirror.fronts[n].served;
    return n - mirror.front_count < mirror.offer_count ?
        &mirror.offers[n - mirror.front_count].served : NULL;
}

static void
register_offers(void)
{
    struct offer   *offer;

    for (offer = mirror.offers; offer < mirror.offers + mirror.offer_count; offer++) {
        netsnmp_mirror_served *served = &offer->served;
        int             wanted =
            offer->offered->opted_in ? *offer->offered->opted_in : offer->offered->is_wanted();

        served->netns = mirror.netns;
        if (wanted && served->table->rows)
            netsnmp_mirror_follow(mirror.netns, served->table->rows, NULL);
        if (wanted && !offer->registration) {
            offer->registration =
                netsnmp_mirror_register(served->table, netsnmp_mirror_read, served);
        } else if (!wanted && offer->registration) {
            netsnmp_unregister_handler(offer->registration);
            offer->registration = NULL;
        }
    }
}

/* Returns the stores that the tables in use read. */
static unsigned
front_tables(void)
{
    netsnmp_mirror_front *front;
    unsigned        needs = 0;

    for (front = mirror.fronts; front < mirror.fronts + mirror.front_count; front++) {
        const netsnmp_mirror_table *table = front->served.table;
        void           *rows = NULL;
        int             rc;

        front->served.netns = mirror.netns;
        rc = netsnmp_mirror_front_table(front);
        if (rc == 0)
            continue;
        if (table->rows)
            rows = netsnmp_mirror_follow(mirror.netns, table->rows, NULL);
        if (rc < 0 || (table->rows && !rows))
            netsnmp_mirror_out_of_memory(mirror.netns);
        else if (front->module && front->module->start)
            front->module->start(mirror.netns, rows);
        needs |= table->needs;
    }
    register_offers();
    return needs;
}

static void
front_again(void *follower)
{
    (void) follower;
    front_tables();
}

/*
 * The agent's life
 */

static int
before_config(int major, int minor, void *server, void *client)
{
    size_t          i;

    (void) major, (void) minor, (void) server, (void) client;
    for (i = 0; i < mirror.front_count; i++)
        if (mirror.fronts[i].module && mirror.fronts[i].module->without_mirror &&
            !netsnmp_mirror_active())
            mirror.fronts[i].module->without_mirror();
    return 0;
}

static void
serve_tables(void)
{
    /* As a follower, so that it is tried again after a lack of memory. */
    static const netsnmp_mirror_follower_type fronts = {
        .size = sizeof(netsnmp_mirror_follower),
        .refresh = front_again
    };
    unsigned        at_start = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES);

    netsnmp_mirror_refresh(mirror.netns);
    netsnmp_mirror_follow(mirror.netns, &fronts, NULL);
    if (netsnmp_mirror_config.routes_always)
        at_start |= NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES);
    at_start &= front_tables();
    if (mirror.serving) {
        netsnmp_mirror_need(mirror.netns, at_start, 0);
    } else if (!mirror.start_timer.due) {
        load(at_start);
        mirror.start_timer = NETSNMP_MIRROR_TIMER(begin_serving, NULL);
        netsnmp_mirror_timer_set(&mirror.loop, &mirror.start_timer, 0);
    }
}

static int
after_config(int major, int minor, void *server, void *client)
{
    const netsnmp_mirror_feature **feature;
    int             is_start = !mirror.is_configured;
    size_t          i;

    (void) major, (void) minor, (void) server, (void) client;
    mirror.is_configured = 1;
    NETSNMP_MIRROR_TELL_FEATURES(configure, (is_start));
    for (i = 0; is_start && i < mirror.front_count; i++)
        notice_renaming(mirror.fronts[i].served.table);
    for (feature = netsnmp_mirror_features; *feature; feature++)
        add_tables_of(*feature, is_start);
    /* With no table to serve, as -I can have it, the mirror stays shut. */
    if (mirror.front_count && netsnmp_mirror_active())
        serve_tables();
    NETSNMP_MIRROR_TELL_FEATURES(serve, (is_start));
    return 0;
}

/* SIGHUP frees registrations that parked requests point to. */
static int
before_reconfiguration(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (mirror.mode == ACTIVE)
        netsnmp_mirror_parking_clear(&mirror.parking);
    NETSNMP_MIRROR_TELL_FEATURES(before_reload, ());
    return 0;
}

/* The stores stay: stock's modules have yet to shut down, and the process to end. */
static int
shut_down(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (mirror.mode == ACTIVE)
        netsnmp_mirror_parking_clear(&mirror.parking);
    NETSNMP_MIRROR_TELL_FEATURES(stop, ());
    if (mirror.mode == ACTIVE) {
        netsnmp_mirror_subscription_stop(mirror.netns->subscription);
        unregister_readfd(mirror.loop.fd);
        netsnmp_mirror_loop_close(&mirror.loop);
    }
    return 0;
}

void
netsnmp_mirror_setup(void)
{
    if (mirror.mode != NOT_SET_UP)
        return;
    mirror.mode = UNDECIDED;
    netsnmp_mirror_register_directives();
    netsnmp_mirror_setup_features();
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_PRE_READ_CONFIG,
                           before_config, NULL);
    /* Last, since some of stock's tables register at this point. */
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_POST_READ_CONFIG,
                              after_config, NULL, NETSNMP_CALLBACK_LOWEST_PRIORITY);
    netsnmp_register_callback(SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_PRE_UPDATE_CONFIG,
                              before_reconfiguration, NULL,
                              NETSNMP_CALLBACK_HIGHEST_PRIORITY);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_SHUTDOWN, shut_down, NULL);
}
