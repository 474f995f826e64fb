"""A Debian root, booted with its own systemd on a Host. What it writes is thrown away."""

import contextlib
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness import Host, HostError, wait_until

BOOT_SECONDS = 180


class Booted(contextlib.ExitStack):
    """`binds` gives the directory of this machine that each path in the root leads to."""

    def __init__(self, host: Host, root: Path, binds: Mapping[str, Path]) -> None:
        super().__init__()
        self.host = host
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="booted-")))
            self._boot(stack, scratch, root, binds)
            self.push(stack.pop_all())

    def _boot(
        self, stack: contextlib.ExitStack, scratch: Path, root: Path, binds: Mapping[str, Path]
    ) -> None:
        for name in ("upper", "work", "root"):
            (scratch / name).mkdir()
        layers = f"lowerdir={root},upperdir={scratch}/upper,workdir={scratch}/work"
        self.host.run("mount", "-t", "overlay", "-o", layers, "overlay", scratch / "root")
        stack.callback(self.host.run, "umount", scratch / "root")
        # nspawn keeps its locks here, and would otherwise ask the machine's systemd for a cgroup.
        self.host.run("mount", "-t", "tmpfs", "tmpfs", "/run")
        self.host.run("mount", "-t", "cgroup2", "cgroup2", "/sys/fs/cgroup")
        cgroup = f"/sys/fs/cgroup/{scratch.name}"
        self.host.run("mkdir", cgroup)
        stack.callback(self.host.run, "find", cgroup, "-depth", "-type", "d", "-delete")

        nspawn = [
            *("systemd-nspawn", "--boot", "--register=no", "--keep-unit", "--console=pipe"),
            *("--capability=CAP_NET_ADMIN", "--resolv-conf=off", "--link-journal=no"),
            f"--directory={scratch}/root",
            *(f"--bind={outside}:{inside}" for inside, outside in binds.items()),
        ]
        in_cgroup = ["sh", "-c", f'echo $$ >{cgroup}/cgroup.procs && exec "$@"', "sh"]
        console = stack.enter_context((scratch / "console").open("w"))
        process = subprocess.Popen(
            self.host.command([*in_cgroup, *nspawn]),
            stdin=subprocess.DEVNULL,
            stdout=console,
            stderr=console,
        )
        stack.callback(process.wait)
        stack.callback(process.send_signal, signal.SIGTERM)

        def is_up() -> bool:
            if process.poll() is not None:
                raise HostError(f"the root did not boot:\n{(scratch / 'console').read_text()}")
            init = ["pgrep", "--exact", f"--parent={process.pid}", "systemd"]
            self.pid = self.host.run(*init, check=False).strip()
            state = self.pid and self.sh("systemctl is-system-running --wait", check=False)
            return state.strip() in ("running", "degraded")

        wait_until(is_up, "systemd to start", BOOT_SECONDS)

    def sh(self, script: str, user: str = "root", check: bool = True) -> str:
        """Run it as in a login shell, and return all that it printed."""
        if user != "root":
            script = shlex.join(["runuser", "--login", user, "--command", f"set -e; {script}"])
        done = subprocess.run(
            ["nsenter", f"--target={self.pid}", "--all", "--root", "--wd", "sh", "-ec", script],
            env={
                "PATH": "/usr/sbin:/usr/bin",
                "HOME": "/root",
                "DEBIAN_FRONTEND": "noninteractive",
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if check and done.returncode:
            raise HostError(f"{script}\nfailed:\n{done.stdout}")
        return done.stdout

    def write(self, path: str, content: str) -> None:
        self.sh(f"mkdir -p {Path(path).parent}; printf %s {shlex.quote(content)} >{path}")
