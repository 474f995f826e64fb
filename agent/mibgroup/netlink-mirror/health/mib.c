#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/base/release.h"
#include "mib.h"

#define MINUTE NETSNMP_MIRROR_SECONDS(60)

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

static const oid scalars[] = { NETSNMP_MIRROR_MIB_OID };
static const oid store_entry[] = { NETSNMP_MIRROR_MIB_OID, 3, 1 };

void
netsnmp_mirror_note_peak(netsnmp_mirror_peaks *peaks, uint64_t now, uint64_t length)
{
    uint64_t        minute = now / MINUTE;
    size_t          slot = minute % (NETSNMP_MIRROR_PEAK_MINUTES + 1);

    if (peaks->ring[slot].minute != minute || peaks->ring[slot].length < length) {
        peaks->ring[slot].minute = minute;
        peaks->ring[slot].length = length;
    }
}

/* Or what is under way, if that is longer already. */
static int
get_peak(const netsnmp_mirror_peaks *peaks, uint64_t present_ms, netsnmp_variable_list *var)
{
    uint64_t        minute = netsnmp_mirror_now() / MINUTE, longest = present_ms;
    size_t          i;

    for (i = 0; i <= NETSNMP_MIRROR_PEAK_MINUTES; i++)
        if (minute - peaks->ring[i].minute <= NETSNMP_MIRROR_PEAK_MINUTES)
            longest = SNMP_MAX(longest, peaks->ring[i].length / NETSNMP_MIRROR_MS(1));
    return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, longest);
}

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column,
           netsnmp_variable_list *var)
{
    const netsnmp_mirror_health *health = query->rows;
    netsnmp_mirror_state state = { 0 };
    netsnmp_wait_statistics waits;
    const char     *reason;

    (void) row;
    health->get_state(&state);
    netsnmp_get_wait_statistics(&waits);
    reason = state.fallback_reason;
    switch (column) {
    case COLUMN_MODE:
        return netsnmp_mirror_set_integer(var, reason ? MODE_LOADERS : MODE_MIRROR);
    case COLUMN_FALLBACK_REASON:
        return netsnmp_mirror_set_string(var, reason, reason ? strlen(reason) : 0);
    case COLUMN_LONGEST_STALL:
        return get_peak(&health->stalls, waits.longest_queued_ms, var);
    case COLUMN_LONGEST_WAIT:
        return get_peak(&health->waits, waits.longest_ms, var);
    case COLUMN_WAITING:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, waits.waiting);
    case COLUMN_PARKED:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, waits.waited);
    case COLUMN_HUNG_MOUNTS:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, state.hung_mounts);
    case COLUMN_PATCH_SET:
        return netsnmp_mirror_set_string(var, NETSNMP_MIRROR_RELEASE,
                                         strlen(NETSNMP_MIRROR_RELEASE));
    default:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, waits.timed_out);
    }
}

static const void *
seek_store(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
           netsnmp_mirror_index *found)
{
    const netsnmp_mirror_health *health = query->rows;
    netsnmp_mirror_state state = { 0 };
    uint32_t        least, store;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    health->get_state(&state);
    for (store = least ? least - 1 : 0; store < NETSNMP_MIRROR_STORES; store++) {
        /* The later stores belong to features that are off by default. */
        if (store > NETSNMP_MIRROR_NEIGHBOURS && !state.stores[store].followed)
            continue;
        found->length = 1;
        found->id[0] = store + 1;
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
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, status->rows);
    case COLUMN_EVENTS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, status->events);
    case COLUMN_OVERRUNS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, status->overruns);
    case COLUMN_RESYNCS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, status->resyncs);
    case COLUMN_LAST_RESYNC:
        return netsnmp_mirror_set_unsigned(var, ASN_TIMETICKS, status->last_resync);
    case COLUMN_LAST_RESYNC_LENGTH:
        return netsnmp_mirror_set_unsigned(var, ASN_GAUGE, status->last_resync_ms);
    case COLUMN_AUDITS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, status->audits);
    case COLUMN_REPAIRS:
        return netsnmp_mirror_set_unsigned(var, ASN_COUNTER, status->repairs);
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

#define SCALAR(scalar_name, column) { \
    .name = (scalar_name), \
    .entry = scalars, \
    .entry_length = OID_LENGTH(scalars), \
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
        .entry = store_entry,
        .entry_length = OID_LENGTH(store_entry),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_STATE, COLUMN_REPAIRS),
        .seek = seek_store,
        .get_column = get_store_column
    }
};

/* Nothing here waits, and no reading of it starts an audit. */
static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    netsnmp_mirror_query query = { .rows = handler->myvoid };
    const netsnmp_mirror_table *table = tables;

    while (strcmp(table->name, reginfo->handlerName) != 0)
        table++;
    for (; request; request = request->next)
        if (!request->processed)
            netsnmp_mirror_answer(&query, table, reginfo, reqinfo, request);
    return SNMP_ERR_NOERROR;
}

void
netsnmp_mirror_health_register(netsnmp_mirror_health *health)
{
    size_t          i;

    for (i = 0; i < sizeof(tables) / sizeof(tables[0]); i++)
        netsnmp_mirror_register(&tables[i], handle, health);
}
