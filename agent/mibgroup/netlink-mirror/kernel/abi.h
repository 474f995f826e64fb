/*
 * The parts of the kernel's interface that older headers lack.  A build host
 * may be older than the kernel that runs the agent, and most of these are
 * enumerators, which the preprocessor cannot test for.
 */
#ifndef NETSNMP_MIRROR_ABI_H
#define NETSNMP_MIRROR_ABI_H

#include <stdint.h>

enum {
    ABI_NETLINK_LISTEN_ALL_NSID = 8,
    ABI_NETLINK_GET_STRICT_CHK = 12,
    ABI_RTNLGRP_NEXTHOP = 32,
    ABI_RTM_NEWNSID = 88,
    ABI_RTM_GETNSID = 90,
    ABI_RTM_NEWSTATS = 92,
    ABI_RTM_GETSTATS = 94,
    ABI_RTM_NEWNEXTHOP = 104,
    ABI_RTM_GETNEXTHOP = 106,

    ABI_RTEXT_FILTER_SKIP_STATS = 1 << 3,
    ABI_IFF_LOWER_UP = 1 << 16,
    ABI_IFF_DORMANT = 1 << 17,
    ABI_IFLA_CARRIER_CHANGES = 35,
    ABI_IFLA_LINK_NETNSID = 37,
    ABI_IFLA_PARENT_DEV_NAME = 56,
    ABI_IFLA_STATS_LINK_64 = 1,
    ABI_IFA_FLAGS = 8,
    ABI_NTF_EXT_LEARNED = 1 << 4,
    ABI_NDA_MASTER = 9,
    ABI_IFLA_VRF_TABLE = 1,

    ABI_NETNSA_NSID = 1,
    ABI_NETNSA_FD = 3,

    ABI_RTA_VIA = 18,
    ABI_RTA_ENCAP_TYPE = 21,
    ABI_RTA_ENCAP = 22,
    ABI_RTA_NH_ID = 30,

    ABI_NHA_ID = 1,
    ABI_NHA_GROUP = 2,
    ABI_NHA_BLACKHOLE = 4,
    ABI_NHA_OIF = 5,
    ABI_NHA_GATEWAY = 6,

    ABI_ETHTOOL_GLINKSETTINGS = 0x4c,
    ABI_ETHTOOL_MSG_LINKMODES_GET = 4,
    ABI_ETHTOOL_A_LINKMODES_HEADER = 1,
    ABI_ETHTOOL_A_LINKMODES_SPEED = 5,
    ABI_ETHTOOL_A_LINKMODES_DUPLEX = 6,
    ABI_ETHTOOL_A_HEADER_DEV_INDEX = 1,
    ABI_ETHTOOL_A_HEADER_FLAGS = 3,
    ABI_ETHTOOL_FLAG_COMPACT_BITSETS = 1,

    ABI_IFLA_INFO_SLAVE_KIND = 4,
    ABI_IFLA_INFO_SLAVE_DATA = 5,

    ABI_IFLA_BR_FORWARD_DELAY = 1,
    ABI_IFLA_BR_HELLO_TIME = 2,
    ABI_IFLA_BR_MAX_AGE = 3,
    ABI_IFLA_BR_AGEING_TIME = 4,
    ABI_IFLA_BR_STP_STATE = 5,
    ABI_IFLA_BR_PRIORITY = 6,
    ABI_IFLA_BR_VLAN_FILTERING = 7,
    ABI_IFLA_BR_ROOT_ID = 10,
    ABI_IFLA_BR_ROOT_PORT = 12,
    ABI_IFLA_BR_ROOT_PATH_COST = 13,
    ABI_BR_KERNEL_STP = 1,

    ABI_IFLA_BRPORT_STATE = 1,
    ABI_IFLA_BRPORT_PRIORITY = 2,
    ABI_IFLA_BRPORT_COST = 3,
    ABI_IFLA_BRPORT_ROOT_ID = 13,
    ABI_IFLA_BRPORT_BRIDGE_ID = 14,
    ABI_IFLA_BRPORT_DESIGNATED_PORT = 15,
    ABI_IFLA_BRPORT_DESIGNATED_COST = 16,
    ABI_IFLA_BRPORT_NO = 18,
    ABI_BR_STATE_DISABLED = 0,

    ABI_RTEXT_FILTER_BRVLAN_COMPRESSED = 1 << 2,
    ABI_IFLA_BRIDGE_VLAN_INFO = 2,
    ABI_BRIDGE_VLAN_INFO_PVID = 1 << 1,
    ABI_BRIDGE_VLAN_INFO_UNTAGGED = 1 << 2,
    ABI_BRIDGE_VLAN_INFO_RANGE_BEGIN = 1 << 3,

    ABI_IFLA_BOND_MODE = 1,
    ABI_IFLA_BOND_AD_INFO = 23,
    ABI_IFLA_BOND_AD_ACTOR_SYS_PRIO = 24,
    ABI_IFLA_BOND_AD_ACTOR_SYSTEM = 26,
    ABI_BOND_MODE_8023AD = 4,

    ABI_IFLA_BOND_AD_INFO_AGGREGATOR = 1,
    ABI_IFLA_BOND_AD_INFO_ACTOR_KEY = 3,
    ABI_IFLA_BOND_AD_INFO_PARTNER_KEY = 4,
    ABI_IFLA_BOND_AD_INFO_PARTNER_MAC = 5,

    ABI_IFLA_BOND_SLAVE_STATE = 1,
    ABI_IFLA_BOND_SLAVE_MII_STATUS = 2,
    ABI_IFLA_BOND_SLAVE_AD_AGGREGATOR_ID = 6,
    ABI_IFLA_BOND_SLAVE_AD_ACTOR_OPER_PORT_STATE = 7,
    ABI_IFLA_BOND_SLAVE_AD_PARTNER_OPER_PORT_STATE = 8,
    ABI_BOND_STATE_ACTIVE = 0,
    ABI_BOND_LINK_UP = 0
};

struct abi_bridge_vlan_info {
    uint16_t        flags, vid;
};

struct abi_nhmsg {
    uint8_t         family, scope, protocol, reserved;
    uint32_t        flags;
};

struct abi_nexthop_grp {
    uint32_t        id;
    uint32_t        weight;
};

struct abi_if_stats_msg {
    uint8_t         family, pad[3];
    uint32_t        if_index;
    uint32_t        filter_mask;
};

struct abi_ethtool_link_settings {
    uint32_t        cmd;
    uint32_t        speed;
    uint8_t         duplex, other[6];
    int8_t          mask_words;
    uint32_t        reserved[8];
    uint32_t        masks[3 * 127];
};

#endif                          /* NETSNMP_MIRROR_ABI_H */
