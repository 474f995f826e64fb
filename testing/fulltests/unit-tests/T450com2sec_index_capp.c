/* HEADER The first com2sec entry that fits is found without trying each */

#include "../support/counted_search.h"

#include <net-snmp/library/snmpUDPDomain.h>

void            netsnmp_udp_com2SecList_free(void);

#define ENTRIES 40

static struct line {
    char            community[4], name[8];
    struct in_addr  network, mask;
    int             negate;
    com2SecEntry   *entry;
} lines[ENTRIES];

static const char *
look_up(const char *community, in_addr_t source)
{
    netsnmp_indexed_addr_pair pair;
    const char     *name, *context;

    memset(&pair, 0, sizeof(pair));
    pair.remote_addr.sin.sin_family = AF_INET;
    pair.remote_addr.sin.sin_addr.s_addr = source;
    netsnmp_udp_getSecName(&pair, sizeof(pair), community, strlen(community), &name, &context);
    return name ? name : "nobody";
}

static const char *
first_that_fits(const char *community, in_addr_t source, int count)
{
    const struct line *line;

    for (line = lines; line < lines + count; line++)
        if (line->entry && !strcmp(line->community, community) &&
            (source & line->mask.s_addr) == line->network.s_addr)
            return line->negate ? "nobody" : line->name;
    return "nobody";
}

/* Two bits in each of two bytes. */
static in_addr_t
random_bits(void)
{
    return htonl(below(4) << 24 | below(4));
}

int
main(void)
{
    char            community[16];
    int             round, count, i, wrong = 0, found = 0;

    for (round = 0; round < 100; round++) {
        for (count = 0; count < ENTRIES;) {
            struct line    *line = &lines[count++];

            snprintf(line->name, sizeof(line->name), "n%d", count);
            /* NOLINTNEXTLINE(misc-redundant-expression): each call gives other bits */
            line->mask.s_addr = random_bits() | random_bits();
            line->network.s_addr = random_bits() & line->mask.s_addr;
            line->negate = below(5) == 0;
            netsnmp_udp_com2SecEntry_create(&line->entry, random_name(line->community, 2),
                                            line->name, "", &line->network, &line->mask,
                                            line->negate);
            for (i = 0; i < 20; i++) {
                in_addr_t       source = random_bits();
                const char     *right = first_that_fits(random_name(community, 2), source, count);

                wrong += strcmp(look_up(community, source), right) != 0;
                found += right[1] != 'o';
                line = &lines[below(count)];
                if (below(100) == 0 && line->entry) {
                    netsnmp_udp_com2SecList_remove(line->entry);
                    netsnmp_udp_com2Sec_free(line->entry);
                    line->entry = NULL;
                }
            }
        }
        netsnmp_udp_com2SecList_free();
    }
    OKF(wrong == 0 && found > 5000, ("%d wrong answers, and %d grants", wrong, found));

    for (i = 0; i < MANY; i++) {
        struct in_addr  network = { htonl(i) }, mask = { ~0U };

        snprintf(community, sizeof(community), "c%05d", i);
        netsnmp_udp_com2SecEntry_create(NULL, community, "own", "", NULL, NULL, 0);
        netsnmp_udp_com2SecEntry_create(NULL, "shared", "shared", "", &network, &mask, 0);
    }
    OK(!strcmp(look_up(community, 0), "own"), "the last community is found");
    OK(!strcmp(look_up("shared", htonl(MANY - 1)), "shared"), "the last source is found");
    comparisons = 0;
    look_up(community, 0);
    look_up("shared", htonl(MANY));
    CHECK_FEW_COMPARISONS("finding a community and a source", 100);
    netsnmp_udp_com2SecList_free();

    PLAN(__test_counter);
    return 0;
}
