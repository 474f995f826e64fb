/* HEADER A row whose creation fails is freed */

#include "../support/netns_request.h"

#define ROUNDS 1000
#define LESS_THAN_A_ROW 100L

/* 99 is no RowStatus, but the row is allocated before that is checked. */
static const struct {
    const char     *table, *varbind;
} rows[] = {
    { "ipAddressTable", ".1.3.6.1.2.1.4.34.1.10.1.4.192.0.2.1=99" },
    { "inetCidrRouteTable",
      ".1.3.6.1.2.1.4.24.7.1.17.1.4.198.51.100.0.24.2.0.0.1.4.192.0.2.2=99" },
    { "snmpNotifyFilterTable", ".1.3.6.1.6.3.13.1.3.1.5.1.97.1.3=99" }
};

int
main(void)
{
    netsnmp_session *session;
    size_t          i;
    long            before, growth;
    int             round;

    ip("link set lo up");
    apply();
    session = start_agent("ipAddressTable,inetCidrRouteTable,"
                          "snmpNotifyFilterTable,"
                          "snmpNotifyFilterTable_data_storage");

    for (i = 0; i < sizeof(rows) / sizeof(rows[0]); i++) {
        /* The first request also loads the table. */
        OKF(set(session, rows[i].varbind) == -SNMP_ERR_WRONGVALUE,
            ("%s refuses the row", rows[i].table));
        before = HEAP_IN_USE();
        for (round = 0; round < ROUNDS; round++)
            set(session, rows[i].varbind);
        growth = HEAP_IN_USE() - before;
        OKF(growth < ROUNDS * LESS_THAN_A_ROW,
            ("the heap grows by %ld bytes" UNLESS_NO_HEAP, growth));
    }

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
