/* The feature's name for configure. */
#if defined(HAVE_LIBMNL) && defined(HAVE_DPKG_QUERY)
config_require(netlink-mirror/host/packages/feature);
#endif
