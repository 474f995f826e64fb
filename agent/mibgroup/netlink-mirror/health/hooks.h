/* What snmpd calls. */
#ifndef NETSNMP_MIRROR_HEALTH_HOOKS_H
#define NETSNMP_MIRROR_HEALTH_HOOKS_H

/* From its main loop, as that wakes and before it sleeps. */
void            netsnmp_mirror_main_loop(int busy);

#endif                          /* NETSNMP_MIRROR_HEALTH_HOOKS_H */
