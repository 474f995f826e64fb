/* HEADER ifXTable saves the rows that were set, in few writes */

#include "../support/netns_test.h"
#include "if-mib/ifTable/ifTable.h"

#define PAIRS 300
#define FIRST 100

static int      fsync_calls;

int             counted_fsync(int) __asm__("fsync");

int
counted_fsync(int fd)
{
    (void) fd;
    fsync_calls++;
    return 0;
}

static ifTable_rowreq_ctx *
row(oid if_index)
{
    netsnmp_cache  *cache =
        netsnmp_cache_find_by_oid(ifTable_oid, ifTable_oid_size);
    netsnmp_container *rows = cache->magic;
    netsnmp_index   key;

    key.oids = &if_index;
    key.len = 1;
    return CONTAINER_FIND(rows, &key);
}

/* Save, and feed each saved row back in after clearing the table. */
static int
save_and_restore(const char *path)
{
    char            line[1024];
    FILE           *saved = fopen(path, "w+");
    int             rows = 0, i;

    fsync_calls = 0;
    snmp_call_callbacks(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_STORE_DATA, NULL);
    for (i = FIRST; i < FIRST + 2 * PAIRS; i++) {
        row(i)->data.ifAlias_len = 0;
        row(i)->data.ifLinkUpDownTrapEnable = 0;
    }
    while (fgets(line, sizeof(line), saved)) {
        if (strncmp(line, "ifXTable ", strlen("ifXTable ")) == 0) {
            line[strcspn(line, "\n")] = '\0';
            netsnmp_config(line);
            rows++;
        }
    }
    fclose(saved);
    return rows;
}

int
main(void)
{
    char            path[] = "/tmp/snmp-ifxtable-XXXXXX";
    int             i, rows, restored = 0, idle_fsyncs;

    for (i = 0; i < PAIRS; i++)
        ip("link add a%d index %d type veth peer name b%d index %d",
           i, FIRST + i, i, FIRST + PAIRS + i);
    apply();
    start_loaders(IF_TABLE ",ifXTable");

    close(mkstemp(path));
    setenv("SNMP_PERSISTENT_FILE", path, 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_PERSIST_STATE, 0);
    rows = save_and_restore(path);
    idle_fsyncs = fsync_calls;
    OKF(rows == 0, ("%d untouched rows saved", rows));

    /* Binary aliases are saved in hex, so these fill more than one write. */
    for (i = FIRST + 1; i < FIRST + 2 * PAIRS; i++) {
        memset(row(i)->data.ifAlias, 1, 64);
        row(i)->data.ifAlias_len = 63;
    }
    row(FIRST)->data.ifLinkUpDownTrapEnable = 2;
    rows = save_and_restore(path);
    OKF(rows == 2 * PAIRS, ("%d rows saved once set", rows));
    OKF(fsync_calls - idle_fsyncs == 2,
        ("with %d more fsyncs", fsync_calls - idle_fsyncs));

    for (i = FIRST + 1; i < FIRST + 2 * PAIRS; i++)
        restored += row(i)->data.ifAlias_len == 63;
    OKF(restored == 2 * PAIRS - 1, ("%d aliases restored", restored));
    OK(row(FIRST)->data.ifLinkUpDownTrapEnable == 2, "and the trap switch");

    unlink(path);
    PLAN(__test_counter);
    return 0;
}
