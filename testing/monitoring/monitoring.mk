# The tests of queues, connection tracking and the alert rules are in the system suite.
# Debian 12 has promtool in the prometheus package.
#
# needs(check check-system): nftables prometheus prometheus-node-exporter
