"""Runs a model's Python script once for each request, all in one interpreter.

Usage: python3 rerun-script.py SCRIPT [ARGUMENT]... FOLDER

Each run starts as a new process would: the script and its own modules are run afresh, and the
working directory, environment and streams are put back. Only installed packages stay loaded.
Whatever cannot be put back ends the interpreter, and clrig starts another for the next request.
"""

import atexit
import gc
import os
import shlex
import sys
from types import CodeType, ModuleType

CHANNEL = 3  # see model-process.h
INSTALLED = (os.path.dirname(os.__file__) + os.sep, "/site-packages/", "/dist-packages/")

has_exit_handlers = False


def is_own(namespace: "dict[str, object]") -> bool:
    path = namespace.get("__file__")
    return isinstance(path, str) and not any(part in path for part in INSTALLED)


def watch_exit_handlers() -> None:
    register = atexit.register

    def watched(*args: object, **keywords: object) -> object:
        global has_exit_handlers
        has_exit_handlers |= is_own(sys._getframe(1).f_globals)
        return register(*args, **keywords)

    atexit.register = watched


def has_threads() -> bool:
    threading = sys.modules.get("threading")
    return threading is not None and sum(not t.daemon for t in threading.enumerate()) > 1


def run(code: CodeType, main: ModuleType) -> None:
    try:
        exec(code, vars(main))
    except SystemExit as stop:
        if stop.code not in (None, 0):
            raise
    except BaseException as error:
        error.__traceback__ = error.__traceback__.tb_next  # leaves this file out
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


def unload(main: ModuleType, installed: "set[str]") -> bool:
    """Drops the user's modules, which closes the files that they left open. False if it cannot."""
    own = []
    added = sys.modules.keys() - installed
    for name in added:
        if is_own(getattr(sys.modules[name], "__dict__", {})):
            own.append(name)
        else:
            installed.add(name)
    if not all(sys.modules[name].__file__.endswith(".py") for name in own):
        return False
    for module in [main, *map(sys.modules.pop, own)]:
        vars(module).clear()
    gc.collect()
    if len(added) > len(own):
        gc.freeze()  # so that later collections pass over the packages
    return True


def serve(script: str, arguments: "list[str]", folder: str) -> None:
    channel = open(os.dup(CHANNEL), "r+b", buffering=0)
    os.close(CHANNEL)
    if sys.path and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    with open(script, "rb") as file:
        code = compile(file.read(), os.path.abspath(script), "exec", dont_inherit=True)
    pid, here, environment, path = os.getpid(), os.getcwd(), dict(os.environ), sys.path[:]
    streams = sys.stdin, sys.stdout, sys.stderr
    installed = set(sys.modules)
    watch_exit_handlers()

    while True:
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = code.co_filename
        sys.argv = [script, *arguments, folder]
        run(code, main)
        if has_exit_handlers or has_threads() or os.getpid() != pid:
            return
        if any(stream.closed for stream in streams):
            return
        sys.stdin, sys.stdout, sys.stderr = streams
        if not unload(main, installed):
            return
        sys.stdout.flush()
        sys.stderr.flush()
        os.chdir(here)
        sys.path[:] = path
        if os.environ != environment:
            os.environ.clear()
            os.environ.update(environment)

        channel.write(b"\n")
        line = channel.readline()
        if not line:
            os._exit(0)
        arguments = shlex.split(os.fsdecode(line)) if line.strip() else []


this_module = sys.modules["__main__"]  # kept alive while the script takes its name
if not os.path.isfile(sys.argv[1]):  # a folder, an archive or nothing: Python knows what to do
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
serve(sys.argv[1], sys.argv[2:-1], sys.argv[-1])
