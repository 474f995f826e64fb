/* For handlers whose values come from a peer: a proxied agent, a subagent or a SMUX peer. */
#ifndef NETSNMP_PEER_ANSWERS_H
#define NETSNMP_PEER_ANSWERS_H

/* A table that is out of order takes a few; a manager may know how to walk it. */
#define MOST_STEPS_BACK 1000

/*
 * The agent searches on for as long as the view hides what it finds.  Call this with each name
 * that is to replace a request's.  Once the search is taken to have no end, it fails the request,
 * leaves it no value, and returns 1.
 */
NETSNMP_STATIC_INLINE int
netsnmp_search_goes_round(netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request,
                          const oid *name, size_t length)
{
    const netsnmp_variable_list *asked = request->requestvb;
    unsigned       *steps;

    if ((reqinfo->mode != MODE_GETNEXT && reqinfo->mode != MODE_GETBULK) ||
        snmp_oid_compare(name, length, asked->name, asked->name_length) > 0)
        return 0;
    steps = (unsigned *) netsnmp_agent_get_list_data(reqinfo, "steps back");
    if (!steps && (steps = (unsigned *) calloc(1, sizeof(*steps))) != NULL)
        netsnmp_agent_add_list_data(reqinfo, netsnmp_create_data_list("steps back", steps, free));
    if (steps && ++*steps <= (unsigned) (MOST_STEPS_BACK + reqinfo->asp->vbcount))
        return 0;
    snmp_set_var_typed_value(request->requestvb, ASN_NULL, NULL, 0);
    netsnmp_request_set_error(request, SNMP_ERR_GENERR);
    return 1;
}

#endif /* NETSNMP_PEER_ANSWERS_H */
