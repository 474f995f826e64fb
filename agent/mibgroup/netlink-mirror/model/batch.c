#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>
#include <string.h>

#include "batch.h"

int
netsnmp_mirror_batch_add(netsnmp_mirror_batch *batch,
                         const netsnmp_mirror_event *event)
{
    if (batch->capacity - batch->used < event->size) {
        size_t          capacity = 2 * (batch->used + event->size);
        char           *bytes = realloc(batch->bytes, capacity);

        if (!bytes)
            return -1;
        batch->bytes = bytes;
        batch->capacity = capacity;
    }
    memcpy(batch->bytes + batch->used, event, event->size);
    batch->used += event->size;
    return 0;
}

const netsnmp_mirror_event *
netsnmp_mirror_batch_take(netsnmp_mirror_batch *batch)
{
    const netsnmp_mirror_event *event;

    if (batch->taken == batch->used)
        return NULL;
    event = (const void *) (batch->bytes + batch->taken);
    batch->taken += event->size;
    return event;
}

void
netsnmp_mirror_batch_free(netsnmp_mirror_batch *batch)
{
    free(batch->bytes);
    memset(batch, 0, sizeof(*batch));
}
