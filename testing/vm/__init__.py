"""A virtual machine that runs our tests under another kernel."""
