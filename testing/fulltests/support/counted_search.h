/*
 * For tests of searches.  The C library's comparisons are counted, in the shared libraries too,
 * so that a test can bound the work without timing it.  Random numbers are the same everywhere.
 */
#ifndef COUNTED_SEARCH_H
#define COUNTED_SEARCH_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define MANY 5000

static unsigned long comparisons;

#ifdef __ELF__
int             counted_memcmp(const void *, const void *, size_t) __asm__("memcmp");
int             counted_strcmp(const char *, const char *) __asm__("strcmp");

int
counted_memcmp(const void *left, const void *right, size_t length)
{
    const volatile u_char *a = (const u_char *) left, *b = (const u_char *) right;

    comparisons++;
    for (; length; length--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

int
counted_strcmp(const char *left, const char *right)
{
    const volatile u_char *a = (const u_char *) left, *b = (const u_char *) right;

    comparisons++;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a - *b;
}
#endif                          /* __ELF__ */

NETSNMP_STATIC_INLINE unsigned
below(unsigned limit)
{
    static uint32_t state = 1;

    state = state * 1664525U + 1013904223U;
    return (state >> 12) % limit;
}

/* Up to "longest" letters, of so few that names often meet or begin one another. */
NETSNMP_STATIC_INLINE const char *
random_name(char *name, unsigned longest)
{
    unsigned        length = below(longest + 1);

    name[length] = '\0';
    while (length--)
        name[length] = "ab\351"[below(3)];
    return name;
}

#define CHECK_FEW_COMPARISONS(what, most) \
    do { \
        unsigned long made = comparisons; \
        OKF(made <= (most), ("%s among %d takes %lu comparisons", what, MANY, made)); \
    } while (0)

#endif                          /* COUNTED_SEARCH_H */
