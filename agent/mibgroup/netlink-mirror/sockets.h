/* The feature's name for configure. */
#ifdef HAVE_LIBMNL
config_require(netlink-mirror/host/sockets/feature);
#endif
