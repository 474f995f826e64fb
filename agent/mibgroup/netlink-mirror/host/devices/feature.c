/*
 * HOST-RESOURCES-MIB hrDeviceTable and hrNetworkTable.  The network devices
 * are the rows of ifTable, and the disks those of hrDiskStorageTable; stock still
 * answers for processors and such.
 *
 * An hrDeviceIndex is 65,536 times the type, plus a number.  Stock leaves out
 * the links whose ifIndex is too large for that; here they follow every type.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <net/if.h>

#include "host_res.h"
#include "host/hr_device.h"

#include "netlink-mirror/descriptors.h"
#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/host/printers/hooks.h"
#if defined(USING_NETLINK_MIRROR_HOST_DISKS_FEATURE_MODULE) && defined(USING_HOST_HR_DISK_MODULE)
#define SERVES_DISKS
#include "netlink-mirror/host/disks/hr_disk_tables.h"
#endif

enum {
    COLUMN_INDEX = 1,
    COLUMN_TYPE,
    COLUMN_DESCR,
    COLUMN_ID,
    COLUMN_STATUS,
    COLUMN_ERRORS
};
enum { STATUS_RUNNING = 2, STATUS_DOWN = 5 };

#define COLUMN_NETWORK_IFINDEX 1

#define LOW_BASE    ((uint32_t) HRDEV_NETWORK << HRDEV_TYPE_SHIFT)
#define DISK_BASE   ((uint32_t) HRDEV_DISK << HRDEV_TYPE_SHIFT)
#define HIGH_BASE   ((uint32_t) HRDEV_TYPE_MAX << HRDEV_TYPE_SHIFT)
#define FIRST_HIGH  ((uint32_t) HRDEV_TYPE_MASK + 1)

typedef struct device {
    uint32_t        index;
    /* Both are NULL for one of stock's. */
    netsnmp_mirror_if_row *interface;
    const char     *disk_description;
} device;

static const oid device_entry[] = { SNMP_OID_MIB2, 25, 3, 2, 1 };

/* Without stock's module for them, hrDeviceTable has none. */
static int      has_network_devices;

/* The first network device from this hrDeviceIndex on; its index 0 if none. */
static device
network_device_from(const netsnmp_mirror_query *query, uint32_t least)
{
    device          found = { 0 };
    uint32_t        if_index;

    if (!has_network_devices)
        return found;
    if (least < LOW_BASE + FIRST_HIGH)
        if_index = least > LOW_BASE ? least - LOW_BASE : 0;
    else
        if_index = SNMP_MAX(least, HIGH_BASE + FIRST_HIGH) - HIGH_BASE;
    found.interface =
        netsnmp_mirror_if_row_from(netsnmp_mirror_interfaces_of(query->netns), if_index, NULL);
    if (found.interface) {
        if_index = netsnmp_mirror_get32(found.interface->key);
        if (if_index <= INT32_MAX - HIGH_BASE)
            found.index = if_index + (if_index < FIRST_HIGH ? LOW_BASE : HIGH_BASE);
    }
    return found;
}

/* The same for disks. */
static device
disk_from(netsnmp_mirror_query *query, uint32_t least)
{
    device          found = { 0 };
#ifdef SERVES_DISKS
    const netsnmp_mirror_disk *disk;

    /* A walk of the disks begins here, however far that of the table has come. */
    query->mid_walk &= least > DISK_BASE;
    disk = netsnmp_mirror_disk_from(query, least);
    if (disk) {
        found.index = netsnmp_mirror_disk_index(disk);
        found.disk_description = disk->description;
    }
#else
    (void) query, (void) least;
#endif
    return found;
}

static device
earlier(device one, device other)
{
    return !other.index || (one.index && one.index < other.index) ? one : other;
}

/* Stock's value for this device, or for the one after it; NULL if none. */
static const u_char *
ask_stock(oid column, uint32_t *index, int exact, size_t *size)
{
    struct variable variable;
    WriteMethod    *write_method;
    oid             name[MAX_OID_LEN];
    size_t          length = OID_LENGTH(device_entry);
    const u_char   *value;

    memcpy(variable.name, device_entry, sizeof(device_entry));
    variable.name[length++] = column;
    variable.namelen = length;
    variable.magic = column;
    memcpy(name, variable.name, length * sizeof(oid));
    name[length++] = *index;
    value = var_hrdevice(&variable, name, &length, exact, size, &write_method);
    *index = name[length - 1];
    return value;
}

static const void *
found_device(netsnmp_mirror_query *query, device row, uint32_t *number)
{
    *number = row.index;
    return row.index ? NETSNMP_MIRROR_KEEP_ROW(query, row) : NULL;
}

static const void *
seek_network(netsnmp_mirror_query *query, uint32_t *number)
{
    return found_device(query, network_device_from(query, *number), number);
}

static const void *
seek_device(netsnmp_mirror_query *query, uint32_t *number)
{
    uint32_t        least = *number;
    device          first = network_device_from(query, least), other = { 0 };
    size_t          size;

    if (least >= HIGH_BASE || (least >= LOW_BASE && first.index && first.index < HIGH_BASE))
        return found_device(query, first, number);
    if (least >= DISK_BASE) {
        first = earlier(first, disk_from(query, least));
        if (first.disk_description)
            return found_device(query, first, number);
    }

    netsnmp_mirror_await_printers(query, NULL, 0);
    other.index = least ? least - 1 : 0;
    if (ask_stock(COLUMN_INDEX, &other.index, 0, &size))
        first = earlier(first, other);
    /* The disks are read only once a request gets as far as them. */
    if (least < DISK_BASE && (!first.index || first.index >= DISK_BASE))
        first = earlier(first, disk_from(query, least));
    return query->wait_until || query->failed ? NULL : found_device(query, first, number);
}

static int
get_stock_column(uint32_t index, oid column, netsnmp_variable_list *var)
{
    static const u_char types[] = {
        [COLUMN_INDEX] = ASN_INTEGER, [COLUMN_TYPE] = ASN_OBJECT_ID,
        [COLUMN_DESCR] = ASN_OCTET_STR, [COLUMN_ID] = ASN_OBJECT_ID,
        [COLUMN_STATUS] = ASN_INTEGER, [COLUMN_ERRORS] = ASN_COUNTER
    };
    size_t          size;
    const u_char   *value = ask_stock(column, &index, 1, &size);

    if (!value)
        return SNMP_NOSUCHINSTANCE;
    return snmp_set_var_typed_value(var, types[column], value, size) ?
        SNMP_ERR_GENERR : 0;
}

static int
get_device_column(netsnmp_mirror_query *query, const void *row, oid column,
                  netsnmp_variable_list *var)
{
    const device   *found = row;
    const netsnmp_mirror_link *link = found->interface ? found->interface->link : NULL;
    const oid       type[] = { SNMP_OID_MIB2, 25, 3, 1, link ? HRDEV_NETWORK : HRDEV_DISK };
    const netsnmp_mirror_counters *counters;
    char            text[64];

    if (!link && !found->disk_description)
        return get_stock_column(found->index, column, var);
#ifdef NETSNMP_NO_DUMMY_VALUES
    if (!link && column >= COLUMN_STATUS)
        return SNMP_NOSUCHINSTANCE;
#endif
    switch (column) {
    case COLUMN_INDEX:
        return netsnmp_mirror_set_integer(var, found->index);
    case COLUMN_TYPE:
        return netsnmp_mirror_set_oid(var, type, OID_LENGTH(type));
    case COLUMN_DESCR:
        if (link)
            snprintf(text, sizeof(text), "network interface %s", link->name);
        return netsnmp_mirror_set_text(var, link ? text : found->disk_description);
    case COLUMN_ID:
        return netsnmp_mirror_set_null_oid(var);
    case COLUMN_STATUS:
        return netsnmp_mirror_set_integer(var, !link || link->flags & IFF_UP ?
                                          STATUS_RUNNING : STATUS_DOWN);
    default:
        counters = link ? netsnmp_mirror_if_counters(query, found->interface) : NULL;
        return netsnmp_mirror_set_counter(var, !counters ? 0 :
                                          counters->in_errors + counters->out_errors);
    }
}

static int
get_network_column(netsnmp_mirror_query *query, const void *row, oid column,
                   netsnmp_variable_list *var)
{
    const device   *found = row;

    (void) query;
    (void) column;
    return netsnmp_mirror_set_integer(var,
                                      netsnmp_mirror_get32(found->interface->key));
}

/* Stock's scan for the other devices must not pass through every link, nor open a disk. */
static void
withdraw_from_stock(netsnmp_mirror_netns *netns, void *rows)
{
    (void) netns, (void) rows;
    has_network_devices |= init_device[HRDEV_NETWORK] != NULL;
    init_device[HRDEV_NETWORK] = NULL;
    next_device[HRDEV_NETWORK] = NULL;
#ifdef SERVES_DISKS
    init_device[HRDEV_DISK] = NULL;
    next_device[HRDEV_DISK] = NULL;
#endif
}

static const netsnmp_mirror_table device_table = {
    .name = "host/hr_device",
    .entry = device_entry,
    .entry_length = OID_LENGTH(device_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_INDEX, COLUMN_ERRORS),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek_number = seek_device,
    .get_column = get_device_column
};

static const netsnmp_mirror_table network_table = {
    .name = "host/hr_network",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 25, 3, 4, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_NETWORK_IFINDEX),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek_number = seek_network,
    .get_column = get_network_column
};

static const netsnmp_mirror_stock_module module = { .start = withdraw_from_stock };
static const netsnmp_mirror_fronted fronted[] =
    { { &device_table, &module }, { &network_table, NULL }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_devices_feature = { .fronted = fronted };
