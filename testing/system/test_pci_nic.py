"""A NIC on a PCI bus, which only the guest of `make check-vm` has to spare."""

import os
import subprocess

import pytest

from harness import STOCK, mib

NIC = os.environ.get("GUEST_SPARE_NIC")
COLUMNS = (
    *(mib.ifDescr, mib.ifName, mib.ifType, mib.ifMtu, mib.ifPhysAddress),
    *(mib.ifSpeed, mib.ifHighSpeed, mib.ifAdminStatus, mib.ifConnectorPresent),
)
TRUE = 1


@pytest.mark.skipif(not NIC, reason="needs the emulated NIC of `make check-vm`")
def test_a_pci_nic_is_described_as_stock_describes_it(host, agents):
    early = agents.start()
    subprocess.run(["ip", "link", "set", "dev", NIC, "netns", str(host.pid)], check=True)
    index = host.index(NIC)

    def row(client):
        return client.get(*(column(index) for column in COLUMNS))

    def description_that_both_give():
        stock = agents.start(build=STOCK)
        assert row(agents.start()) == row(stock)
        return stock.value(mib.ifDescr(index))

    early.converges(row, row(agents.start(build=STOCK)))
    assert agents.start("netlinkDetail full").value(mib.ifConnectorPresent(index)) == TRUE

    # Some releases use libpci only where /proc/bus/pci exists, and others only where it does not.
    descriptions = {description_that_both_give()}
    host.run("mount", "-t", "tmpfs", "tmpfs", "/proc/bus")
    descriptions.add(description_that_both_give())
    assert descriptions - {NIC.encode()}, "stock gave no PCI name: was it built without libpci?"
