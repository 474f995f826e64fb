"""Numeric OIDs under their MIB names, since Debian ships no IETF MIB texts."""

# ruff: noqa: N816

from .snmp import Oid

mib2 = Oid(".1.3.6.1.2.1")
sysDescr = mib2(1, 1)
sysUpTime = mib2(1, 3)
sysLocation = mib2(1, 6)
interfaces = mib2(2)
ifNumber = mib2(2, 1)
ifTableLastChange = mib2(31, 1, 5)
ifStackLastChange = mib2(31, 1, 6)
ipCidrRouteNumber = mib2(4, 24, 3)
inetCidrRouteNumber = mib2(4, 24, 6)
ipv4InterfaceTableLastChange = mib2(4, 27)
ipv6InterfaceTableLastChange = mib2(4, 29)
ipIfStatsTableLastChange = mib2(4, 31, 2)
ipAddressSpinLock = mib2(4, 33)
ipv6Interfaces = mib2(55, 1, 3)

ifTable = mib2(2, 2)
ifIndex = ifTable(1, 1)
ifDescr = ifTable(1, 2)
ifType = ifTable(1, 3)
ifMtu = ifTable(1, 4)
ifSpeed = ifTable(1, 5)
ifPhysAddress = ifTable(1, 6)
ifAdminStatus = ifTable(1, 7)
ifOperStatus = ifTable(1, 8)
ifLastChange = ifTable(1, 9)
ifInOctets = ifTable(1, 10)
ifInUcastPkts = ifTable(1, 11)
ifInNUcastPkts = ifTable(1, 12)
ifInDiscards = ifTable(1, 13)
ifInErrors = ifTable(1, 14)
ifInUnknownProtos = ifTable(1, 15)
ifOutOctets = ifTable(1, 16)
ifOutUcastPkts = ifTable(1, 17)
ifOutNUcastPkts = ifTable(1, 18)
ifOutDiscards = ifTable(1, 19)
ifOutErrors = ifTable(1, 20)
ifOutQLen = ifTable(1, 21)
ifSpecific = ifTable(1, 22)

ifXTable = mib2(31, 1, 1)
ifName = ifXTable(1, 1)
ifInMulticastPkts = ifXTable(1, 2)
ifInBroadcastPkts = ifXTable(1, 3)
ifOutMulticastPkts = ifXTable(1, 4)
ifOutBroadcastPkts = ifXTable(1, 5)
ifHCInOctets = ifXTable(1, 6)
ifHCInUcastPkts = ifXTable(1, 7)
ifHCInMulticastPkts = ifXTable(1, 8)
ifHCInBroadcastPkts = ifXTable(1, 9)
ifHCOutOctets = ifXTable(1, 10)
ifHCOutUcastPkts = ifXTable(1, 11)
ifHCOutMulticastPkts = ifXTable(1, 12)
ifHCOutBroadcastPkts = ifXTable(1, 13)
ifLinkUpDownTrapEnable = ifXTable(1, 14)
ifHighSpeed = ifXTable(1, 15)
ifPromiscuousMode = ifXTable(1, 16)
ifConnectorPresent = ifXTable(1, 17)
ifAlias = ifXTable(1, 18)
ifCounterDiscontinuityTime = ifXTable(1, 19)

ifStackTable = mib2(31, 1, 2)
ifStackStatus = ifStackTable(1, 3)

atTable = mib2(3, 1)
atIfIndex = atTable(1, 1)
atPhysAddress = atTable(1, 2)
atNetAddress = atTable(1, 3)

ipAddrTable = mib2(4, 20)
ipAdEntAddr = ipAddrTable(1, 1)
ipAdEntIfIndex = ipAddrTable(1, 2)
ipAdEntNetMask = ipAddrTable(1, 3)
ipAdEntBcastAddr = ipAddrTable(1, 4)

ipRouteTable = mib2(4, 21)
ipRouteDest = ipRouteTable(1, 1)
ipRouteIfIndex = ipRouteTable(1, 2)
ipRouteMetric1 = ipRouteTable(1, 3)
ipRouteNextHop = ipRouteTable(1, 7)
ipRouteType = ipRouteTable(1, 8)
ipRouteProto = ipRouteTable(1, 9)
ipRouteMask = ipRouteTable(1, 11)

ipNetToMediaTable = mib2(4, 22)
ipNetToMediaIfIndex = ipNetToMediaTable(1, 1)
ipNetToMediaPhysAddress = ipNetToMediaTable(1, 2)
ipNetToMediaNetAddress = ipNetToMediaTable(1, 3)
ipNetToMediaType = ipNetToMediaTable(1, 4)

ipCidrRouteTable = mib2(4, 24, 4)
ipCidrRouteDest = ipCidrRouteTable(1, 1)
ipCidrRouteMask = ipCidrRouteTable(1, 2)
ipCidrRouteTos = ipCidrRouteTable(1, 3)
ipCidrRouteNextHop = ipCidrRouteTable(1, 4)
ipCidrRouteIfIndex = ipCidrRouteTable(1, 5)
ipCidrRouteType = ipCidrRouteTable(1, 6)
ipCidrRouteProto = ipCidrRouteTable(1, 7)
ipCidrRouteMetric1 = ipCidrRouteTable(1, 11)
ipCidrRouteStatus = ipCidrRouteTable(1, 16)

inetCidrRouteTable = mib2(4, 24, 7)
inetCidrRouteIfIndex = inetCidrRouteTable(1, 7)
inetCidrRouteType = inetCidrRouteTable(1, 8)
inetCidrRouteProto = inetCidrRouteTable(1, 9)
inetCidrRouteAge = inetCidrRouteTable(1, 10)
inetCidrRouteMetric1 = inetCidrRouteTable(1, 12)
inetCidrRouteStatus = inetCidrRouteTable(1, 17)

ipv4InterfaceTable = mib2(4, 28)
ipv4InterfaceEnableStatus = ipv4InterfaceTable(1, 3)
ipv4InterfaceRetransmitTime = ipv4InterfaceTable(1, 4)

ipv6InterfaceTable = mib2(4, 30)
ipv6InterfaceEnableStatus = ipv6InterfaceTable(1, 5)
ipv6InterfaceReachableTime = ipv6InterfaceTable(1, 6)
ipv6InterfaceRetransmitTime = ipv6InterfaceTable(1, 7)
ipv6InterfaceForwarding = ipv6InterfaceTable(1, 8)

ipIfStatsTable = mib2(4, 31, 3)
ipIfStatsInReceives = ipIfStatsTable(1, 3)
ipIfStatsHCInReceives = ipIfStatsTable(1, 4)
ipIfStatsInOctets = ipIfStatsTable(1, 5)
ipIfStatsHCInOctets = ipIfStatsTable(1, 6)
ipIfStatsDiscontinuityTime = ipIfStatsTable(1, 46)
ipIfStatsRefreshRate = ipIfStatsTable(1, 47)

ipAddressPrefixTable = mib2(4, 32)
ipAddressPrefixOrigin = ipAddressPrefixTable(1, 5)
ipAddressPrefixOnLinkFlag = ipAddressPrefixTable(1, 6)
ipAddressPrefixAutonomousFlag = ipAddressPrefixTable(1, 7)
ipAddressPrefixAdvPreferredLifetime = ipAddressPrefixTable(1, 8)
ipAddressPrefixAdvValidLifetime = ipAddressPrefixTable(1, 9)

ipAddressTable = mib2(4, 34)
ipAddressIfIndex = ipAddressTable(1, 3)
ipAddressType = ipAddressTable(1, 4)
ipAddressPrefix = ipAddressTable(1, 5)
ipAddressOrigin = ipAddressTable(1, 6)
ipAddressStatus = ipAddressTable(1, 7)
ipAddressCreated = ipAddressTable(1, 8)
ipAddressLastChanged = ipAddressTable(1, 9)
ipAddressRowStatus = ipAddressTable(1, 10)
ipAddressStorageType = ipAddressTable(1, 11)

ipNetToPhysicalTable = mib2(4, 35)
ipNetToPhysicalPhysAddress = ipNetToPhysicalTable(1, 4)
ipNetToPhysicalLastUpdated = ipNetToPhysicalTable(1, 5)
ipNetToPhysicalType = ipNetToPhysicalTable(1, 6)
ipNetToPhysicalState = ipNetToPhysicalTable(1, 7)
ipNetToPhysicalRowStatus = ipNetToPhysicalTable(1, 8)

ipv6ScopeZoneIndexTable = mib2(4, 36)
ipv6ScopeZoneIndexLinkLocal = ipv6ScopeZoneIndexTable(1, 2)

ipDefaultRouterTable = mib2(4, 37)
ipDefaultRouterLifetime = ipDefaultRouterTable(1, 4)
ipDefaultRouterPreference = ipDefaultRouterTable(1, 5)

dot3StatsTable = mib2(10, 7, 2)
dot3StatsIndex = dot3StatsTable(1, 1)
dot3StatsDuplexStatus = dot3StatsTable(1, 19)

# BRIDGE-MIB and Q-BRIDGE-MIB, which pollers ask for and snmpd lacks.
dot1dBasePortIfIndex = mib2(17, 1, 4, 1, 2)
dot1dTpFdbAddress = mib2(17, 4, 3, 1, 1)
dot1dTpFdbPort = mib2(17, 4, 3, 1, 2)
dot1qPvid = mib2(17, 7, 1, 4, 5, 1, 1)

hrDeviceTable = mib2(25, 3, 2)
hrDeviceIndex = hrDeviceTable(1, 1)
hrDeviceType = hrDeviceTable(1, 2)
hrDeviceDescr = hrDeviceTable(1, 3)
hrDeviceID = hrDeviceTable(1, 4)
hrDeviceStatus = hrDeviceTable(1, 5)
hrDeviceErrors = hrDeviceTable(1, 6)

hrNetworkTable = mib2(25, 3, 4)
hrNetworkIfIndex = hrNetworkTable(1, 1)

ipv6IfTable = mib2(55, 1, 5)
ipv6IfDescr = ipv6IfTable(1, 2)
ipv6IfLowerLayer = ipv6IfTable(1, 3)
ipv6IfEffectiveMtu = ipv6IfTable(1, 4)
ipv6IfPhysicalAddress = ipv6IfTable(1, 8)
ipv6IfAdminStatus = ipv6IfTable(1, 9)
ipv6IfOperStatus = ipv6IfTable(1, 10)

nsCacheTimeout = Oid(".1.3.6.1.4.1.8072.1.5.3.1.2")
nsCacheStatus = Oid(".1.3.6.1.4.1.8072.1.5.3.1.3")

mirrorHealth = Oid(".1.3.6.1.4.1.8072.9999.1161")
mirrorMode = mirrorHealth(1)
mirrorFallbackReason = mirrorHealth(2)

mirrorStoreTable = mirrorHealth(3)
mirrorStoreState = mirrorStoreTable(1, 2)
mirrorStoreRows = mirrorStoreTable(1, 3)
mirrorStoreEvents = mirrorStoreTable(1, 4)
mirrorStoreOverruns = mirrorStoreTable(1, 5)
mirrorStoreResyncs = mirrorStoreTable(1, 6)
mirrorStoreLastResync = mirrorStoreTable(1, 7)
mirrorStoreLastResyncLength = mirrorStoreTable(1, 8)

# Values of mirrorMode, indexes of mirrorStoreTable, and values of mirrorStoreState.
MIRROR, LOADERS = 1, 2
LINK_STORE, ADDRESS_STORE, ROUTE_STORE, NEIGHBOUR_STORE = 1, 2, 3, 4
IN_SYNC, RESYNCING, NOT_FOLLOWED = 1, 2, 3

_NAMES = {oid: name for name, oid in dict(globals()).items() if isinstance(oid, Oid)}


def name(oid: Oid) -> str:
    """The OID as its longest named prefix and the rest: ifName.3."""
    for length in range(len(oid), 0, -1):
        if known := _NAMES.get(Oid(oid[:length])):
            return ".".join([known, *map(str, oid[length:])])
    return str(oid)
