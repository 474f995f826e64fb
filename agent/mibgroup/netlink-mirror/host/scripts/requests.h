/*
 * Requests that need a script.  Stock's modules still choose the command and parse
 * its output.  A handler in front of them makes an attempt for one varbind at a time.
 * If stock asks for a run that has not ended, it is told that the run failed, the
 * attempt is void, and the request is parked.  The next attempt finds the result.
 */
#ifndef NETSNMP_MIRROR_SCRIPT_REQUESTS_H
#define NETSNMP_MIRROR_SCRIPT_REQUESTS_H

#include "netlink-mirror/request/parking.h"
#include "results.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_scripts {
    netsnmp_mirror_results results;
    netsnmp_mirror_parking parking;
    netsnmp_mirror_timer run_has_ended;
} netsnmp_mirror_scripts;

void            netsnmp_mirror_scripts_open(netsnmp_mirror_scripts *scripts,
                                            netsnmp_mirror_loop *loop);
/* Each time that the configuration has been read. */
void            netsnmp_mirror_scripts_front(netsnmp_mirror_scripts *scripts);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SCRIPT_REQUESTS_H */
