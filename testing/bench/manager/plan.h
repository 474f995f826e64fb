/*
 * What each manager asks.  A plan is text, one statement a line:
 *
 *   manager TIMEOUT_US RETRIES INTERVAL_US REPEAT
 *       Starts a manager; the steps that follow are its poll.  An interval
 *       paces its requests, and REPEAT 1 polls again until the run ends.
 *   get OID...
 *   next OID...
 *   set INTEGER OID...
 *   walk REPETITIONS LIMIT OID...
 *       Walks the subtrees side by side, by GETNEXT if REPETITIONS is 0.
 *       A LIMIT other than 0 ends the walk after that many values.
 *   each OID...
 *       One GET for each row that the last walk found.
 */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#define STEP_MAX_OIDS 16

struct name {
    oid             ids[MAX_OID_LEN];
    size_t          len;
};

enum step_kind { STEP_GET, STEP_NEXT, STEP_SET, STEP_WALK, STEP_EACH };

struct step {
    enum step_kind  kind;
    long            repetitions;
    long            limit;
    long            value;
    struct name    *names;
    size_t          name_count;
};

struct script {
    long            timeout_us;
    long            retries;
    long            interval_us;
    long            repeat;
    struct step    *steps;
    size_t          step_count;
};

/* Exits, naming the line, if the plan is malformed. */
struct script  *plan_read(FILE *input, size_t *script_count);

/* Makes room for element number COUNT of ARRAY, or exits. */
void           *array_grow(void *array, size_t count, size_t element_size);

#endif
