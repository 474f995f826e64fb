/* HEADER A binary array refuses an insert when memory runs out */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#if defined(linux) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <sys/resource.h>

#define ADDRESS_SPACE (64UL << 20)

int
main(void)
{
    static const struct rlimit limit = { ADDRESS_SPACE, ADDRESS_SPACE };
    netsnmp_container *array = netsnmp_container_get_binary_array();
    size_t          count = 0;

    array->compare = netsnmp_compare_direct_cstring;
    netsnmp_binary_array_options_set(array, 1, CONTAINER_KEY_ALLOW_DUPLICATES |
                                     CONTAINER_KEY_UNSORTED);
    OK(setrlimit(RLIMIT_AS, &limit) == 0, "memory is limited");

    while (count < ADDRESS_SPACE / sizeof(void *) &&
           CONTAINER_INSERT(array, "entry") == 0)
        count++;
    OK(count < ADDRESS_SPACE / sizeof(void *), "an insert is refused");
    OK(CONTAINER_SIZE(array) == count, "the earlier entries are kept");

    CONTAINER_FREE(array);
    PLAN(__test_counter);
    return 0;
}
#else
int
main(void)
{
    OK(1, "# SKIP needs Linux's RLIMIT_AS, and no sanitizer");
    PLAN(__test_counter);
    return 0;
}
#endif
