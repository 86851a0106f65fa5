"""A build back end that hands pip DGL's own wheel, tagged for any Python 3.

The last wheel is tagged for Python 3.11. Only an optional speed-up in it is tied to that version: without it, DGL
calls its C library through ctypes.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DOWNLOAD = ["pip", "download", "dgl==1.1.3", "--no-deps", "--python-version=3.11", "--only-binary=:all:"]
RETAG = ["wheel", "tags", "--python-tag=py3", "--abi-tag=none", "--remove"]


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", *DOWNLOAD, "--dest", folder], check=True)
        subprocess.run([sys.executable, "-m", *RETAG, *Path(folder).iterdir()], check=True)
        [wheel] = Path(folder).iterdir()
        shutil.move(wheel, Path(wheel_directory) / wheel.name)
        return wheel.name
