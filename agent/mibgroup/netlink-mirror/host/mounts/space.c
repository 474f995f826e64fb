#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "space.h"

#define READ_AHEAD 1024

/* Asking an automounter would mount something. */
static int
may_ask(const netsnmp_mirror_mount *mount)
{
    return !mount->ignored && !mount->covered && !mount->traits.automounter &&
        !netsnmp_mirror_mount_skipped(mount);
}

static int
is_fresh(const netsnmp_mirror_query *query, const netsnmp_mirror_probe *probe)
{
    return probe->answered &&
        probe->answered >= netsnmp_mirror_oldest(query, NETSNMP_MIRROR_MOUNT_AGE);
}

static void
ask(netsnmp_mirror_query *query, netsnmp_mirror_mount *mount)
{
    if (may_ask(mount) && !is_fresh(query, &mount->probe))
        netsnmp_mirror_probe_start(query, &mount->probe, netsnmp_mirror_mount_config->helper);
}

const netsnmp_mirror_space *
netsnmp_mirror_mount_space(netsnmp_mirror_query *query, netsnmp_mirror_mount *mount,
                           enum netsnmp_mirror_mount_order order, uint32_t number)
{
    netsnmp_mirror_probe *probe = &mount->probe;
    const netsnmp_mirror_space *space = &probe->space;
    int             left;

    if (!may_ask(mount))
        return NULL;
    if (!is_fresh(query, probe)) {
        left = probe->server ? 0 : READ_AHEAD;
        ask(query, mount);
        for (; left && (mount = netsnmp_mirror_mount_from(query, order, &number)); left--, number++)
            ask(query, mount);
        query->failed |= !probe->server;
        space = probe->server ? netsnmp_mirror_probe_wait(query, probe) : NULL;
    }
    return space && space->block_size ? space : NULL;
}

uint64_t
netsnmp_mirror_space_kb(const netsnmp_mirror_space *space, uint64_t blocks)
{
    uint64_t        kb;

    if (__builtin_mul_overflow(blocks / 1024, space->block_size, &kb) ||
        __builtin_add_overflow(kb, blocks % 1024 * space->block_size / 1024, &kb))
        return UINT64_MAX;
    return kb;
}

int
netsnmp_mirror_mount_of_device(netsnmp_mirror_query *query, const char *device_path,
                               long *fs_index, long *size_kb)
{
    netsnmp_mirror_mount *mount = netsnmp_mirror_mount_on(query, device_path);
    const netsnmp_mirror_space *space;

    if (!mount)
        return 0;
    if (fs_index)
        *fs_index = mount->index;
    if (size_kb) {
        /* No mount lies that far on, so no other is asked. */
        space = netsnmp_mirror_mount_space(query, mount, NETSNMP_MIRROR_BY_FS_INDEX, UINT32_MAX);
        *size_kb = !space ? -1 :
            (long) SNMP_MIN(netsnmp_mirror_space_kb(space, space->blocks), INT32_MAX);
    }
    return 1;
}
