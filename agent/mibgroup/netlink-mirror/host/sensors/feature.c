/* LM-SENSORS-MIB: stock's tables, names and numbers, with each chip's values read as an errand. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"

#ifdef USING_NETLINK_MIRROR_HOST_SENSORS_FEATURE_MODULE
#include <net-snmp/agent/hardware/sensors.h>

#include "hooks.h"

#define MOST_INPUTS 512
#define CACHE_TIME NETSNMP_MIRROR_SECONDS(5)

typedef struct chip {
    char            name[64];
    const sensors_chip_name *handle;
    unsigned        count;
    struct input {
        int             subfeature, error;
        double          value;
    } inputs[MOST_INPUTS];
} chip;

static int
is_served(sensors_subfeature_type type)
{
    return type == SENSORS_SUBFEATURE_IN_INPUT || type == SENSORS_SUBFEATURE_VID ||
        type == SENSORS_SUBFEATURE_FAN_INPUT || type == SENSORS_SUBFEATURE_TEMP_INPUT;
}

static void
list_inputs(void *record, unsigned n)
{
    chip           *self = record;
    const sensors_feature *feature;
    const sensors_subfeature *each;
    int             next_chip = (int) n, next_feature = 0, next;

    self->handle = sensors_get_detected_chips(NULL, &next_chip);
    sensors_snprintf_chip_name(self->name, sizeof(self->name), self->handle);
    while ((feature = sensors_get_features(self->handle, &next_feature)) != NULL)
        for (next = 0; (each = sensors_get_all_subfeatures(self->handle, feature, &next));)
            if (self->count < MOST_INPUTS && is_served(each->type))
                self->inputs[self->count++].subfeature = each->number;
}

/* libsensors changes nothing after sensors_init(), and stock never calls sensors_cleanup(). */
static void
read_inputs(void *record)
{
    chip           *self = record;
    struct input   *each;

    for (each = self->inputs; each < self->inputs + self->count; each++)
        each->error = sensors_get_value(self->handle, each->subfeature, &each->value);
}

/* Long, since a chip that is left out of the first load shifts the numbers of the others. */
static const netsnmp_mirror_errand_type errand =
    { sizeof(chip), list_inputs, read_inputs, NETSNMP_MIRROR_SECONDS(30) };

int
netsnmp_mirror_sensor_value(const sensors_chip_name *handle, int n, int subfeature, double *value)
{
    const chip     *answer;
    unsigned        i;

    if (!netsnmp_mirror_active())
        return sensors_get_value(handle, subfeature, value);
    answer = netsnmp_mirror_errand_answer(netsnmp_mirror_instance(), &errand, n);
    for (i = 0; answer && i < answer->count; i++)
        if (answer->inputs[i].subfeature == subfeature) {
            *value = answer->inputs[i].value;
            return answer->inputs[i].error;
        }
    return -1;
}

static void
await_chips(netsnmp_mirror_query *query, const netsnmp_variable_list *var, int exact)
{
    netsnmp_cache  *cache = get_sensor_cache();
    int             n = 0;

    (void) var, (void) exact;
    if (!cache || !cache->valid || netsnmp_cache_check_expired(cache))
        while (sensors_get_detected_chips(NULL, &n))
            netsnmp_mirror_await_errand(query, &errand, n - 1, CACHE_TIME);
}

#define TABLE(label, number) &(const netsnmp_mirror_table) { .name = (label), \
    NETSNMP_MIRROR_ENTRY(NETSNMP_UCDAVIS_MIB, 13, 16, number, 1), \
    .columns = NETSNMP_MIRROR_COLUMNS(1, 3) }

static const netsnmp_mirror_stock_module module = { .prepare = await_chips };
static const netsnmp_mirror_fronted fronted[] = {
    { TABLE("lmTempSensorsTable", 2), &module },
    { TABLE("lmFanSensorsTable", 3), &module },
    { TABLE("lmVoltSensorsTable", 4), &module },
    { TABLE("lmMiscSensorsTable", 5), &module },
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_sensors_feature = { .fronted = fronted };
#endif
