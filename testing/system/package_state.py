"""The options with which snmpd-dense(8) has either agent report its choice."""

CURRENT, FALLBACK, KEPT = 1, 2, 3
NS_MIRROR_PACKAGE = ".1.3.6.1.4.1.8072.9999.1161.30"


def package_options(
    state: int = CURRENT, base: str = "5.9.3-2", installed: str = "5.9.3-2"
) -> list[str]:
    values = (f"integer {state}", f"octet_str {base}", f"octet_str {installed}")
    return [f"--override={NS_MIRROR_PACKAGE}.{n}.0 {value}" for n, value in enumerate(values, 1)]
