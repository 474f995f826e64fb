/* The steps that plan.h describes. */

#include "poller.h"

#include <err.h>
#include <stdlib.h>

/* Where a walk stands in each of the subtrees that it has not yet left. */
struct walk {
    const struct name *roots[STEP_MAX_OIDS];
    struct name     cursors[STEP_MAX_OIDS];
    size_t          count;
};

static int
is_exception(const netsnmp_variable_list *var)
{
    return var->type == SNMP_NOSUCHOBJECT || var->type == SNMP_NOSUCHINSTANCE
        || var->type == SNMP_ENDOFMIBVIEW;
}

/*
 * Returns a response that carries values, or NULL.  The number is a GETBULK's
 * repetitions, or a SET's value.
 */
static netsnmp_pdu *
ask(struct poller *poller, int command, long number,
    const struct name *names, size_t count)
{
    struct client  *client = &poller->client;
    netsnmp_pdu    *request = snmp_pdu_create(command), *response;
    size_t          i, sample = client->requests;

    if (!request)
        errx(EXIT_FAILURE, "out of memory");
    if (command == SNMP_MSG_GETBULK) {
        request->non_repeaters = 0;
        request->max_repetitions = number;
    }
    for (i = 0; i < count; i++)
        if (command == SNMP_MSG_SET)
            snmp_pdu_add_variable(request, names[i].ids, names[i].len,
                                  ASN_INTEGER, &number, sizeof(number));
        else
            snmp_add_null_var(request, names[i].ids, names[i].len);
    response = client_ask(client, request);
    if (client->requests > sample &&
        client->waits[sample] > poller->slowest_wait) {
        poller->slowest_wait = client->waits[sample];
        poller->slowest_name = names[0];
    }
    if (!response) {
        poller->cut_off = run_is_over();
    } else if (response->command != SNMP_MSG_RESPONSE || response->errstat ||
               !response->variables) {
        poller->errors++;
        snmp_free_pdu(response);
        return NULL;
    }
    return response;
}

static int
fetch(struct poller *poller, int command, const struct name *names,
      size_t count)
{
    netsnmp_pdu    *response = ask(poller, command, 0, names, count);
    const netsnmp_variable_list *var;

    if (!response)
        return 0;
    for (var = response->variables; var; var = var->next_variable) {
        if (is_exception(var))
            poller->missing++;
        else
            poller->values++;
        if (var->type == ASN_INTEGER || var->type == ASN_GAUGE)
            poller->last_integer = *var->val.integer;
    }
    snmp_free_pdu(response);
    return 1;
}

static void
fetch_each_row(struct poller *poller, const struct step *step)
{
    size_t          i, row;

    for (i = 0; i < step->name_count; i++) {
        struct name     instance = step->names[i];

        instance.len++;
        for (row = 0; row < poller->row_count; row++) {
            instance.ids[instance.len - 1] = poller->rows[row];
            if (!fetch(poller, SNMP_MSG_GET, &instance, 1))
                return;
        }
    }
}

/* Moves a cursor to VAR.  Returns 0 once the subtree has ended. */
static int
advance(struct poller *poller, const struct name *root, struct name *cursor,
        const netsnmp_variable_list *var)
{
    size_t          i;

    if (is_exception(var) ||
        netsnmp_oid_is_subtree(root->ids, root->len, var->name,
                               var->name_length))
        return 0;
    if (snmp_oid_compare(var->name, var->name_length, cursor->ids,
                         cursor->len) <= 0) {
        poller->errors++;
        return 0;
    }
    for (i = root->len; i < var->name_length; i++)
        cursor->ids[i] = var->name[i];
    cursor->len = var->name_length;
    poller->values++;
    poller->rows = array_grow(poller->rows, poller->row_count,
                              sizeof(*poller->rows));
    poller->rows[poller->row_count++] = cursor->ids[cursor->len - 1];
    return 1;
}

static void
take_response(struct poller *poller, struct walk *walk,
              const netsnmp_pdu *response)
{
    const netsnmp_variable_list *var;
    int             ended[STEP_MAX_OIDS] = { 0 };
    size_t          i = 0, kept = 0;

    for (var = response->variables; var; var = var->next_variable) {
        if (!ended[i])
            ended[i] = !advance(poller, walk->roots[i], &walk->cursors[i], var);
        i = (i + 1) % walk->count;
    }
    for (i = 0; i < walk->count; i++) {
        if (ended[i])
            continue;
        if (kept != i) {
            walk->roots[kept] = walk->roots[i];
            walk->cursors[kept] = walk->cursors[i];
        }
        kept++;
    }
    walk->count = kept;
}

static void
walk_subtrees(struct poller *poller, const struct step *step)
{
    int             command =
        step->repetitions ? SNMP_MSG_GETBULK : SNMP_MSG_GETNEXT;
    struct walk     walk;

    for (walk.count = 0; walk.count < step->name_count; walk.count++) {
        walk.roots[walk.count] = &step->names[walk.count];
        walk.cursors[walk.count] = step->names[walk.count];
    }
    poller->row_count = 0;
    while (walk.count &&
           (step->limit == 0 || poller->row_count < (size_t) step->limit)) {
        netsnmp_pdu    *response =
            ask(poller, command, step->repetitions, walk.cursors, walk.count);

        if (!response)
            return;
        take_response(poller, &walk, response);
        snmp_free_pdu(response);
    }
}

static void
take_step(struct poller *poller, const struct step *step)
{
    switch (step->kind) {
    case STEP_GET:
        fetch(poller, SNMP_MSG_GET, step->names, step->name_count);
        break;
    case STEP_NEXT:
        fetch(poller, SNMP_MSG_GETNEXT, step->names, step->name_count);
        break;
    case STEP_SET:
        snmp_free_pdu(ask(poller, SNMP_MSG_SET, step->value, step->names,
                          step->name_count));
        break;
    case STEP_WALK:
        walk_subtrees(poller, step);
        break;
    case STEP_EACH:
        fetch_each_row(poller, step);
        break;
    }
}

static void
poll_once(struct poller *poller)
{
    const struct script *script = poller->client.script;
    size_t          i, late_before = poller->client.late;

    for (i = 0; i < script->step_count && !poller->cut_off; i++)
        take_step(poller, &script->steps[i]);
    if (poller->client.late > late_before) {
        poller->polls++;
    } else if (!poller->cut_off) {
        poller->polls++;
        poller->polls_in_time++;
    }
}

void *
poller_run(void *argument)
{
    struct poller  *poller = argument;

    poller->started = now();
    do
        poll_once(poller);
    while (poller->client.script->repeat && !run_is_over());
    poller->ended = now();
    return NULL;
}
