/* What stock's ucd-snmp/file.c calls. */
#include <sys/stat.h>

#ifdef USING_NETLINK_MIRROR_HOST_FILES_FEATURE_MODULE
/* As stat() of that row's file, which the front has awaited. */
__attribute__((visibility("hidden")))
int             netsnmp_mirror_stat_file(int row, const char *name, struct stat *status);
#else
#define netsnmp_mirror_stat_file(row, name, status) stat(name, status)
#endif
