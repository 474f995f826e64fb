/* ifTable and ifXTable, and the rows that stock's code finds in them. */
config_require(netlink-mirror);
config_require(netlink-mirror/mib/if_table);
config_require(netlink-mirror/links/interfaces/container);
config_require(netlink-mirror/links/interfaces/stock_rows);
