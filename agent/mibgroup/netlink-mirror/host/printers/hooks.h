/* What stock's host/hr_print.c and our hrDeviceTable call. */

/* hr_print.c does not include it. */
#include <net-snmp/agent/mib_module_config.h>

#if defined(USING_NETLINK_MIRROR_HOST_PRINTERS_FEATURE_MODULE) && defined(HAVE_LPSTAT) && \
    !defined(HAVE_PRINTCAP) && !defined(HAVE_CGETNEXT)
#define NETSNMP_MIRROR_RUNS_LPSTAT

struct netsnmp_mirror_query;

#pragma GCC visibility push(hidden)
void            netsnmp_mirror_await_printers(struct netsnmp_mirror_query *query,
                                              const netsnmp_variable_list *var, int exact);
/* Gives the output that has been awaited, or NULL.  Returns 0 if stock is to run lpstat. */
int             netsnmp_mirror_lpstat(FILE **output);
#pragma GCC visibility pop
#else
#define netsnmp_mirror_await_printers(query, var, exact) ((void) 0)
#define netsnmp_mirror_lpstat(output) 0
#endif
