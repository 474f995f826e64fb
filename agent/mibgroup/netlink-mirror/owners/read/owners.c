#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "netlink-mirror/base/line.h"
#include "owners.h"

/* Nothing comes until the search has ended, and a tap's name waits for the RTNL lock. */
#define SEARCH_WAIT_MS 20000

static int
receive_all(int line, netsnmp_btree *owners)
{
    netsnmp_mirror_owning_process found;
    int             rc;

    while ((rc = netsnmp_mirror_line_receive(line, &found, sizeof(found), NULL,
                                             SEARCH_WAIT_MS)) > 0 && found.process > 0)
        if (!netsnmp_btree_put(owners, &found))
            return -ENOMEM;
    return rc < 0 ? rc : found.process;
}

int
netsnmp_mirror_read_owners(const netsnmp_mirror_reader *reader, void **owners)
{
    char            subject = (char) reader->variant;
    pid_t           child;
    int             line, rc;

    *owners = netsnmp_btree_create(sizeof(netsnmp_mirror_owning_process),
                                   sizeof(netsnmp_mirror_owner_key));
    if (!*owners)
        return -ENOMEM;
    line = netsnmp_mirror_line_open(((const netsnmp_mirror_owner_reader *) reader)->helper, &child);
    if (line < 0)
        return line;
    rc = netsnmp_mirror_line_send(line, &subject, 1, -1, 0);
    if (rc == 0)
        rc = receive_all(line, *owners);
    if (rc == -NETSNMP_MIRROR_LINE_SILENT)
        kill(child, SIGKILL);
    close(line);
    return rc;
}
