#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include <errno.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "handler/front.h"
#include "mirror.h"
#include "settings.h"
#include "store/links.h"
#include "store/pump.h"
#include "timer.h"

#define MAX_REFRESHERS 32
#define REPAIR_DELAY NETSNMP_MIRROR_MS(500)
#define WORTH_TRIMMING 1000
#define COMPLAINT_WINDOW NETSNMP_MIRROR_MS(60 * 1000)
#define COMPLAINTS_IN_WINDOW 3

/* A program that starts modules by itself never sets the mirror up. */
static enum { NOT_SET_UP, UNDECIDED, ACTIVE, FALLEN_BACK } mode;
static char     reason[128] = "it has not been started";

static void     (*refreshers[MAX_REFRESHERS])(void);
static size_t   refresher_count;

void
netsnmp_mirror_trim(size_t records)
{
#ifdef __GLIBC__
    /* What was freed lies between live blocks, where free() leaves it. */
    if (records > WORTH_TRIMMING)
        malloc_trim(0);
#else
    (void) records;
#endif
}

void
netsnmp_mirror_complain(const char *what, const char *subject, int error)
{
    static uint64_t window_end;
    static unsigned made;
    uint64_t        now = netsnmp_mirror_now();

    if (now >= window_end) {
        window_end = now + COMPLAINT_WINDOW;
        made = 0;
    }
    if (made == COMPLAINTS_IN_WINDOW)
        return;
    made++;
    snmp_log(LOG_WARNING, "netlink mirror: %s %s: %s\n", what, subject,
             strerror(error));
}

static void
fall_back(const char *why, int error)
{
    mode = FALLEN_BACK;
    snprintf(reason, sizeof(reason), "%s%s%s", why, error ? ": " : "",
             error ? strerror(error) : "");
    netsnmp_mirror_log_fallback(reason);
}

/* Timers first run after the daemon has forked and dropped its privileges. */
static netsnmp_mirror_timer start_timer = { netsnmp_mirror_pump_start, 0, NULL };

static void
decide(void)
{
    int             rc;

    if (!netsnmp_mirror_config.enabled) {
        fall_back("netlinkMirror no", 0);
        return;
    }
    mode = ACTIVE;
    /* Under -I no module may have done this, and links go into its registry. */
    netsnmp_access_interface_init();
    rc = netsnmp_mirror_timers_open();
    if (rc == 0)
        rc = netsnmp_mirror_pump_open();
    if (rc < 0) {
        netsnmp_mirror_timers_close();
        fall_back("cannot use a netlink socket", -rc);
        return;
    }
    netsnmp_mirror_timer_set(&start_timer, 0);
}

const char     *
netsnmp_mirror_fallback_reason(void)
{
    if (mode == UNDECIDED &&
        netsnmp_ds_get_boolean(NETSNMP_DS_LIBRARY_ID,
                               NETSNMP_DS_LIB_HAVE_READ_PREMIB_CONFIG))
        decide();
    return mode == ACTIVE ? NULL : reason;
}

void
netsnmp_mirror_on_refresh(void (*refresh)(void))
{
    size_t          i;

    for (i = 0; i < refresher_count; i++)
        if (refreshers[i] == refresh)
            return;
    netsnmp_assert(refresher_count < MAX_REFRESHERS);
    if (refresher_count < MAX_REFRESHERS)
        refreshers[refresher_count++] = refresh;
}

static void
refresh_all(void)
{
    size_t          i;

    /* With no table to serve, as -I can have it, the mirror stays shut. */
    if (!netsnmp_mirror_serves_any() || !netsnmp_mirror_active())
        return;
    netsnmp_mirror_links_refresh();
    for (i = 0; i < refresher_count; i++)
        refreshers[i]();
    netsnmp_mirror_front_tables();
}

static netsnmp_mirror_timer repair = { refresh_all, 0, NULL };

int
netsnmp_mirror_short_of_memory(void)
{
    return repair.due != 0;
}

void
netsnmp_mirror_out_of_memory(void)
{
    if (!repair.due)
        netsnmp_mirror_complain("cannot update", "the tables", ENOMEM);
    netsnmp_mirror_timer_set(&repair, REPAIR_DELAY);
}

static int
config_read(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    refresh_all();
    return 0;
}

static int
shut_down(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    if (mode == ACTIVE) {
        netsnmp_mirror_pump_close();
        netsnmp_mirror_timers_close();
    }
    return 0;
}

void
netsnmp_mirror_setup(void)
{
    if (mode == NOT_SET_UP)
        mode = UNDECIDED;
    netsnmp_mirror_register_settings();
    netsnmp_mirror_links_setup();
    /* Last, since some of stock's tables register at this point. */
    netsnmp_register_callback(SNMP_CALLBACK_LIBRARY,
                              SNMP_CALLBACK_POST_READ_CONFIG, config_read, NULL,
                              NETSNMP_CALLBACK_LOWEST_PRIORITY);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_SHUTDOWN,
                           shut_down, NULL);
}
