"""What the tests need to hold the mirror to the kernel.

    operations ─▶ kernel ─▶ snapshot ─▶ expected ─▶ compare ◀─ the agent's walks

`trial` runs random operations through that loop, and `shrink` cuts a failing
trial down. `shim` makes the kernel look older, or memory scarcer, than it is.
"""
