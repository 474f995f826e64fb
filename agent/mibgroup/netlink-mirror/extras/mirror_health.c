#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../handler/codec.h"
#include "../mirror.h"
#include "mirror_health.h"

#define HEALTH_OID 1, 3, 6, 1, 4, 1, 8072, 9999, 1161

enum { COLUMN_MODE = 1, COLUMN_FALLBACK_REASON };
enum { MODE_MIRROR = 1, MODE_LOADERS };

enum {
    COLUMN_STATE = 2,
    COLUMN_ROWS,
    COLUMN_EVENTS,
    COLUMN_OVERRUNS,
    COLUMN_RESYNCS,
    COLUMN_LAST_RESYNC,
    COLUMN_LAST_RESYNC_LENGTH
};
enum { STATE_IN_SYNC = 1, STATE_RESYNCING, STATE_NOT_FOLLOWED };

static const oid health[] = { HEALTH_OID };
static const oid store_entry[] = { HEALTH_OID, 3, 1 };

static int
get_scalar(const void *row, oid column, netsnmp_variable_list *var)
{
    const char     *reason = netsnmp_mirror_fallback_reason();

    (void) row;
    if (column == COLUMN_MODE)
        return netsnmp_mirror_set_integer(var, reason ? MODE_LOADERS : MODE_MIRROR);
    return netsnmp_mirror_set_string(var, reason, reason ? strlen(reason) : 0);
}

static const void *
seek_store(const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    static netsnmp_mirror_status status;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least) || least > NETSNMP_MIRROR_STORES)
        return NULL;
    found->length = 1;
    found->id[0] = least ? least : 1;
    netsnmp_mirror_get_status((int) found->id[0] - 1, &status);
    return &status;
}

static int
get_store_column(const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_status *status = row;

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
    default:
        return SNMP_NOSUCHINSTANCE;
    }
}

#define SCALAR(scalar_name, column) { \
    .name = (scalar_name), \
    .entry = health, \
    .entry_length = OID_LENGTH(health), \
    .columns = NETSNMP_MIRROR_COLUMN(column), \
    .seek = netsnmp_mirror_seek_scalar, \
    .get_column = get_scalar \
}

static const netsnmp_mirror_table tables[] = {
    SCALAR("nsMirrorMode", COLUMN_MODE),
    SCALAR("nsMirrorFallbackReason", COLUMN_FALLBACK_REASON),
    {
        .name = "nsMirrorStoreTable",
        .entry = store_entry,
        .entry_length = OID_LENGTH(store_entry),
        .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_STATE, COLUMN_LAST_RESYNC_LENGTH),
        .seek = seek_store,
        .get_column = get_store_column
    }
};

void
init_mirror_health(void)
{
    size_t          i;

    for (i = 0; i < sizeof(tables) / sizeof(tables[0]); i++)
        netsnmp_mirror_register(&tables[i]);
}
