"""Jupyter kernels that start with the large libraries loaded, which saves a second a notebook.

Each is a fork of one process that has run no notebook, so they still share no state.
"""

import multiprocessing
import os
import sys
import threading
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

# Notebooks already run side by side, so each keeps to one core. NumPy reads these as it loads.
ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def kernel_manager() -> AsyncKernelManager:
    manager = AsyncKernelManager(kernel_name="python3")
    if sys.platform == "linux":  # Windows cannot fork, and on macOS it is not safe
        manager.provisioner = Forking(kernel_spec=manager.kernel_spec, parent=manager)
    return manager


class Forking(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        self.process = Fork(cmd[cmd.index("-f") :], options["cwd"], options["env"])  # type: ignore[assignment]
        return self.connection_info


class Fork:
    """As much of `subprocess.Popen` as a provisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, arguments: list[str], folder: str, environment: dict[str, str]) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["pkcourse.site.warm_kernel"])
        self.process = context.Process(target=_serve, args=(arguments, folder, environment))
        self.process.start()

    def poll(self) -> int | None:
        return self.process.exitcode

    wait = poll  # a provisioner waits only once it has seen the process end

    def send_signal(self, number: int) -> None:
        if self.process.pid and self.poll() is None:
            os.kill(self.process.pid, number)


def _serve(arguments: list[str], folder: str, environment: dict[str, str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(folder)
    os.environ.update(environment)
    threading.Thread(target=_end_with_the_build, daemon=True).start()
    IPKernelApp.launch_instance(arguments)


def _end_with_the_build() -> None:
    if build := multiprocessing.parent_process():
        build.join()
        os._exit(1)
