/* The feature's name for configure. */
#if defined(HAVE_LIBMNL) && \
    (defined(HAVE_DPKG_QUERY) || (defined(HAVE_LIBRPM) && defined(HAVE_HEADERGET)))
config_require(netlink-mirror/host/packages/feature);
#endif
