"""What netlinkStableIndexes promises of a run, judged from its script and from ifName alone."""

import re
from collections.abc import Iterable

from .snapshot import Snapshot

RENAME = re.compile(r"link set dev (\S+) name (\S+)")


class Promises:
    """Unless a rename has touched it, a name has one ifIndex, and that ifIndex no other name."""

    def __init__(self) -> None:
        self._if_indexes: dict[tuple[str, str], int] = {}

    def note(self, lines: Iterable[str]) -> None:
        renamed = {name for line in lines for pair in RENAME.findall(line) for name in pair}
        self._if_indexes = {
            link: if_index for link, if_index in self._if_indexes.items() if link[1] not in renamed
        }

    def broken_by(self, shown: Snapshot) -> list[str]:
        owners = {if_index: link for link, if_index in self._if_indexes.items()}
        broken = []
        for one in shown.links:
            link = one.kind, one.name
            if (before := self._if_indexes.setdefault(link, one.index)) != one.index:
                broken.append(f"ifTable[{one.index}] is {link}, which had {before}")
            if owners.get(one.index, link) != link:
                broken.append(f"ifTable[{one.index}] is {link}, and was {owners[one.index]}")
        return broken
