#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>

#include "ether_errors.h"

void
netsnmp_mirror_parse_statistic(const void *name, size_t size, uint64_t value,
                               netsnmp_mirror_driver_errors *to)
{
    /* The names that stock knows, from Intel, Broadcom and DSA drivers. */
    static const struct {
        const char     *text;
        int             whole;  /* or else any part of the name */
        int             counter;
    } known[] = {
        { "rx_align_errors", 0, NETSNMP_MIRROR_ALIGNMENT_ERRORS },
        { "in_fcs_error", 0, NETSNMP_MIRROR_FCS_ERRORS },
        { "tx_single_coll_ok", 0, NETSNMP_MIRROR_SINGLE_COLLISIONS },
        { "tx_single_collisions", 0, NETSNMP_MIRROR_SINGLE_COLLISIONS },
        { "single", 1, NETSNMP_MIRROR_SINGLE_COLLISIONS },
        { "tx_multi_coll_ok", 0, NETSNMP_MIRROR_MULTIPLE_COLLISIONS },
        { "tx_multi_collisions", 0, NETSNMP_MIRROR_MULTIPLE_COLLISIONS },
        { "tx_mult_collisions", 0, NETSNMP_MIRROR_MULTIPLE_COLLISIONS },
        { "multiple", 1, NETSNMP_MIRROR_MULTIPLE_COLLISIONS },
        { "deferred", 1, NETSNMP_MIRROR_DEFERRED },
        { "tx_abort_late_coll", 0, NETSNMP_MIRROR_LATE_COLLISIONS },
        { "tx_late_collisions", 0, NETSNMP_MIRROR_LATE_COLLISIONS },
        { "late", 1, NETSNMP_MIRROR_LATE_COLLISIONS },
        { "tx_excess_collisions", 0, NETSNMP_MIRROR_EXCESSIVE_COLLISIONS },
        { "tx_excessive_collisions", 0, NETSNMP_MIRROR_EXCESSIVE_COLLISIONS },
        { "excessive", 1, NETSNMP_MIRROR_EXCESSIVE_COLLISIONS }
    };
    char            text[ETH_GSTRING_LEN + 1] = "";
    size_t          i;

    memcpy(text, name, size < ETH_GSTRING_LEN ? size : ETH_GSTRING_LEN);
    for (i = 0; i < sizeof(known) / sizeof(known[0]); i++) {
        if (known[i].whole ? strcmp(text, known[i].text) != 0 :
            !strstr(text, known[i].text))
            continue;
        to->of[known[i].counter] = (uint32_t) value;
        to->known |= 1U << known[i].counter;
    }
}

/*
 * The kernel writes as many statistics as the driver has by then, whatever
 * room it is given, and `ethtool -L' adds some for each queue.
 */
#define SPARE_STATISTICS 65536

static int
read_statistics(netsnmp_mirror_socket *sock, const char *name, size_t count,
                netsnmp_mirror_driver_errors *to)
{
    size_t          room = count + SPARE_STATISTICS, i;
    struct ethtool_gstrings *names =
        malloc(sizeof(*names) + room * ETH_GSTRING_LEN);
    struct ethtool_stats *values =
        malloc(sizeof(*values) + room * sizeof(values->data[0]));
    int             rc = -ENOMEM;

    if (names && values) {
        names->cmd = ETHTOOL_GSTRINGS;
        names->string_set = ETH_SS_STATS;
        values->cmd = ETHTOOL_GSTATS;
        names->len = values->n_stats = (uint32_t) count;
        rc = netsnmp_mirror_ethtool(sock, name, names);
    }
    if (rc == 0)
        rc = netsnmp_mirror_ethtool(sock, name, values);
    if (rc == 0 && (names->len != count || values->n_stats != count))
        rc = -EAGAIN;
    for (i = 0; rc == 0 && i < count; i++)
        netsnmp_mirror_parse_statistic(names->data + i * ETH_GSTRING_LEN,
                                       ETH_GSTRING_LEN, values->data[i], to);
    free(names);
    free(values);
    return rc;
}

static int
fetch_from_driver(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link,
                  void *value)
{
    netsnmp_mirror_driver_errors *errors = value;
    netsnmp_mirror_link_mode mode = { 0, 0, 0 };
    struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
    int             rc;

    /* The mode first: a link that vanishes meanwhile then fails below. */
    rc = netsnmp_mirror_link_modes.fetch_one(sock, link, &mode);
    if (rc == 0)
        rc = netsnmp_mirror_ethtool(sock, link->name, &driver);
    if (rc == 0 && mode.supported && driver.n_stats > 0) {
        rc = read_statistics(sock, link->name, driver.n_stats, errors);
        errors->answers = rc == 0;
    }
    /* Any other refusal is the driver's answer. */
    return rc == -ENODEV || rc == -ENOMEM || rc == -EAGAIN ? rc : 0;
}

const netsnmp_mirror_source netsnmp_mirror_ethtool_errors = {
    sizeof(netsnmp_mirror_driver_errors), NETSNMP_MIRROR_KEEP_OLD,
    NETLINK_ROUTE, NETSNMP_MIRROR_NO_SOCKET, fetch_from_driver, NULL
};
