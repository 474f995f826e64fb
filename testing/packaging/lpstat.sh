#!/bin/sh
# The lpstat of `make check-other-readers`. A test puts its commands in the agent's environment.
eval "${LPSTAT-}"
