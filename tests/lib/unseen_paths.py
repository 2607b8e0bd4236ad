"""Usage: unseen_paths.py LOG TRACE

Prints each path in the output of `strace -f -y` that the observer's log does not account for.
"""

import os
import re
import struct
import sys

# What the C library or an emulator looks at on its own behalf.
INTERNAL = re.compile(
    r"^/(proc|sys|dev)(/|$)|^/etc/(ld\.so\.cache|localtime|nsswitch|passwd|group)"
    r"|/(locale|gconv|zoneinfo|selinux)(/|$)|/libnss_\w+\.so"
    r"|^/etc/qemu-binfmt/"
)
# An older strace does not say which folder AT_FDCWD is.
CALL = re.compile(r'^(\d+) +(\w+)\((?:\w+(?:<([^>]*)>)?, )?"([^"]+)"')


def logged_paths(name):
    with open(name, "rb") as log:
        used = struct.unpack("Q", log.read(8))[0]
        log.seek(8 + 4096)
        data = log.read(used)
    paths, offset = set(), 0
    while offset < used:
        kind = chr(struct.unpack_from("QII", data, offset)[2])
        end = data.index(0, offset + 16)
        if kind in "RWDAPLNKSE":
            paths.add((kind, os.path.abspath(data[offset + 16:end].decode())))
        offset = end + 1
    return paths


def main():
    logged = logged_paths(sys.argv[1])
    exact = {path for _, path in logged}
    # realpath looks at each folder on the way to a path.
    on_the_way = set()
    for path in exact | set(os.environ["PATH"].split(":")):
        for spelling in (path, os.path.realpath(path)):
            while spelling not in on_the_way:
                on_the_way.add(spelling)
                spelling = os.path.dirname(spelling)
    unseen, loading = set(), set()
    with open(sys.argv[2], encoding="utf-8") as trace:
        for line in trace:
            call = CALL.match(line)
            if call is None or call[2] in ("getcwd", "statfs", "symlink", "symlinkat"):
                continue
            # The loader runs before the observer, which then logs the libraries that it chose.
            if call[2] == "execve" and " = -1 " not in line:
                loading.add(call[1])
            elif call[1] in loading:
                if call[4] == os.path.abspath(sys.argv[1]):
                    loading.remove(call[1])
                continue
            path = os.path.abspath(os.path.join(call[3] or "", call[4]))
            known = path in exact or os.path.realpath(path) in exact or INTERNAL.search(path)
            if call[2] in ("readlink", "readlinkat", "lstat") or os.path.isdir(path):
                known = known or path in on_the_way
            # A search of PATH is observed by what it finds.
            searches = call[2] == "execve" or (call[2].startswith("faccessat") and "X_OK" in line)
            if searches and os.path.dirname(path) in on_the_way:
                names = map(os.path.basename, exact)
                known = known or not os.path.exists(path) or os.path.basename(path) in names
            if not known and path != os.path.abspath(sys.argv[1]):
                unseen.add(f"{call[2]} {path}")
    print("\n".join(sorted(unseen)), end="")


main()
