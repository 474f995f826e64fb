/* HEADER OpenSSL's contexts are kept only on request, and change no result */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#ifdef NETSNMP_USE_OPENSSL
#include <openssl/crypto.h>
#endif

#define MESSAGE "one message"
#define MESSAGE_LENGTH (sizeof(MESSAGE) - 1)
#define ROUNDS 1000

/* A key is one letter, repeated.  The results come from other programs. */
static const struct known {
    const oid      *protocol;
    char            letter;
    size_t          key_length;
    const char     *result;
} known[] = {
    { usmHMACSHA1AuthProtocol, 'a', 20, "ec93fccc02eda2aebd8007d7" },
    { usmHMACSHA1AuthProtocol, 'b', 20, "ed9ebbd11668d020980d394d" },
#ifndef NETSNMP_DISABLE_MD5
    { usmHMACMD5AuthProtocol, 'a', 16, "9dc71e57637c8a41a1dc5388" },
#endif
#ifdef HAVE_EVP_SHA224
    { usmHMAC192SHA256AuthProtocol, 'a', 32, "e3ce7b18c699ac5a579e234f" },
    { usmHMAC192SHA256AuthProtocol, 'b', 32, "fb9a84857c76b6fe7d38f474" },
#endif
#ifdef HAVE_AES
    { usmAESPrivProtocol, 'a', 16, "35a1c2495ae6e28f632990" },
    { usmAESPrivProtocol, 'b', 16, "e9dd925a044caba9b90183" },
#endif
};

static int
comes_out_right(const struct known *wanted)
{
    u_char          key[32], iv[16], result[32], text[32], *expected = NULL;
    size_t          length = 12, text_length = sizeof(text), room = 0, expected_length = 0;
    int             right;

    memset(key, wanted->letter, sizeof(key));
    memset(iv, 'i', sizeof(iv));
    snmp_hex_to_binary(&expected, &room, &expected_length, 1, wanted->result);
    if (wanted->protocol != usmAESPrivProtocol) {
        right = sc_generate_keyed_hash(wanted->protocol, USM_AUTH_PROTO_SHA_LEN, key,
                                       wanted->key_length, (const u_char *) MESSAGE,
                                       MESSAGE_LENGTH, result, &length) == SNMPERR_SUCCESS;
    } else if (random() % 2) {
        right = sc_encrypt(wanted->protocol, USM_PRIV_PROTO_AES_LEN, key, wanted->key_length,
                           iv, sizeof(iv), (const u_char *) MESSAGE, MESSAGE_LENGTH,
                           result, &length) == SNMPERR_SUCCESS;
    } else {
        right = sc_decrypt(wanted->protocol, USM_PRIV_PROTO_AES_LEN, key, wanted->key_length,
                           iv, sizeof(iv), expected, expected_length,
                           text, &text_length) == SNMPERR_SUCCESS &&
            text_length == MESSAGE_LENGTH && memcmp(text, MESSAGE, MESSAGE_LENGTH) == 0;
        free(expected);
        return right;
    }
    right = right && length == expected_length && memcmp(result, expected, length) == 0;
    free(expected);
    return right;
}

static void
check_results(void)
{
    int             i, wrong = 0;

    for (i = 0; i < ROUNDS; i++)
        wrong += !comes_out_right(&known[random() % (sizeof(known) / sizeof(known[0]))]);
    OKF(wrong == 0, ("%d of %d are wrong, in a random order of keys and protocols",
                     wrong, ROUNDS));
}

#if OPENSSL_VERSION_NUMBER >= 0x30000000L
static long     openssl_blocks;

static void    *
counted_realloc(void *block, size_t size, const char *file, int line)
{
    (void) file, (void) line;
    openssl_blocks += (size != 0) - (block != NULL);
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

static void    *
counted_malloc(size_t size, const char *file, int line)
{
    return counted_realloc(NULL, size, file, line);
}

static void
counted_free(void *block, const char *file, int line)
{
    counted_realloc(block, 0, file, line);
}

int
main(void)
{
    long            unkept;

    CRYPTO_set_mem_functions(counted_malloc, counted_realloc, counted_free);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
    srandom(1);
    check_results();
    unkept = openssl_blocks;

    sc_keep_contexts();
    check_results();
    OKF(openssl_blocks > unkept, ("%ld blocks are kept on request", openssl_blocks - unkept));

    snmp_shutdown("test");
    OKF(openssl_blocks == unkept, ("%ld outlast snmp_shutdown()", openssl_blocks - unkept));
    check_results();
    OKF(openssl_blocks == unkept, ("%ld are kept after it", openssl_blocks - unkept));

    PLAN(__test_counter);
    return 0;
}
#else
int
main(void)
{
    srandom(1);
    sc_keep_contexts();
    check_results();

    PLAN(__test_counter);
    return 0;
}
#endif
