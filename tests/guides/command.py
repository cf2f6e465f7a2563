"""What `texsense` runs in a page's shell: the real command, forked, with no backbone.

It imports nothing of Texsense, so that it starts at once.
"""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from tests.forking.client import ForkedCommand, can_fork


def with_stand_ins(recipes, folder):
    """A name that the folder lacks stays, so that the command refuses it if it is wrong."""
    files = {name: folder / f"{name}.toml" for name in recipes.split(",")}
    return ",".join(str(file) if file.exists() else name for name, file in files.items())


if __name__ == "__main__":
    program, folder, *given = sys.argv[1:]
    args = [
        with_stand_ins(word, Path(folder)) if option == "--recipe" else word
        for option, word in pairwise([None, *given])
    ]
    start = ForkedCommand if can_fork({}, {}) else subprocess.Popen
    sys.exit(start([program, *args], env=dict(os.environ)).wait())
