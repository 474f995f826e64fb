/* What stock's hardware/sensors/lmsensors_v3.c calls. */
#include <sensors/sensors.h>

#ifdef USING_NETLINK_MIRROR_HOST_SENSORS_FEATURE_MODULE
/* As sensors_get_value() for the n'th chip, which the front has awaited. */
__attribute__((visibility("hidden")))
int             netsnmp_mirror_sensor_value(const sensors_chip_name *handle, int n, int subfeature,
                                            double *value);
#else
#define netsnmp_mirror_sensor_value(handle, n, subfeature, value) \
    sensors_get_value(handle, subfeature, value)
#endif
