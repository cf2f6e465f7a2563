"""OpenEXR runs in a child process.

On a damaged file its C code prints to standard output and error. That can't be switched off, nor
redirected for one thread alone, and it would spoil a command's JSON.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from texsense.vision.decoding import refusals
from texsense.vision.decoding.raster import Raster, Request


def read(request: Request) -> Raster:
    with TemporaryDirectory(prefix="texsense-") as folder:
        path = Path(folder, "image.exr")
        with path.open("wb") as copy:
            shutil.copyfileobj(request.stream, copy)
        command = [sys.executable, "-P", "-m", f"{__package__}.exr_child", str(path)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
            assert child.stdin
            assert child.stdout
            header = json.loads(child.stdout.readline())
            if "unsupported" in header:
                raise refusals.unsupported(header["unsupported"], "Save it as a flat RGB EXR.")
            request.admit(header["pixels"])
            child.stdin.write(b"decode")
            child.stdin.close()
            mode, size = json.loads(child.stdout.readline())
            image = Image.frombytes(mode, size, child.stdout.read())
    return Raster(image, image.size)
