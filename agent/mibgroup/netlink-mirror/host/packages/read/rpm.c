#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "rpm.h"

#if defined(HAVE_LIBRPM) && defined(HAVE_HEADERGET)
#include <rpm/header.h>
#include <rpm/rpmdb.h>
#include <rpm/rpmts.h>

static int
add_package(netsnmp_btree *packages, Header header)
{
    const char     *group = headerGetString(header, RPMTAG_GROUP);
    netsnmp_mirror_package *package;
    uint8_t         number[4];

    netsnmp_mirror_put32(number, (uint32_t) netsnmp_btree_size(packages) + 1);
    package = netsnmp_btree_insert(packages, number, NULL);
    if (!package)
        return -ENOMEM;
    package->essential = group && strstr(group, "System Environment");
    package->changed = (time_t) headerGetNumber(header, RPMTAG_INSTALLTIME);
    snprintf(package->name, sizeof(package->name), "%s-%s-%s",
             headerGetString(header, RPMTAG_NAME), headerGetString(header, RPMTAG_VERSION),
             headerGetString(header, RPMTAG_RELEASE));
    return 0;
}

/* Stock has had librpm read its configuration, and leaves the library alone from then on. */
static int
read_packages(const netsnmp_mirror_reader *reader, void **contents)
{
    rpmts           transaction = rpmtsCreate();
    rpmdbMatchIterator headers;
    Header          header;
    int             rc;

    (void) reader;
    *contents = netsnmp_btree_create(sizeof(netsnmp_mirror_package),
                                     offsetof(netsnmp_mirror_package, name));
    rpmtsSetVSFlags(transaction, _RPMVSF_NOSIGNATURES | _RPMVSF_NODIGESTS);
    headers = rpmtsInitIterator(transaction, RPMDBI_PACKAGES, NULL, 0);
    rc = *contents ? 0 : -ENOMEM;
    while (rc == 0 && (header = rpmdbNextIterator(headers)) != NULL)
        rc = add_package(*contents, header);
    rpmdbFreeIterator(headers);
    rpmtsFree(transaction);
    return rc;
}

const netsnmp_mirror_reader netsnmp_mirror_rpm_packages =
    { "rpm's packages", read_packages, netsnmp_mirror_free_tree, 0 };
#endif
