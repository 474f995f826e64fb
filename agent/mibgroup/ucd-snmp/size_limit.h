/* The limits of disk, swap and file lines. */
#ifndef NETSNMP_SIZE_LIMIT_H
#define NETSNMP_SIZE_LIMIT_H

#include <ctype.h>

/*
 * Reads "500000", "10G" or "1.5 TiB" as kilobytes, up to a comment.  Anything
 * else is reported, and gives the number with which it begins.
 */
NETSNMP_STATIC_INLINE long long
netsnmp_read_size_limit(const char *text)
{
    static const char units[] = "KMGT";
    char           *end;
    long long       plain = strtoll(text, &end, 10);
    double          kb;
    const char     *rest, *unit;

    if (!skip_white(end))
        return plain;
    kb = strtod(text, &end);
    rest = skip_white(end);
    unit = rest ? strchr(units, toupper((unsigned char) *rest)) : NULL;
    if (unit && isdigit((unsigned char) *text)) {
        rest += 1 + strspn(rest + 1, "iBb");
        kb *= (double) (1LL << 10 * (unit - units));
        if (!skip_white_const(rest) && kb < 9e18)
            return (long long) kb;
    }
    netsnmp_config_error("\"%s\" is no size, such as 500000 or 10G; it is read "
                         "as %lld KB", text, plain);
    return plain;
}

#endif /* NETSNMP_SIZE_LIMIT_H */
