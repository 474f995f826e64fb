/* A PDU as the agent's core hands it to a handler, and a small table to ask. */
#ifndef UNIT_PDU_H
#define UNIT_PDU_H

#include "instance.h"

#include "netlink-mirror/request/served.h"

/* It has one varbind. */
typedef struct {
    netsnmp_pdu     header;
    netsnmp_agent_session asp;
    netsnmp_agent_request_info reqinfo;
    netsnmp_request_info request;
    netsnmp_variable_list var;
} test_pdu;

/* Column 1 is each link's MTU.  Column 2 is `slow_value', and waits while that is 0. */
extern const netsnmp_mirror_table link_table;
extern long     slow_value;
extern const netsnmp_mirror_policy table_policy;

void            begin_pdu(test_pdu *pdu, oid column, oid row);
void            call_handlers(netsnmp_handler_registration *reginfo, test_pdu *pdu, int mode);
void            end_pdu(test_pdu *pdu);

#endif
