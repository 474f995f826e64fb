/*
 * The order of SETs and reads, when some of them wait for a subagent, a proxied agent
 * or a module.  Each answer is one that the SETs, taken one at a time in the order in
 * which they began, could have given.
 *
 * - A request is queued while an earlier or running SET touches what it needs.
 * - A SET does not wait for a read, which may itself be waiting for something that is
 *   dead.  It overtakes the read, whose answer then dates from before the SET.
 * - If such a read goes on to see something that has been set since, it is void, and
 *   is served again once it has stopped waiting.  From then on it has a claim on what
 *   it lost over: later SETs of that do wait for it, so that it ends.
 *
 * A request waits only for earlier ones and for SETs that have begun, which wait for
 * no request.  So there is no deadlock.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_global_vars.h"
#include "request_keys.h"
#include "request_order.h"
#include "retransmissions.h"

#define DATA_NAME "request_order"
/* Behind any one request, so that a flood harms only those that it is queued with. */
#define MOST_HELD_UP 1024
#define LONGEST_QUEUE_MS 300000

/* Part of the request's own data, so it goes with the request however that ends. */
typedef struct record_s {
    struct record_s *prev, *next;
    netsnmp_agent_session *asp;
    int             is_set, may_be_saved;
    /* One that is set aside is delegated, but in no list of the agent's. */
    enum { IN_HANDLERS, DELEGATED, SET_ASIDE, QUEUED } state;
    u_long          turn;
    struct timeval  arrived, queued;
    u_long          queued_ms;  /* not counting the present stay */
    unsigned        held_up;

    netsnmp_keys    touched;
    /* Of a read: its latest pass; what was set since it was overtaken; what it has lost over. */
    netsnmp_keys    pass, overwritten, claims;
    /* What a later SET has kept it from.  That claim lasts only until it gets there. */
    netsnmp_keys    barred;
} record;

unsigned        netsnmp_ordered_requests;

/* Rings, in the order of arrival. */
static record   reads = { .prev = &reads, .next = &reads };
static record   sets = { .prev = &sets, .next = &sets };
#define FOR_EACH(each, ring) for ((each) = (ring).next; (each) != &(ring); (each) = (each)->next)

static netsnmp_agent_session **queue_end = &netsnmp_agent_queued_list;
static int      queue_may_move, has_resumed;
static netsnmp_wait_statistics statistics;
static Netsnmp_Wait_Observer *observer;

/*
 * Records
 */

static u_long
ms_since(const struct timeval *then)
{
    struct timeval  now, passed;

    netsnmp_get_monotonic_clock(&now);
    NETSNMP_TIMERSUB(&now, then, &passed);
    return (u_long) passed.tv_sec * 1000 + passed.tv_usec / 1000;
}

static int
is_read(const netsnmp_agent_session *asp)
{
    return asp->pdu->command == SNMP_MSG_GET || asp->pdu->command == SNMP_MSG_GETNEXT ||
        asp->pdu->command == SNMP_MSG_GETBULK;
}

static record  *
record_of(const netsnmp_agent_session *asp)
{
    return netsnmp_agent_get_list_data(asp->reqinfo, DATA_NAME);
}

static void
end_set(const record *self)
{
    record         *other;

    netsnmp_processing_set = NULL;
    FOR_EACH(other, sets)
        if (other->state != QUEUED) {
            netsnmp_processing_set = other->asp;
            /* What is saved for this one includes what the other may yet undo. */
            other->may_be_saved = 1;
        }
    if (self->may_be_saved && self->asp->status != SNMP_ERR_NOERROR)
        snmp_store_needed(NULL);
    /* The main loop has had its turn to save, and a reload may come next. */
    if (self->asp->flags & SNMP_AGENT_FLAGS_WAITED && netsnmp_running)
        snmp_store_if_needed();
}

static void
free_record(void *data)
{
    record         *self = data;

    self->prev->next = self->next;
    self->next->prev = self->prev;
    netsnmp_ordered_requests--;
    queue_may_move |= self->held_up != 0;
    if (self->asp->flags & SNMP_AGENT_FLAGS_WAITED) {
        statistics.waiting--;
        if (observer)
            observer(ms_since(&self->arrived), self->queued_ms);
    }
    if (self->is_set)
        end_set(self);
    netsnmp_keys_clear(&self->touched);
    netsnmp_keys_clear(&self->pass);
    netsnmp_keys_clear(&self->overwritten);
    netsnmp_keys_clear(&self->claims);
    netsnmp_keys_clear(&self->barred);
    free(self);
}

/* NULL when out of memory. */
static record  *
new_record(netsnmp_agent_session *asp)
{
    static u_long   turns;
    record         *ring = is_read(asp) ? &reads : &sets, *self = calloc(1, sizeof(*self));
    netsnmp_data_list *data = self ? netsnmp_create_data_list(DATA_NAME, self, free_record) : NULL;

    if (!data) {
        free(self);
        return NULL;
    }
    netsnmp_agent_add_list_data(asp->reqinfo, data);
    self->asp = asp;
    self->is_set = ring == &sets;
    self->turn = turns++;
    netsnmp_get_monotonic_clock(&self->arrived);
    self->next = ring;
    self->prev = ring->prev;
    self->prev->next = ring->prev = self;
    netsnmp_ordered_requests++;
    return self;
}

static void
count_wait(netsnmp_agent_session *asp)
{
    if (asp->flags & SNMP_AGENT_FLAGS_WAITED)
        return;
    asp->flags |= SNMP_AGENT_FLAGS_WAITED;
    statistics.waited++;
    statistics.waiting++;
}

/*
 * Who waits for whom
 */

/* NULL stands for a read that has just arrived. */
static int
is_earlier(const record *one, const record *other)
{
    return !other || (long) (one->turn - other->turn) < 0;
}

static int
is_delegated(const netsnmp_request_info *request)
{
    while (request && !request->delegated)
        request = request->next;
    return request != NULL;
}

/* Whether a read has yet to get its values from one of these. */
static int
awaits(const record *reader, const netsnmp_keys *keys)
{
    int             i;

    for (i = 0; i <= reader->asp->treecache_num; i++)
        if (is_delegated(reader->asp->treecache[i].requests_begin) &&
            (i >= reader->pass.count || netsnmp_keys_have(keys, reader->pass.list[i])))
            return 1;
    return 0;
}

static int
has_claim(const record *reader, const netsnmp_keys *keys)
{
    int             i, is_queued = reader->state == QUEUED;

    if (reader->asp->flags & SNMP_AGENT_FLAGS_AGAIN)
        return 0;
    for (i = 0; i < reader->barred.count; i++)
        if (netsnmp_keys_have(keys, reader->barred.list[i]) &&
            (is_queued || !netsnmp_keys_have(&reader->touched, reader->barred.list[i])))
            return 1;
    /* A GET has only one pass, so it comes back to nothing. */
    return netsnmp_keys_overlap(&reader->claims, keys) &&
        (is_queued || reader->asp->pdu->command != SNMP_MSG_GET || awaits(reader, keys));
}

/* A SET that is in its handlers can meet only a request that they have made, and allows none. */
static record  *
blocker_of(record *self, const netsnmp_keys *keys)
{
    record         *other;

    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a ring has no end */
    FOR_EACH(other, sets) {
        if (other == self || (other->state == QUEUED && !is_earlier(other, self)) ||
            (other->state != IN_HANDLERS && !netsnmp_keys_overlap(&other->touched, keys)))
            continue;
        if (self && !self->is_set && is_earlier(self, other))
            netsnmp_keys_add_all(&self->barred, keys, &other->touched);
        return other;
    }
    if (self && self->is_set)
        FOR_EACH(other, reads)
            if (is_earlier(other, self) && has_claim(other, keys))
                return other;
    return NULL;
}

static void
overtake(record *reader, const netsnmp_keys *keys)
{
    if (reader->state == QUEUED || (!reader->overwritten.count && !reader->overwritten.has_all &&
                                    !netsnmp_keys_overlap(&reader->touched, keys)))
        return;
    netsnmp_keys_add_all(&reader->overwritten, keys, NULL);
    if (awaits(reader, keys)) {
        netsnmp_keys_add_all(&reader->claims, &reader->pass, keys);
        reader->asp->flags |= SNMP_AGENT_FLAGS_AGAIN;
    }
    /* Its answer is too old for a manager that uses the request id again. */
    if (!(reader->asp->flags & SNMP_AGENT_FLAGS_AGAIN))
        netsnmp_forget_request(reader->asp);
}

/* A SET that has had the agent to itself gets a record only now.  Returns 0 without memory. */
static int
record_running_set(void)
{
    netsnmp_agent_session *asp = netsnmp_processing_set;
    record         *set;

    if (!asp || sets.next != &sets)
        return 1;
    if ((set = new_record(asp)) != NULL)
        netsnmp_keys_add_set(&set->touched, asp);
    return set != NULL;
}

int
netsnmp_order_set(netsnmp_agent_session *asp)
{
    record         *self, *reader;

    if (!netsnmp_ordered_requests && !netsnmp_processing_set) {
        netsnmp_processing_set = asp;
        return 1;
    }
    if (!record_running_set() ||
        ((self = record_of(asp)) == NULL && (self = new_record(asp)) == NULL))
        return 0;
    netsnmp_keys_add_set(&self->touched, asp);
    if (blocker_of(self, &self->touched)) {
        asp->flags |= SNMP_AGENT_FLAGS_AGAIN;
        return 0;
    }
    FOR_EACH(reader, reads)
        overtake(reader, &self->touched);
    netsnmp_processing_set = asp;
    return 1;
}

static int
new_read_is_blocked(const netsnmp_agent_session *asp)
{
    size_t          key;
    const netsnmp_keys keys = { &key, 1, 1, 0 };
    int             i;

    for (i = 0; sets.next != &sets && i <= asp->treecache_num; i++) {
        key = netsnmp_key_of(asp->treecache[i].subtree);
        if (blocker_of(NULL, &keys))
            return 1;
    }
    return 0;
}

int
netsnmp_order_pass(netsnmp_agent_session *asp)
{
    record         *self = record_of(asp);

    if (self)
        self->state = IN_HANDLERS;
    if (is_read(asp) && !record_running_set())
        return 0;
    /* In a subagent, the phases of a SET come in the order that the master chose. */
    if (!is_read(asp) || (!self && !new_read_is_blocked(asp)))
        return 1;
    if ((asp->flags & SNMP_AGENT_FLAGS_AGAIN) || (!self && (self = new_record(asp)) == NULL))
        return 0;
    netsnmp_keys_of_pass(&self->pass, asp);
    netsnmp_keys_add_all(&self->touched, &self->pass, NULL);
    if (!netsnmp_keys_overlap(&self->pass, &self->overwritten) && !blocker_of(self, &self->pass))
        return 1;
    netsnmp_keys_add_all(&self->claims, &self->pass, &self->overwritten);
    asp->flags |= SNMP_AGENT_FLAGS_AGAIN;
    return 0;
}

int
netsnmp_order_delegated(netsnmp_agent_session *asp)
{
    record         *self;

    record_running_set();
    self = record_of(asp);
    if (!self && is_read(asp)) {
        if ((self = new_record(asp)) == NULL) {
            asp->status = SNMP_ERR_GENERR;
            asp->flags |= SNMP_AGENT_FLAGS_AGAIN | SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS;
            return 0;
        }
        netsnmp_keys_of_pass(&self->pass, asp);
        netsnmp_keys_add_read(&self->touched, asp);
    }
    if (self) {
        self->state = DELEGATED;
        count_wait(asp);
        /* It may have got past its claims, or have held up all while in its handlers. */
        queue_may_move |= self->held_up != 0;
    }
    return 1;
}

/*
 * The queue
 */

/* What the handlers have attached to the request, which ends any wait of theirs. */
static void
free_handlers_data(netsnmp_agent_session *asp)
{
    netsnmp_data_list **at = &asp->reqinfo->agent_data, *data;

    while ((data = *at) != NULL) {
        if (data->free_func == free_record || strcmp(data->name, "netsnmp_pdu_stats") == 0) {
            at = &data->next;
            continue;
        }
        *at = data->next;
        data->next = NULL;
        netsnmp_free_all_list_data(data);
    }
}

/* Makes it as it was when it arrived.  Returns 0 when out of memory. */
static int
rewind_request(netsnmp_agent_session *asp)
{
    netsnmp_variable_list *vars = snmp_clone_varbind(asp->orig_pdu->variables);
    int             i;

    if (!vars && asp->orig_pdu->variables)
        return 0;
    free_handlers_data(asp);
    for (i = 0; i < asp->vbcount; i++)
        netsnmp_free_request_data_sets(&asp->requests[i]);
    SNMP_FREE(asp->requests);
    SNMP_FREE(asp->treecache);
    SNMP_FREE(asp->bulkcache);
    netsnmp_free_cachemap(asp->cache_store);
    asp->cache_store = NULL;
    asp->vbcount = asp->treecache_len = asp->index = 0;
    asp->treecache_num = -1;
    asp->flags &= ~(SNMP_AGENT_FLAGS_AGAIN | SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS);

    snmp_free_varbind(asp->pdu->variables);
    asp->pdu->variables = vars;
    asp->pdu->errstat = asp->orig_pdu->errstat;
    asp->pdu->errindex = asp->orig_pdu->errindex;
    /* Or a late answer from a peer would be taken for one to the next round. */
    if (asp->pdu->version <= SNMP_VERSION_3)
        asp->pdu->transid = snmp_get_next_transid();
    return 1;
}

int
netsnmp_order_again(netsnmp_agent_session *asp)
{
    record         *self = record_of(asp), *blocker;

    if (asp->status != SNMP_ERR_NOERROR)
        return 0;
    blocker = blocker_of(self, &self->touched);
    if ((blocker && blocker->held_up >= MOST_HELD_UP && !(asp->flags & SNMP_AGENT_FLAGS_WAITED)) ||
        !rewind_request(asp)) {
        netsnmp_request_timed_out(asp);
        asp->status = self->is_set ? SNMP_ERR_RESOURCEUNAVAILABLE : SNMP_ERR_GENERR;
        return 0;
    }
    if (blocker)
        blocker->held_up++;
    queue_may_move |= !blocker;
    netsnmp_keys_clear(&self->overwritten);
    self->state = QUEUED;
    netsnmp_get_monotonic_clock(&self->queued);
    count_wait(asp);
    netsnmp_remember_request(asp);
    asp->next = NULL;
    *queue_end = asp;
    queue_end = &asp->next;
    return 1;
}

static void
serve(record *self, int is_overdue)
{
    netsnmp_agent_session *asp = self->asp;

    self->state = IN_HANDLERS;
    self->queued_ms += ms_since(&self->queued);
    netsnmp_keys_clear(&self->touched);
    if (is_overdue) {
        netsnmp_request_timed_out(asp);
        netsnmp_wrap_up_request(asp, SNMP_ERR_GENERR);
    } else if (check_access(asp->pdu) != 0) {
        /* Its sender has lost all rights meanwhile. */
        free_agent_snmp_session(asp);
    } else {
        /* It is about to be counted again. */
        if (asp->pdu->command == SNMP_MSG_GET)
            snmp_increment_statistic_by(STAT_SNMPINGETREQUESTS, -1);
        else if (asp->pdu->command == SNMP_MSG_GETNEXT)
            snmp_increment_statistic_by(STAT_SNMPINGETNEXTS, -1);
        netsnmp_handle_request(asp, SNMP_ERR_NOERROR);
    }
}

static void
move_queue(void)
{
    netsnmp_agent_session **at = &netsnmp_agent_queued_list, *asp;
    record         *self, *blocker;

    FOR_EACH(self, sets)
        self->held_up = 0;
    FOR_EACH(self, reads)
        self->held_up = 0;
    while ((asp = *at) != NULL) {
        self = record_of(asp);
        blocker = blocker_of(self, &self->touched);
        if (blocker && ms_since(&self->arrived) < LONGEST_QUEUE_MS) {
            blocker->held_up++;
            at = &asp->next;
            continue;
        }
        *at = asp->next;
        if (!*at)
            queue_end = at;
        asp->next = NULL;
        serve(self, blocker != NULL);
    }
}

/*
 * Suspended requests, which the agent need not look at on each turn
 */

static int
is_suspended(const netsnmp_agent_session *asp)
{
    int             i, found = 0;

    for (i = 0; i < asp->vbcount; i++) {
        if (asp->requests[i].delegated && asp->requests[i].delegated != REQUEST_IS_SUSPENDED)
            return 0;
        found |= asp->requests[i].delegated;
    }
    return found && !(asp->flags & SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS);
}

static void
set_aside(void)
{
    netsnmp_agent_session **at = &agent_delegated_list, *asp;
    record         *self;

    while ((asp = *at) != NULL) {
        if (!is_suspended(asp) || (self = record_of(asp)) == NULL) {
            at = &asp->next;
            continue;
        }
        *at = asp->next;
        asp->next = NULL;
        self->state = SET_ASIDE;
    }
}

/* At the list's end, which is safe even while the agent goes through it. */
static netsnmp_agent_session **
take_up(record *self, netsnmp_agent_session **end)
{
    if (self->state != SET_ASIDE)
        return end;
    while (*end)
        end = &(*end)->next;
    *end = self->asp;
    self->state = DELEGATED;
    return end;
}

void
netsnmp_resume_request(netsnmp_agent_session *asp)
{
    record         *self = record_of(asp);

    if (!self)
        return;
    take_up(self, &agent_delegated_list);
    has_resumed = 1;
    queue_may_move |= self->held_up != 0;
}

void
netsnmp_resume_all_requests(void)
{
    netsnmp_agent_session **end = &agent_delegated_list;
    record         *self;

    FOR_EACH(self, sets)
        end = take_up(self, end);
    FOR_EACH(self, reads)
        end = take_up(self, end);
}

void
netsnmp_serve_queued_requests(void)
{
    static int      is_serving;

    /* A handler may make a query of its own. */
    if (is_serving)
        return;
    is_serving = 1;
    while (has_resumed || queue_may_move) {
        if (has_resumed) {
            has_resumed = 0;
            netsnmp_check_delegated_requests();
        } else {
            queue_may_move = 0;
            move_queue();
        }
    }
    set_aside();
    is_serving = 0;
}

int
netsnmp_restart_request(netsnmp_agent_session *asp)
{
    /* An AgentX master knows its request by the transaction, which would have to change. */
    if (!is_read(asp) || asp->status != SNMP_ERR_NOERROR || asp->pdu->version > SNMP_VERSION_3 ||
        !record_of(asp))
        return 0;
    /* It may be waiting for something that hangs, for which no SET should. */
    netsnmp_keys_clear(&record_of(asp)->claims);
    free_handlers_data(asp);
    asp->treecache_num = -1;
    asp->flags |= SNMP_AGENT_FLAGS_AGAIN | SNMP_AGENT_FLAGS_CANCEL_IN_PROGRESS;
    netsnmp_resume_request(asp);
    return 1;
}

void
netsnmp_restart_reads_of(const netsnmp_subtree *subtree)
{
    record         *self;
    int             i;

    FOR_EACH(self, reads)
        for (i = 0; self->state != IN_HANDLERS && i <= self->asp->treecache_num; i++) {
            const netsnmp_request_info *request = self->asp->treecache[i].requests_begin;

            while (request && request->subtree != subtree)
                request = request->next;
            if (request)
                netsnmp_restart_request(self->asp);
        }
}

/*
 * Figures
 */

u_long
netsnmp_request_age(const netsnmp_agent_session *asp)
{
    const record   *self = record_of(asp);

    return self ? ms_since(&self->arrived) : 0;
}

void
netsnmp_request_timed_out(netsnmp_agent_session *asp)
{
    statistics.timed_out += !(asp->flags & SNMP_AGENT_FLAGS_TIMED_OUT);
    asp->flags |= SNMP_AGENT_FLAGS_TIMED_OUT;
}

void
netsnmp_get_wait_statistics(netsnmp_wait_statistics *result)
{
    const netsnmp_agent_session *asp;

    *result = statistics;
    if (reads.next != &reads)
        result->longest_ms = ms_since(&reads.next->arrived);
    if (sets.next != &sets)
        result->longest_ms = SNMP_MAX(result->longest_ms, ms_since(&sets.next->arrived));
    for (asp = netsnmp_agent_queued_list; asp; asp = asp->next) {
        const record   *self = record_of(asp);
        u_long          queued_ms = self->queued_ms + ms_since(&self->queued);

        result->longest_queued_ms = SNMP_MAX(result->longest_queued_ms, queued_ms);
    }
}

void
netsnmp_observe_waits(Netsnmp_Wait_Observer *function)
{
    observer = function;
}
