/* An instance of the mirror on the fake clock and kernel, and ways to read its tables. */
#ifndef UNIT_INSTANCE_H
#define UNIT_INSTANCE_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <limits.h>
#include <net/if.h>

#include "netlink-mirror/mib/tables.h"

#include "fake_clock.h"
#include "fake_kernel.h"
#include "messages.h"
#include "support.h"

#define LINK_UP (IFF_UP | IFF_RUNNING | ABI_IFF_LOWER_UP)

extern netsnmp_mirror_loop loop;
/* They hide the links whose names begin with x. */
extern netsnmp_mirror_settings settings;
extern int      fadeout, replace_old;
/* What the functions below work on.  It follows no kernel until it is told to. */
extern netsnmp_mirror_netns *netns;

int             instance_setup(void **state);
int             instance_teardown(void **state);
#define instance_test_case(f) \
    cmocka_unit_test_setup_teardown(f, instance_setup, instance_teardown)

/* Applies the message being built, again and again if memory runs out. */
void            apply_message(void);
void            apply_link(unsigned type, int if_index, const char *name, unsigned flags);
/* Connects the instance to the fake kernel, and waits for a store's first load. */
void            load_store(int store);

/* A first attempt, which may wait, with a max_age of 3 seconds. */
netsnmp_mirror_query new_query(void);

/* A whole column by GETNEXT, as "INDEX=VALUE INDEX=VALUE". */
const char     *walk(const netsnmp_mirror_table *table, oid column);
#define assert_walk(table, column, text) assert_string_equal(walk(&(table), column), text)

/*
 * Adds to a model of a table a row with a dotted index.  Of those with one index
 * the lowest precedence is the one shown.
 */
void            expect_row(long value, unsigned precedence, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define ANY_VALUE LONG_MIN
/* A prefix of an address, as an InetAddressType and an InetAddress; NULL for none. */
const char     *inet_index(const char *address, unsigned prefix_length);

/* These two empty the model, and return its number of rows. */
size_t          count_expected(void);
/* Checks a walk, and GETs and GETNEXTs at and near the rows. */
size_t          assert_expected(const netsnmp_mirror_table *table, oid column);

#endif
