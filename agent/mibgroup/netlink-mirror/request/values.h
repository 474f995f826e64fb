/* From values to varbinds.  Each returns what a table's get_column should. */
#ifndef NETSNMP_MIRROR_VALUES_H
#define NETSNMP_MIRROR_VALUES_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

int             netsnmp_mirror_set_integer(netsnmp_variable_list *var, long value);
int             netsnmp_mirror_set_truth(netsnmp_variable_list *var, int truth);
/* For ASN_COUNTER, ASN_GAUGE and ASN_TIMETICKS; keeps the low 32 bits. */
int             netsnmp_mirror_set_unsigned(netsnmp_variable_list *var,
                                            u_char type, uint64_t value);
#define netsnmp_mirror_set_counter(var, value) netsnmp_mirror_set_unsigned(var, ASN_COUNTER, value)
#define netsnmp_mirror_set_gauge(var, value) netsnmp_mirror_set_unsigned(var, ASN_GAUGE, value)
int             netsnmp_mirror_set_counter64(netsnmp_variable_list *var,
                                             uint64_t value);
int             netsnmp_mirror_set_string(netsnmp_variable_list *var,
                                          const void *bytes, size_t size);
int             netsnmp_mirror_set_text(netsnmp_variable_list *var, const char *text);
/* Six bytes; empty if they are all zero. */
int             netsnmp_mirror_set_mac(netsnmp_variable_list *var, const uint8_t *mac);
int             netsnmp_mirror_set_ip_address(netsnmp_variable_list *var,
                                              const uint8_t *address);
int             netsnmp_mirror_set_oid(netsnmp_variable_list *var,
                                       const oid *ids, size_t length);
int             netsnmp_mirror_set_null_oid(netsnmp_variable_list *var);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_VALUES_H */
