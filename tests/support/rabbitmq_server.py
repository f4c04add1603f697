"""A private RabbitMQ on loopback, from Debian's rabbitmq-server, with all its files in a temporary folder."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

# The commands on the path switch to the system's user and folders.
PROGRAMS = Path("/usr/lib/rabbitmq/bin")
NO_BUSY_WAITING = "+sbwt none +sbwtdcpu none +sbwtdio none"
ON_LOOPBACK = "-kernel inet_dist_use_interface {127,0,0,1}"
USER, PASSWORD = "tester", "s3cret-of-the-broker"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


class RabbitMq:
    """Use it in `with`. Its ports and data last through `stop` and `start`.

    `config` is more of rabbitmq.conf, in which `{tls_port}` stands for a free port.
    """

    def __init__(self, config: str = "") -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="rabbitmq-")
        self.folder = Path(self._temporary.name)
        self.port, self.tls_port, epmd_port, node_port = free_ports(4)
        self.url = f"amqp://{USER}:{PASSWORD}@127.0.0.1:{self.port}"
        self._epmd: subprocess.Popen[bytes] | None = None
        self._node: subprocess.Popen[bytes] | None = None
        (self.folder / "plugins").write_text("[].\n")
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\ndefault_user = {USER}\ndefault_pass = {PASSWORD}\n"
            + config.format(tls_port=self.tls_port)
        )
        self._environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.folder),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_DIST_PORT": str(node_port),
            "RABBITMQ_CONF_ENV_FILE": str(self.folder / "none.conf"),
            "RABBITMQ_CONFIG_FILE": str(self.folder / "rabbitmq.conf"),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(self.folder / "none.config"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(self.folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(self.folder / "data"),
            "RABBITMQ_LOG_BASE": str(self.folder),
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_ALLOW_INPUT": "yes",  # so that the script becomes the node, and signals reach it
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": f"-noinput {NO_BUSY_WAITING} {ON_LOOPBACK}",
            "RABBITMQ_CTL_ERL_ARGS": f"{NO_BUSY_WAITING} {ON_LOOPBACK}",
        }

    def __enter__(self) -> "RabbitMq":
        try:
            self._epmd = self._run("epmd")
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop(signal.SIGKILL)
        if self._epmd:
            self._epmd.kill()
            self._epmd.wait()
        self._temporary.cleanup()

    def _run(self, program: str | Path) -> "subprocess.Popen[bytes]":
        with open(self.folder / "log", "a") as log:
            return subprocess.Popen(
                [program], env=self._environment, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _takes_connections(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> None:
        """Returns once it takes connections."""
        self._node = self._run(PROGRAMS / "rabbitmq-server")
        deadline = time.monotonic() + 240
        while not self._takes_connections():
            if self._node.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"RabbitMQ did not start:\n{self.log()}")
            time.sleep(0.05)

    def send_signal(self, how: int) -> None:
        assert self._node
        self._node.send_signal(how)

    def stop(self, how: int = signal.SIGTERM) -> None:
        if self._node:
            self._node.send_signal(how)
            self._node.wait()
        self._node = None

    def restart(self, how: int = signal.SIGTERM) -> None:
        self.stop(how)
        self.start()

    def control(self, *arguments: str) -> str:
        """Runs rabbitmqctl, which takes a second or two."""
        command = [str(PROGRAMS / "rabbitmqctl"), "--quiet", *arguments]
        return subprocess.run(command, env=self._environment, check=True, capture_output=True, text=True).stdout

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")
