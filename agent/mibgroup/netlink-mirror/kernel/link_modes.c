/* Fetches speed and duplex: by ioctl for one link, by netlink for all. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <net/if.h>
#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/mii.h>
#include <linux/sockios.h>

#include "abi.h"
#include "attributes.h"
#include "proc.h"
#include "samples.h"

#define ETHERNET 1              /* ARPHRD_ETHER */

static void
set_mode(netsnmp_mirror_link_mode *mode, uint32_t megabits, uint8_t duplex)
{
    memset(mode, 0, sizeof(*mode));
    /* Drivers write "unknown" as -1 in either width. */
    mode->megabits = megabits == 0xffff || megabits == 0xffffffff ? 0 : megabits;
    mode->duplex = duplex;
    mode->supported = 1;
}

/* For NICs older than ethtool: the registers of IEEE 802.3, clause 22. */
static uint32_t
mii_megabits(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link)
{
    struct ifreq    request;
    struct mii_ioctl_data *mii = (void *) &request.ifr_ifru;
    unsigned        value[MII_LPA + 1], number, shared;

    memset(&request, 0, sizeof(request));
    memcpy(request.ifr_name, link->name, sizeof(request.ifr_name));
    if (netsnmp_mirror_link_ioctl(sock, SIOCGMIIPHY, &request) < 0)
        return 0;
    for (number = 0; number <= MII_LPA; number++) {
        mii->reg_num = (uint16_t) number;
        if (netsnmp_mirror_link_ioctl(sock, SIOCGMIIREG, &request) < 0)
            return 0;
        value[number] = mii->val_out;
    }
    if ((value[MII_BMSR] & (BMSR_LSTATUS | BMSR_JCD | BMSR_RFAULT)) != BMSR_LSTATUS)
        return 0;
    if (!(value[MII_BMCR] & BMCR_ANENABLE))
        return value[MII_BMCR] & BMCR_SPEED100 ? 100 : 10;
    shared = value[MII_LPA];
    if (shared & LPA_LPACK)
        shared &= value[MII_ADVERTISE];
    if (shared & LPA_100)
        return 100;
    return shared & (LPA_10FULL | LPA_10HALF) ? 10 : 0;
}

static int
fetch_one(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link,
          void *mode)
{
    struct abi_ethtool_link_settings settings = { .cmd = ABI_ETHTOOL_GLINKSETTINGS };
    struct ethtool_cmd legacy = { .cmd = ETHTOOL_GSET };
    int             rc;

    /* The first call only tells how long the masks are, as a negative. */
    if (netsnmp_mirror_ethtool(sock, link->name, &settings) == 0 &&
        settings.mask_words < 0) {
        settings.cmd = ABI_ETHTOOL_GLINKSETTINGS;
        settings.mask_words = (int8_t) -settings.mask_words;
        if (netsnmp_mirror_ethtool(sock, link->name, &settings) == 0) {
            set_mode(mode, settings.speed, settings.duplex);
            return 0;
        }
    }

    rc = netsnmp_mirror_ethtool(sock, link->name, &legacy);
    if (rc == 0)
        set_mode(mode, ethtool_cmd_speed(&legacy), legacy.duplex);
    else if (!link->kind[0] && link->hardware_type == ETHERNET)
        ((netsnmp_mirror_link_mode *) mode)->megabits = mii_megabits(sock, link);
    /* Any other refusal is the driver's answer. */
    return -netsnmp_mirror_shortage(-rc);
}

static int
take_family(const struct nlmsghdr *message, void *family)
{
    netsnmp_mirror_attributes found;

    if (netsnmp_mirror_split_message(message, GENL_HDRLEN, &found))
        netsnmp_mirror_attribute_copy(found.of[CTRL_ATTR_FAMILY_ID], family,
                                      sizeof(uint16_t));
    return 0;
}

int
netsnmp_mirror_take_link_mode(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_attributes found, header;
    netsnmp_mirror_link_mode mode;

    if (!netsnmp_mirror_split_message(message, GENL_HDRLEN, &found))
        return 0;
    netsnmp_mirror_split_nest(found.of[ABI_ETHTOOL_A_LINKMODES_HEADER], &header);
    set_mode(&mode, netsnmp_mirror_attribute_u32(found.of[ABI_ETHTOOL_A_LINKMODES_SPEED]),
             netsnmp_mirror_attribute_u8(found.of[ABI_ETHTOOL_A_LINKMODES_DUPLEX]));
    return netsnmp_mirror_samples_add(samples,
        netsnmp_mirror_attribute_u32(header.of[ABI_ETHTOOL_A_HEADER_DEV_INDEX]), NULL, &mode);
}

static void
begin_generic(netsnmp_mirror_request *request, unsigned family, int dump,
              uint8_t command)
{
    struct genlmsghdr *header =
        netsnmp_mirror_request_begin(request, family, dump, GENL_HDRLEN);

    header->cmd = command;
    header->version = 1;
}

/* Fails before Linux 5.6, and where one driver fails; fetch_one then serves. */
static int
fetch_all(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    static const char name[] = "ethtool";
    static const struct {
        struct nlattr   header;
        uint32_t        flags;
    } compact = { {8, ABI_ETHTOOL_A_HEADER_FLAGS},
                  ABI_ETHTOOL_FLAG_COMPACT_BITSETS };
    netsnmp_mirror_request request;
    uint16_t        family = 0;
    int             rc;

    begin_generic(&request, GENL_ID_CTRL, 0, CTRL_CMD_GETFAMILY);
    netsnmp_mirror_request_put(&request, CTRL_ATTR_FAMILY_NAME, name,
                               sizeof(name));
    rc = netsnmp_mirror_socket_query(sock, &request, take_family, &family);
    if (rc < 0 || !family)
        return -EOPNOTSUPP;

    begin_generic(&request, family, 1, ABI_ETHTOOL_MSG_LINKMODES_GET);
    netsnmp_mirror_request_put(&request,
                               ABI_ETHTOOL_A_LINKMODES_HEADER | NLA_F_NESTED,
                               &compact, sizeof(compact));
    return netsnmp_mirror_socket_query(sock, &request,
                                       netsnmp_mirror_take_link_mode, samples);
}

const netsnmp_mirror_source netsnmp_mirror_link_modes = {
    sizeof(netsnmp_mirror_link_mode),
    NETSNMP_MIRROR_OMITS_ZERO | NETSNMP_MIRROR_KEEP_OLD,
    NETLINK_ROUTE, NETLINK_GENERIC, fetch_one, fetch_all
};
