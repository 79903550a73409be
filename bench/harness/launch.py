"""Run a command, and write its time and peak memory to a file.

A child's peak memory starts at its parent's, so the parent must be this small
script and not the harness. Usage: launch.py REPORT CORES COMMAND...
"""

import os
import sys
import time


def main() -> int:
    report, cores, *command = sys.argv[1:]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(cores) :])
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - start
    with open(report, "w") as file:
        print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
