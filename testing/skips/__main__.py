"""Print the files that hold the tests which the list leaves to the virtual machine."""

from . import RUN_IN_VM

print(*sorted({entry.file for entry in RUN_IN_VM}))
