/*
 * Each debug macro calls snmp_get_do_debugging(), through the PLT, and a request
 * passes some 150 of them.  A file that includes this reads the switch itself.
 */
#ifndef DEBUG_SWITCH_H
#define DEBUG_SWITCH_H

#if defined(__ELF__) && defined(__GNUC__) && !defined(NETSNMP_NO_DEBUGGING)
#ifdef SNMP_DEBUG_DISABLED      /* only in snmp_debug.c, which has the switch */
extern int      netsnmp_debug_switch __attribute__((alias("dodebug"), visibility("hidden")));
#else
extern int      netsnmp_debug_switch __attribute__((visibility("hidden")));
#define snmp_get_do_debugging() netsnmp_debug_switch
#endif
#endif

#endif                          /* DEBUG_SWITCH_H */
