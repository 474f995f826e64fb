/* HEADER Short varbinds are encoded as the general encoder does it */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define CASES 50000

#ifdef NETSNMP_USE_REVERSE_ASNENCODING

/* Of any width, and often at the edge of one. */
static u_long
any_number(void)
{
    u_long          edge = 1UL << random() % (8 * sizeof(long));

    return random() % 2 ? edge + random() % 3 - 1 : (u_long) random() % edge;
}

static void
make_varbind(netsnmp_variable_list *var)
{
    static const u_char types[] = {
        ASN_INTEGER, ASN_COUNTER, ASN_GAUGE, ASN_TIMETICKS, ASN_COUNTER64,
        ASN_OCTET_STR, ASN_IPADDRESS, ASN_NULL, SNMP_ENDOFMIBVIEW
    };
    static union {
        u_long          narrow;
        struct counter64 wide;
        u_char          text[140];
    } value;
    size_t          i;

    var->name = var->name_loc;
    var->name_length = 2 + random() % 40;
    var->name[0] = random() % 3;
    var->name[1] = random() % 40;
    for (i = 2; i < var->name_length; i++)
        var->name[i] = any_number() & 0xffffffff;

    var->type = types[random() % sizeof(types)];
    var->val.string = value.text;
    if (var->type == ASN_OCTET_STR || var->type == ASN_IPADDRESS) {
        var->val_len = var->type == ASN_IPADDRESS ? 4 : random() % sizeof(value.text);
        for (i = 0; i < var->val_len; i++)
            value.text[i] = random();
    } else if (var->type == ASN_COUNTER64) {
        var->val_len = sizeof(value.wide);
        value.wide.high = random() % 2 ? any_number() & 0xffffffff : 0;
        value.wide.low = any_number() & 0xffffffff;
    } else {
        var->val_len = sizeof(value.narrow);
        value.narrow = any_number();
    }
}

/* Returns the length, at the buffer's end, or 0.  Debugging uses the general encoder. */
static size_t
encode(netsnmp_variable_list *var, u_char *buffer, size_t size, int debugging)
{
    size_t          offset = 0;

    snmp_set_do_debugging(debugging);
    return snmp_realloc_rbuild_var_op(&buffer, &size, &offset, 0, var->name, &var->name_length,
                                      var->type, var->val.string, var->val_len) ? offset : 0;
}

int
main(void)
{
    netsnmp_variable_list var;
    int             i, different = 0, encoded = 0;

    debug_register_tokens("nothing");
    srandom(1);
    for (i = 0; i < CASES; i++) {
        size_t          size = 1 + random() % 400, length;
        u_char         *ours = malloc(size), *general = malloc(size);

        make_varbind(&var);
        length = encode(&var, general, size, 1);
        encoded += length > 0;
        different += encode(&var, ours, size, 0) != length ||
            memcmp(ours + size - length, general + size - length, length) != 0;
        free(ours);
        free(general);
    }
    OKF(encoded > CASES / 2 && encoded < CASES, ("%d varbinds fit their buffer", encoded));
    OKF(different == 0, ("%d differ", different));

    PLAN(__test_counter);
    return 0;
}

#else

int
main(void)
{
    puts("1..0 # SKIP reverse encoding is not configured");
    return 0;
}

#endif
