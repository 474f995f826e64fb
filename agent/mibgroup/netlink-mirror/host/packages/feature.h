/* hrSWInstalledTable, where dpkg or rpm keeps the packages. */
config_require(netlink-mirror);
#ifdef HAVE_DPKG_QUERY
config_require(netlink-mirror/host/packages/read/dpkg);
#else
config_require(netlink-mirror/host/packages/read/rpm);
#endif
