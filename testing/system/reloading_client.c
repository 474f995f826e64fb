/*
 * Loads the library, makes an SNMPv3 request, shuts down and unloads it, again
 * and again.  Prints the bytes lost in a round, and the keys left in the heap.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#define ROUNDS 10
#define KEY_LENGTH 20
#define CALL(function) ((__typeof__(&(function))) dlsym(library, #function))

static void
ask(void *library, char *address, u_char *key)
{
    static const oid up_time[] = { 1, 3, 6, 1, 2, 1, 1, 3, 0 };
    char            user[] = "u";
    netsnmp_session settings, *session;
    netsnmp_pdu    *pdu, *response = NULL;

    CALL(init_snmp)("client");
    CALL(snmp_sess_init)(&settings);
    settings.peername = address;
    settings.timeout = 20 * 1000 * 1000L;
    settings.version = SNMP_VERSION_3;
    settings.securityName = user;
    settings.securityNameLen = strlen(user);
    settings.securityLevel = SNMP_SEC_LEVEL_AUTHPRIV;
    settings.securityAuthProto = dlsym(library, "usmHMACSHA1AuthProtocol");
    settings.securityAuthProtoLen = USM_AUTH_PROTO_SHA_LEN;
    settings.securityPrivProto = dlsym(library, "usmAESPrivProtocol");
    settings.securityPrivProtoLen = USM_PRIV_PROTO_AES_LEN;
    memcpy(settings.securityAuthKey, key, KEY_LENGTH);
    memcpy(settings.securityPrivKey, key, KEY_LENGTH);
    settings.securityAuthKeyLen = settings.securityPrivKeyLen = KEY_LENGTH;
    session = CALL(snmp_open)(&settings);
    pdu = CALL(snmp_pdu_create)(SNMP_MSG_GET);
    CALL(snmp_add_null_var)(pdu, up_time, OID_LENGTH(up_time));
    if (!session || CALL(snmp_synch_response)(session, pdu, &response) != STAT_SUCCESS ||
        response->variables->type != ASN_TIMETICKS) {
        CALL(snmp_perror)("no answer");
        exit(1);
    }
    CALL(snmp_free_pdu)(response);
    CALL(snmp_close)(session);
    CALL(snmp_shutdown)("client");
}

static void
read_key(const char *hex, u_char *key)
{
    size_t          i;

    for (i = 0; i < KEY_LENGTH; i++) {
        const char      digits[] = { hex[2 * i], hex[2 * i + 1], '\0' };

        key[i] = (u_char) strtoul(digits, NULL, 16);
    }
}

int
main(int argc, char **argv)
{
    const char     *at = sbrk(0);
    u_char          master_key[KEY_LENGTH], local_key[KEY_LENGTH];
    size_t          before = 0;
    int             round, keys = 0;

    if (argc != 5) {
        fprintf(stderr, "usage: %s LIBRARY ADDRESS MASTER_KEY LOCALIZED_KEY\n", argv[0]);
        return 2;
    }
    read_key(argv[3], master_key);
    read_key(argv[4], local_key);
    for (round = 0; round <= ROUNDS; round++) {
        void           *library = dlopen(argv[1], RTLD_NOW);

        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        ask(library, argv[2], master_key);
        dlclose(library);
        /* The first round also sets up libc and OpenSSL. */
        if (round == 0)
            before = mallinfo2().uordblks;
    }
    /* AES takes the first 16 bytes. */
    for (; at + 16 <= (const char *) sbrk(0); at++)
        keys += memcmp(at, local_key, 16) == 0;
    printf("%ld %d\n", (long) (mallinfo2().uordblks - before) / ROUNDS, keys);
    return 0;
}
