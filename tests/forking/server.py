"""Imports Texsense once, then forks a process for each command that a test starts.

It runs as a script, given a listening socket and the modules to import. It has one thread and
opens no library, so a fork inherits nothing but modules.
"""

import atexit
import fcntl
import gc
import importlib
import json
import multiprocessing.util
import os
import select
import socket
import sys
import threading
import traceback
from contextlib import suppress

set_by_imports = {}


def serve(listener, modules):
    """Ends when standard input closes. Imports nothing until a test wants a command."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        if modules:
            preload(modules)
            modules = None
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                listener.close()
                watch_command(connection)
        reap()
    reap()
    gc.unfreeze()  # or triton reports its frozen objects as leaks


def preload(modules):
    before = set(os.environ.items())
    gc.disable()
    for name in modules:
        with suppress(Exception):  # it fails again in the command, where the test shows why
            importlib.import_module(name)
    gc.freeze()  # or each fork's first collection would copy every page
    gc.enable()
    set_by_imports.update(set(os.environ.items()) - before)


def reap():
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def watch_command(connection):
    """Only a parent can learn how a process ended, so this one passes that on to the test."""
    try:
        if (pid := os.fork()) == 0:
            finish(run_command, connection)
        connection.send(str(os.waitpid(pid, 0)[1]).encode())
    finally:
        os._exit(0)


def run_command(connection):
    connection = socket.socket(fileno=connection.detach())
    request, streams = receive(connection)
    os.chdir(request["cwd"])
    if request["new_session"]:
        os.setsid()
    connection.send(str(os.getpid()).encode())
    connection.close()
    adopt(request, streams)
    if sys.argv[1:2] in (["serve"], ["demo"]):
        fork_worker_in_advance()
    from texsense.cli.main import main

    main()


def fork_worker_in_advance():
    """A server's first worker is forked now, while that is safe. Later ones are really spawned."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if (pid := os.fork()) == 0:
        ours.close()
        finish(run_worker, theirs)
    theirs.close()
    spawn = multiprocessing.util.spawnv_passfds

    def hand_over(path, args, fds):
        if "--multiprocessing-fork" not in args:
            return spawn(path, args, fds)
        multiprocessing.util.spawnv_passfds = spawn
        request = {"code": args[-2], "argv": ["-c", args[-1]], "env": dict(os.environ), "fds": fds}
        with ours:
            socket.send_fds(ours, [json.dumps(request).encode()], fds)
        return pid

    multiprocessing.util.spawnv_passfds = hand_over


def run_worker(connection):
    with connection:
        request, fds = receive(connection)
    adopt(request, fds)
    exec(request["code"], {})


def receive(connection):
    message, fds, _, _ = socket.recv_fds(connection, 1 << 18, 64)
    if not message:
        sys.exit()
    return json.loads(message), fds


def adopt(request, fds):
    """Takes on the arguments, environment and open files that a new process would have had."""
    aside = [fcntl.fcntl(fd, fcntl.F_DUPFD, max(request["fds"]) + 1) for fd in fds]
    for fd in fds:
        os.close(fd)
    for fd, number in zip(aside, request["fds"], strict=True):
        os.dup2(fd, number)
        os.close(fd)
    sys.argv = request["argv"]
    os.environ.clear()
    os.environ.update(request["env"] | set_by_imports)
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        importlib.reload(hub_settings)  # it reads the environment on import


def finish(run, connection):
    """Exits as Python would, but for taking its modules apart, which is slow."""
    status = 1
    try:
        try:
            run(connection)
            status = 0
        except SystemExit as stop:
            if isinstance(stop.code, str):
                print(stop.code, file=sys.stderr)
            else:
                status = stop.code or 0
        except BaseException:
            traceback.print_exc()
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
