/* Saving and restoring the rows of ifXTable, for cnetns tests. */
#ifndef NETNS_SAVING_H
#define NETNS_SAVING_H

#include "netns_test.h"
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

/* Starts an agent that saves to a new file, named after this pattern. */
static void
start_saving(char *path)
{
    int             i;

    for (i = 0; i < PAIRS; i++)
        ip("link add a%d index %d type veth peer name b%d index %d",
           i, FIRST + i, i, FIRST + PAIRS + i);
    apply();
    start_loaders(IF_TABLE ",ifXTable");

    close(mkstemp(path));
    setenv("SNMP_PERSISTENT_FILE", path, 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_PERSIST_STATE, 0);
}

#endif /* NETNS_SAVING_H */
