"""Fetches Net-SNMP, applies the series, builds it and exports it.

A source (sources) is imported into one git object store (store). The patch
files (patches) become one commit each on top of it (series), and the last
commit is synced by content into a lasting tree (tree) that is built (build).
"""
