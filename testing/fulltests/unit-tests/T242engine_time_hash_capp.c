/* HEADER Engine IDs spread over the list of engine times */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/lcd_time.h>
#include <net-snmp/library/testing.h>

#define ENGINES (100 * ETIMELIST_SIZE)

int
main(void)
{
    /* One vendor's, which differ in the end of a MAC address. */
    u_char          id[] = { 0x80, 0, 0x1f, 0x88, 3, 0x02, 0, 0, 0, 0, 0 };
    int             in_bucket[ETIMELIST_SIZE] = { 0 };
    int             i, fullest = 0, wrong = 0;
    u_int           boots, seconds;

    for (i = 0; i < ENGINES; i++) {
        int             bucket;

        id[sizeof(id) - 2] = i >> 8;
        id[sizeof(id) - 1] = i;
        bucket = hash_engineID(id, sizeof(id));
        if (bucket < 0 || bucket >= ETIMELIST_SIZE)
            wrong++;
        else if (++in_bucket[bucket] > fullest)
            fullest++;
        set_enginetime(id, sizeof(id), i + 1, 0, TRUE);
    }
    OKF(wrong == 0 && fullest < 150, ("the fullest bucket has %d, the mean is 100", fullest));

    for (i = 0; i < ENGINES; i++) {
        id[sizeof(id) - 2] = i >> 8;
        id[sizeof(id) - 1] = i;
        wrong += get_enginetime(id, sizeof(id), &boots, &seconds, TRUE) != SNMPERR_SUCCESS ||
            boots != (u_int) i + 1;
    }
    OK(wrong == 0, "each engine is found again");
    OK(hash_engineID(NULL, 5) < 0 && hash_engineID(id, 0) < 0, "an empty ID is refused");

    free_etimelist();
    PLAN(__test_counter);
    return 0;
}
