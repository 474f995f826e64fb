"""Every scenario, in an order that lets neighbours share a host."""

from collections.abc import Callable

from ..lab import Lab
from ..results import Result
from . import (
    audit,
    bridges,
    contexts,
    disks,
    everything,
    links,
    mounts,
    parking,
    polling,
    processes,
    recovery,
    requests,
    route_costs,
    routes,
    scale,
    scripts,
    sockets,
    traps,
    values,
)

SCENARIOS: dict[str, Callable[[Lab], Result]] = {
    "small": links.small,
    "requests": requests.requests,
    "taps": links.taps,
    "reload": links.reload,
    "dense": links.dense,
    "link-churn": links.churn,
    "recovery": recovery.recovery,
    "audit": audit.audit,
    "link-cycle": links.cycle,
    "pollers": polling.pollers,
    "managers": polling.managers,
    "traps": traps.traps,
    "scaling": scale.scaling,
    "link-values": values.link_values,
    "largest": scale.largest,
    "route-values": values.route_values,
    "routes": routes.first_answer,
    "routes-unasked": routes.unasked,
    "route-churn": routes.churn,
    "route-flap": routes.flap,
    "audit-large": audit.large,
    "parking": parking.parking,
    "mounts": mounts.mounts,
    "scripts": scripts.scripts,
    "route-costs": route_costs.route_costs,
    "sockets": sockets.sockets,
    "processes": processes.processes,
    "disks": disks.disks,
    "bridges": bridges.bridges,
    # Before `contexts`, whose namespaces the kernel goes on removing in the background.
    "creation": contexts.creation,
    "contexts": contexts.contexts,
    "everything": everything.everything,
}
