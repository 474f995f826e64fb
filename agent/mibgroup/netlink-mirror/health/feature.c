#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/base/release.h"
#include "netlink-mirror/module.h"
#include "hooks.h"
#include "mib.h"

#define MINUTE NETSNMP_MIRROR_SECONDS(60)
#define PEAK_MINUTES 5

enum {
    COLUMN_MODE = 1,
    COLUMN_FALLBACK_REASON,
    COLUMN_LONGEST_STALL = 5,
    COLUMN_PARKED,
    COLUMN_TIMED_OUT,
    COLUMN_HUNG_MOUNTS,
    COLUMN_PATCH_SET = 11,
    COLUMN_WAITING,
    COLUMN_LONGEST_WAIT
};
enum { MODE_MIRROR = 1, MODE_LOADERS };

enum {
    COLUMN_STATE = 2,
    COLUMN_ROWS,
    COLUMN_EVENTS,
    COLUMN_OVERRUNS,
    COLUMN_RESYNCS,
    COLUMN_LAST_RESYNC,
    COLUMN_LAST_RESYNC_LENGTH,
    COLUMN_AUDITS,
    COLUMN_REPAIRS
};
enum { STATE_IN_SYNC = 1, STATE_RESYNCING, STATE_NOT_FOLLOWED };

/* The longest time of one minute.  A ring of them has this one and those before. */
typedef struct peak {
    uint64_t        minute, length;
} peak;

static peak     stalls[PEAK_MINUTES + 1];       /* turns of the main loop, and stays in its queue */
static peak     delays[PEAK_MINUTES + 1];       /* of requests, for whatever reason */

static void
note_peak(peak *ring, uint64_t now, uint64_t length)
{
    peak           *slot = &ring[now / MINUTE % (PEAK_MINUTES + 1)];

    if (slot->minute != now / MINUTE || slot->length < length)
        *slot = (peak) { now / MINUTE, length };
}

static void
note_wait(u_long ms, u_long queued_ms)
{
    uint64_t        now = netsnmp_mirror_now();

    note_peak(delays, now, NETSNMP_MIRROR_MS(ms));
    note_peak(stalls, now, NETSNMP_MIRROR_MS(queued_ms));
}

void
netsnmp_mirror_main_loop(int busy)
{
    static uint64_t busy_since;
    uint64_t        now = netsnmp_mirror_now();

    if (!busy && busy_since)
        note_peak(stalls, now, now - busy_since);
    busy_since = busy ? now : 0;
}

/* Or what is under way, if that is longer already. */
static int
get_peak(const peak *ring, uint64_t present_ms, netsnmp_variable_list *var)
{
    uint64_t        minute = netsnmp_mirror_now() / MINUTE, longest = present_ms;
    size_t          i;

    for (i = 0; i <= PEAK_MINUTES; i++)
        if (minute - ring[i].minute <= PEAK_MINUTES)
            longest = SNMP_MAX(longest, ring[i].length / NETSNMP_MIRROR_MS(1));
    return netsnmp_mirror_set_gauge(var, longest);
}

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    netsnmp_mirror_state state = { 0 };
    netsnmp_wait_statistics waits;
    const char     *reason;

    (void) query, (void) row;
    netsnmp_mirror_get_state(&state);
    netsnmp_get_wait_statistics(&waits);
    reason = state.fallback_reason;
    switch (column) {
    case COLUMN_MODE:
        return netsnmp_mirror_set_integer(var, reason ? MODE_LOADERS : MODE_MIRROR);
    case COLUMN_FALLBACK_REASON:
        return netsnmp_mirror_set_text(var, reason ? reason : "");
    case COLUMN_LONGEST_STALL:
        return get_peak(stalls, waits.longest_queued_ms, var);
    case COLUMN_LONGEST_WAIT:
        return get_peak(delays, waits.longest_ms, var);
    case COLUMN_WAITING:
        return netsnmp_mirror_set_gauge(var, waits.waiting);
    case COLUMN_PARKED:
        return netsnmp_mirror_set_counter(var, waits.waited);
    case COLUMN_HUNG_MOUNTS:
        return netsnmp_mirror_set_gauge(var, state.hung_mounts);
    case COLUMN_PATCH_SET:
        return netsnmp_mirror_set_text(var, NETSNMP_MIRROR_RELEASE);
    default:
        return netsnmp_mirror_set_counter(var, waits.timed_out);
    }
}

static const void *
seek_store(netsnmp_mirror_query *query, uint32_t *number)
{
    netsnmp_mirror_state state = { 0 };
    uint32_t        store;

    netsnmp_mirror_get_state(&state);
    for (store = *number ? *number - 1 : 0; store < NETSNMP_MIRROR_STORES; store++) {
        *number = store + 1;
        /* The later stores belong to features that are off by default. */
        if (store <= NETSNMP_MIRROR_NEIGHBOURS || state.stores[store].followed)
            return NETSNMP_MIRROR_KEEP_ROW(query, state.stores[store]);
    }
    return NULL;
}

static int
get_store_column(netsnmp_mirror_query *query, const void *row, oid column,
                 netsnmp_variable_list *var)
{
    const netsnmp_mirror_status *status = row;

    (void) query;
    switch (column) {
    case COLUMN_STATE:
        if (!status->followed)
            return netsnmp_mirror_set_integer(var, STATE_NOT_FOLLOWED);
        return netsnmp_mirror_set_integer(var, status->in_sync ?
                                          STATE_IN_SYNC : STATE_RESYNCING);
    case COLUMN_ROWS:
        return netsnmp_mirror_set_gauge(var, status->rows);
    case COLUMN_EVENTS:
        return netsnmp_mirror_set_counter(var, status->events);
    case COLUMN_OVERRUNS:
        return netsnmp_mirror_set_counter(var, status->overruns);
    case COLUMN_RESYNCS:
        return netsnmp_mirror_set_counter(var, status->resyncs);
    case COLUMN_LAST_RESYNC:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, status->last_resync);
    case COLUMN_LAST_RESYNC_LENGTH:
        return netsnmp_mirror_set_gauge(var, status->last_resync_ms);
    case COLUMN_AUDITS:
        return netsnmp_mirror_set_counter(var, status->audits);
    case COLUMN_REPAIRS:
        return netsnmp_mirror_set_counter(var, status->repairs);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

#define SCALAR(scalar_name, column) { \
    .name = (scalar_name), \
    NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID), \
    .columns = NETSNMP_MIRROR_COLUMN(column), \
    .seek = netsnmp_mirror_seek_scalar, \
    .get_column = get_scalar \
}

static const netsnmp_mirror_table tables[] = {
    SCALAR("nsMirrorMode", COLUMN_MODE),
    SCALAR("nsMirrorFallbackReason", COLUMN_FALLBACK_REASON),
    SCALAR("nsMirrorLongestStall", COLUMN_LONGEST_STALL),
    SCALAR("nsMirrorRequestsParked", COLUMN_PARKED),
    SCALAR("nsMirrorRequestsTimedOut", COLUMN_TIMED_OUT),
    SCALAR("nsMirrorHungMounts", COLUMN_HUNG_MOUNTS),
    SCALAR("nsMirrorPatchSet", COLUMN_PATCH_SET),
    SCALAR("nsMirrorRequestsWaiting", COLUMN_WAITING),
    SCALAR("nsMirrorLongestWait", COLUMN_LONGEST_WAIT),
    {
        .name = "nsMirrorStoreTable",
        NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_MIB_OID, 3, 1),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_STATE, COLUMN_REPAIRS),
        .seek_number = seek_store,
        .get_column = get_store_column
    }
};

/* Nothing here waits, and no reading of it starts an audit. */
static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    netsnmp_mirror_query query = { .netns = NULL };

    for (; request; request = request->next)
        if (!request->processed)
            netsnmp_mirror_answer(&query, handler->myvoid, reginfo, reqinfo, request);
    return SNMP_ERR_NOERROR;
}

static void
setup(void)
{
    size_t          i;

    netsnmp_observe_waits(note_wait);
    for (i = 0; i < sizeof(tables) / sizeof(tables[0]); i++)
        netsnmp_mirror_register(&tables[i], handle, NETSNMP_REMOVE_CONST(void *, &tables[i]));
}

const netsnmp_mirror_feature netsnmp_mirror_health_feature = {
    .name = "mirror_health",
    .setup = setup
};
