#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <sys/eventfd.h>

#include "netlink-mirror/netns/fetch.h"
#include "netlink-mirror/netns/helper.h"
#include "opener/server.h"
#include "supervisor.h"

#define RESTARTS_LOGGED 10
#define LOG_PERIOD NETSNMP_MIRROR_SECONDS(60)

enum { COLUMN_STATE = 8, COLUMN_RESTARTS };
enum { STATE_RUNNING = 1, STATE_FAILING, STATE_GONE };

typedef struct supervisor {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_opener opener;
    netsnmp_mirror_fetch check;
    int             error, is_gone;     /* as the last check found */
    uint32_t        deaths, hangs;
    netsnmp_mirror_limiter limiter;
} supervisor;

static int
ping(void *follower)
{
    return netsnmp_mirror_opener_ping(&((supervisor *) follower)->opener);
}

static void
log_restarts(supervisor *self, uint32_t *logged, const uint32_t *count, const char *fate)
{
    uint32_t        now = __atomic_load_n(count, __ATOMIC_RELAXED);

    if (now != *logged && netsnmp_mirror_may_log(&self->limiter, RESTARTS_LOGGED, LOG_PERIOD))
        snmp_log(LOG_WARNING, "netlink mirror: the opener %s, and has been restarted\n", fate);
    *logged = now;
}

static int
take_outcome(void *follower, int rc)
{
    supervisor     *self = follower;

    /* One that keeps dying is restarted at this pace. */
    self->check.not_before = netsnmp_mirror_now() + self->check.retry_pause;
    self->is_gone = rc < 0 && poll(&(struct pollfd) { self->opener.helper, 0, 0 }, 1, 0) > 0;
    if (rc == 0) {
        log_restarts(self, &self->deaths, &self->opener.deaths, "has died");
        log_restarts(self, &self->hangs, &self->opener.hangs, "has hung");
    } else if (self->is_gone || self->error != -rc) {
        snmp_log(LOG_ERR, "netlink mirror: no namespace can be entered: %s\n",
                 self->is_gone ? "the opener and its keepers have ended; restart snmpd" :
                 rc == -EPERM ? "snmpd was started without CAP_SYS_ADMIN" :
                 rc == -NETSNMP_MIRROR_LINE_SILENT ? "the opener's keepers do not answer" :
                 rc == -NETSNMP_MIRROR_LINE_DEAD ? "the opener does not start" : strerror(-rc));
    }
    self->error = -rc;
    return self->is_gone ? 0 : rc;
}

static void
line_lost(void *follower)
{
    supervisor     *self = follower;
    eventfd_t       count;

    eventfd_read(self->opener.alarm.fd, &count);
    if (!self->is_gone)
        netsnmp_mirror_fetch_plan(&self->check, 0);
}

void
netsnmp_mirror_settle_user(netsnmp_mirror_opener_rights *rights)
{
    int             user = netsnmp_ds_get_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_USERID);
    int             group = netsnmp_ds_get_int(NETSNMP_DS_APPLICATION_ID, NETSNMP_DS_AGENT_GROUPID);
    const struct passwd *account = user > 0 && group <= 0 ? getpwuid((uid_t) user) : NULL;

    rights->user = user > 0 ? (uid_t) user : 0;
    rights->group = group > 0 ? (gid_t) group : account ? account->pw_gid : (gid_t) user;
}

/* It lasts as long as the process. */
static const netsnmp_mirror_follower_type supervisor_type = { .size = sizeof(supervisor) };

netsnmp_mirror_opener *
netsnmp_mirror_start_opener(netsnmp_mirror_netns *home, const netsnmp_mirror_opener_rights *rights)
{
    static const netsnmp_mirror_fetch_type check = { ping, take_outcome, NULL };
    static const netsnmp_mirror_helper_type helper = {
        "snmpd-keeper", "snmpd-spare", "snmpd-opener",
        netsnmp_mirror_opener_prepare, netsnmp_mirror_opener_serve
    };
    supervisor     *self = netsnmp_mirror_follow(home, &supervisor_type, NULL);
    netsnmp_mirror_opener_server server = { .rights = *rights };
    int             line;

    if (!self)
        return NULL;
    netsnmp_mirror_fetch_open(&self->check, &check, &self->follower, NULL);
    for (line = 0; line < NETSNMP_MIRROR_OPENER_LINES; line++)
        self->opener.lines[line] =
            (netsnmp_mirror_opener_line) { .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1 };
    self->opener.epoll = home->loop->fd;
    self->opener.alarm = (netsnmp_mirror_watch) {
        .readable = line_lost, .context = self, .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)
    };
    if (self->opener.alarm.fd < 0 ||
        netsnmp_mirror_loop_watch(home->loop, &self->opener.alarm, 1) < 0 ||
        (self->opener.helper = netsnmp_mirror_helper_start(&helper, &server)) < 0)
        return NULL;
    netsnmp_mirror_fetch_plan(&self->check, 0);
    return &self->opener;
}

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const supervisor *self = netsnmp_mirror_follower_of(query->netns, &supervisor_type, NULL);

    (void) row;
    if (!self)
        return SNMP_NOSUCHINSTANCE;
    if (column == COLUMN_RESTARTS)
        return netsnmp_mirror_set_counter(var, self->deaths + self->hangs);
    return netsnmp_mirror_set_integer(var, self->is_gone ? STATE_GONE :
                                      self->error ? STATE_FAILING : STATE_RUNNING);
}

const netsnmp_mirror_table netsnmp_mirror_opener_scalars = {
    .name = "nsContextOpener",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_STATE, COLUMN_RESTARTS),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_scalar
};
