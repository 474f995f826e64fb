"""What a source build lacks against a distribution's package."""

import re
import textwrap
from pathlib import Path

# By the macro that configure defines when the feature is in.
_FEATURES = {
    "NETSNMP_EMBEDDED_PERL": "embedded Perl",
    "USING_UCD_SNMP_LMSENSORSMIB_MODULE": "lm-sensors",
    "NETSNMP_TRANSPORT_TLSTCP_DOMAIN": "TLS",
    "NETSNMP_TRANSPORT_DTLSUDP_DOMAIN": "DTLS",
    "NETSNMP_USE_LIBWRAP": "TCP wrappers (hosts.allow and hosts.deny)",
    "USING_MIBII_MTA_SENDMAIL_MODULE": "the sendmail MIB",
    "NETSNMP_USE_MYSQL": "MySQL logging in snmptrapd",
}
_HEADERS = ("include/net-snmp/net-snmp-config.h", "include/net-snmp/agent/mib_module_config.h")


def shortfall(tree: Path) -> str:
    """A note on a configured tree, or nothing if it lacks nothing."""
    headers = "".join((tree / header).read_text(errors="replace") for header in _HEADERS)
    defined = set(re.findall(r"(?m)^#\s*define\s+(\w+)", headers))
    missing = [feature for macro, feature in _FEATURES.items() if macro not in defined]
    if not missing:
        return ""
    return textwrap.fill(
        f"Unlike Debian's package, this build lacks: {', '.join(missing)}. "
        "docs/packaging.md has the flags that add them; make package keeps them all.",
        width=80,
    )
