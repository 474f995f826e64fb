/*
 * The netlink mirror: links, addresses, routes and neighbours, kept in memory
 * and current by following rtnetlink.
 *
 *   kernel/   threads that read the kernel, and call nothing of Net-SNMP's
 *   store/    what they read, kept by the main thread
 *   rows/     which rows the stores make, where that takes some keeping
 *   tables/   one file for each MIB table: a seek and a column switch
 *   handler/  from a table to the varbinds of a PDU
 *   extras/   what stock snmpd does not offer
 *
 * This is its life in the agent.  Everything here is for the main thread.
 */
#ifndef NETSNMP_MIRROR_MIRROR_H
#define NETSNMP_MIRROR_MIRROR_H

#include "kernel/records.h"

/* Called before any module's initialisation, whatever -I says. */
void            netsnmp_mirror_setup(void);

/*
 * NULL while the mirror serves the tables, else why it does not.  Settled
 * before SNMP_CALLBACK_PRE_READ_CONFIG, but after modules are initialised.
 */
const char     *netsnmp_mirror_fallback_reason(void);
#define netsnmp_mirror_active() (netsnmp_mirror_fallback_reason() == NULL)

typedef struct netsnmp_mirror_status {
    int             followed, in_sync;
    size_t          rows;
    uint32_t        events, overruns, resyncs;
    uint32_t        last_resync;        /* sysUpTime at its end */
    uint32_t        last_resync_ms;
} netsnmp_mirror_status;

void            netsnmp_mirror_get_status(int store,
                                          netsnmp_mirror_status *status);

/*
 * Has refresh called, if the mirror is active, each time the configuration
 * has been read and after netsnmp_mirror_out_of_memory().  It must bring what
 * its module derives from the stores up to date, from any state.
 */
void            netsnmp_mirror_on_refresh(void (*refresh)(void));

/* Derived data could not be updated: logs it and plans a refresh. */
void            netsnmp_mirror_out_of_memory(void);
/* Whether that refresh is still to come; stock's allocators log each failure. */
int             netsnmp_mirror_short_of_memory(void);

/* Gives memory back to the system, if enough records were freed to matter. */
void            netsnmp_mirror_trim(size_t records);

/* Logs a warning, but no more than a few a minute. */
void            netsnmp_mirror_complain(const char *what, const char *subject,
                                        int error);

#endif                          /* NETSNMP_MIRROR_MIRROR_H */
