import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def isolated():
    """The start of a command line that runs in a new network namespace, with only loopback."""
    unshare = ["unshare", "--user", "--map-root-user", "--net"]
    if not shutil.which("ip") or subprocess.call([*unshare, "true"]):
        pytest.skip("it needs iproute2, and the right to make a network namespace")
    return [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
