#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>

#include "packages.h"

#if defined(HAVE_LIBRPM) && defined(HAVE_HEADERGET) && !defined(HAVE_DPKG_QUERY)
#include <rpm/header.h>
#include <rpm/rpmdb.h>
#include <rpm/rpmts.h>

static int
add_package(netsnmp_mirror_array *packages, Header header)
{
    const char     *group = headerGetString(header, RPMTAG_GROUP);
    netsnmp_mirror_package *package = netsnmp_mirror_array_add(packages, sizeof(*package));

    if (!package)
        return -ENOMEM;
    package->number = (uint32_t) packages->count;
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
    *contents = calloc(1, sizeof(netsnmp_mirror_array));
    rpmtsSetVSFlags(transaction, _RPMVSF_NOSIGNATURES | _RPMVSF_NODIGESTS);
    headers = rpmtsInitIterator(transaction, RPMDBI_PACKAGES, NULL, 0);
    rc = *contents ? 0 : -ENOMEM;
    while (rc == 0 && (header = rpmdbNextIterator(headers)) != NULL)
        rc = add_package(*contents, header);
    rpmdbFreeIterator(headers);
    rpmtsFree(transaction);
    return rc;
}

const netsnmp_mirror_reader netsnmp_mirror_packages =
    { "rpm's packages", read_packages, netsnmp_mirror_free_array, 0 };
#endif
