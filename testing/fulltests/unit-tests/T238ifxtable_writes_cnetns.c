/* HEADER ifXTable saves its rows in few writes */

#include "../support/netns_saving.h"

int
main(void)
{
    char            path[] = "/tmp/snmp-ifxtable-XXXXXX";
    int             i, rows, restored = 0, idle_fsyncs;

    start_saving(path);
    save_and_restore(path);
    idle_fsyncs = fsync_calls;

    /* Binary aliases are saved in hex, so these fill more than one write. */
    for (i = FIRST; i < FIRST + 2 * PAIRS; i++) {
        memset(row(i)->data.ifAlias, 1, 64);
        row(i)->data.ifAlias_len = 63;
    }
    rows = save_and_restore(path);
    OKF(rows == 2 * PAIRS, ("%d rows saved", rows));
    OKF(fsync_calls - idle_fsyncs == 2,
        ("with %d more fsyncs", fsync_calls - idle_fsyncs));

    for (i = FIRST; i < FIRST + 2 * PAIRS; i++)
        restored += row(i)->data.ifAlias_len == 63;
    OKF(restored == 2 * PAIRS, ("%d aliases restored", restored));

    unlink(path);
    PLAN(__test_counter);
    return 0;
}
