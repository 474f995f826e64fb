#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "tables.h"
#include "devices.h"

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
