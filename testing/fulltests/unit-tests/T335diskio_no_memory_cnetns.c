/* HEADER diskIOTable survives a lack of memory */

#include "../support/netns_host.h"

#define DISKS 200
#define LAST_READS UCD_MIB ".13.15.1.1.5.200"

#if defined(__GLIBC__) && defined(USING_UCD_SNMP_DISKIO_MODULE) && \
    !defined(__SANITIZE_ADDRESS__)
/* Only the list of disks is grown past this. */
#define LARGE 16384

void           *__libc_realloc(void *ptr, size_t size);   /* NOLINT */

static int      is_short, refusals;

/* This takes the place of the C library's, for the shared libraries too. */
void           *
realloc(void *ptr, size_t size)
{
    if (!is_short || size < LARGE)
        return __libc_realloc(ptr, size);
    refusals++;
    return NULL;
}

int
main(void)
{
    static const char line[] = "8 0 sda 7 0 0 0 0 0 0 0 0 0 0\n";
    static char     text[DISKS * sizeof(line)];
    int             i;

    enter_host();
    cover("/proc/diskstats", line);
    serve("diskio");
    for (i = 0; i < DISKS; i++)
        strlcat(text, line, sizeof(text));
    cover("/proc/diskstats", text);
    sleep(1);                   /* The loader keeps a reading for so long. */

    is_short = 1;
    OK(GET(LAST_READS) == ABSENT && refusals, "there is no row without memory");
    is_short = 0;
    sleep(1);
    OK(GET(LAST_READS) == 7, "and then there is");
    return leave_host();
}
#else
int
main(void)
{
    puts("1..0 # SKIP needs the diskio module and glibc's own realloc()");
    return 0;
}
#endif
