"""Checks the source against the layers of docs/development.md.

check_layers.py source ROOT         includes point one way, what Windows lacks stays in its two homes,
                                    and a type's name means one thing
check_layers.py circles OBJECT...   no files call each other in a circle
"""

import graphlib
import itertools
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# The headers that declare results or look things up in them, and those that these need.
RESULT_TYPES = """advice.h chart.h compute_timing.h execution.h flame.h flow.h loop_timing.h named_place.h
optimize.h pipeline.h profile.h schedule.h slot.h timing.h
memory_model.h transfers.h""".split()

# What each layer may include besides its own: other layers whole, or single headers of include/.
KNOWS = {
    "core": [],
    "lexer": ["core"],
    "analysis": ["core"],
    "sched": ["core", "analysis", "execution.h"],
    "exec": ["core", "pipeline.h", "slot.h", "profile.h", "memory_model.h", "transfers.h"],
    "optimize": ["core", "analysis", "sched"],
    "report": ["core", *RESULT_TYPES],
    "cli": ["core", "lexer", "analysis", "sched", "exec", "optimize", "report"],
}

# The layer that each header of include/ belongs to.
HEADERS = {
    "core": "alloc bytes diag instruction mfc_command name_index opcode portable printer "
    "program relocation statement text",
    "lexer": "lexer",
    "analysis": "alias code_addresses evaluation flow label_jumps liveness registers ssa stack_variables "
    "static_data streams value_tracker",
    "sched": "advice chart compute_timing flame loop_timing memory_model named_place "
    "pipeline profile schedule slot timing transfers",
    "exec": "execution run",
    "optimize": "optimize",
    "report": "compare report",
}
OWNERS = {f"{name}.h": layer for layer, names in HEADERS.items() for name in names.split()}

POSIX_HOMES = ("cli/platform/", "core/support/portable.")
POSIX_CALLS = """alarm dlopen execv execvp fchmod fcntl flock fmemopen fnmatch fork fsync getdelim getline
getrlimit getrusage glob ioctl kill lstat madvise mallopt memmem mkdtemp mkfifo mkstemp mmap nl_langinfo on_exit
open_memstream pipe poll posix_spawn posix_spawnp pread pwrite readlink realpath regcomp renameat2 sbrk setenv
setpgid setrlimit sigaction sigpending sigprocmask strcasestr strndup strsep symlink sysconf unsetenv vfork
waitpid wcswidth wcwidth""".split()
POSIX_HEADERS = (
    "dlfcn fnmatch glob langinfo poll regex spawn sys/ioctl sys/mman sys/resource sys/wait".split()
)

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.M)
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S)
POSIX_CALL = re.compile(rf"(?<![\w.])(?<!->)({'|'.join(POSIX_CALLS)})\s*\(")
TYPE_NAME = re.compile(r"^(?:\} ?|typedef [^(\n]*[ }*]|typedef VECTOR\(.*\) )(\w+);", re.M)


def layer_of(path: Path) -> str | None:
    return OWNERS.get(path.name) if path.parts[0] == "include" else path.parts[0]


def resolve(root: Path, source: Path, name: str) -> Path | None:
    """The project's file that an #include names, which may be one that the build generates."""
    for folder in source.parent, Path("include"), Path():
        if (root / folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return Path(name) if Path(name).parts[0] in KNOWS else None


def may_include(layer: str, header: Path) -> bool:
    is_public = header.parts[0] == "include"
    return layer_of(header) in (layer, *KNOWS[layer]) or (is_public and header.name in KNOWS[layer])


def included_by(root: Path, source: Path) -> Iterator[Path]:
    text = (root / source).read_text() if (root / source).is_file() else ""
    return filter(None, (resolve(root, source, name) for name in INCLUDE.findall(text)))


def check_includes(root: Path, source: Path, layer: str) -> Iterator[str]:
    """A header that the layer knows singly is followed, since its own layer may know more."""
    pending, seen = [source], {source}
    while pending:
        includer = pending.pop()
        for header in included_by(root, includer):
            if layer_of(header) and not may_include(layer, header):
                way = "" if includer == source else f", as it does through {includer}"
                yield f"{source}: {layer} may not include {header}{way}"
            elif header.name in KNOWS[layer] and header not in seen:
                seen.add(header)
                pending.append(header)


def check_portability(source: Path, text: str) -> Iterator[str]:
    names = [name for name in INCLUDE.findall(text) if name.removesuffix(".h") in POSIX_HEADERS]
    names += POSIX_CALL.findall(COMMENT_OR_LITERAL.sub(" ", text))
    for name in sorted(set(names)):
        yield f"{source}: Windows lacks {name}; it belongs in {' or '.join(home + '*' for home in POSIX_HOMES)}"


def check_type_names(source: Path, text: str, homes: dict[str, Path]) -> Iterator[str]:
    for name in TYPE_NAME.findall(text):
        if homes.setdefault(name, source) != source:
            yield f"{source}: {name} already names a type in {homes[name]}"


def check_source(root: Path) -> Iterator[str]:
    type_homes: dict[str, Path] = {}
    for path in sorted(path for folder in [*KNOWS, "include"] for path in (root / folder).rglob("*")):
        if path.suffix not in (".c", ".h", ".l", ".y", ".def"):
            continue
        source, text = path.relative_to(root), path.read_text()
        if layer := layer_of(source):
            yield from check_includes(root, source, layer)
        else:
            yield f"{source}: add it to HEADERS in {Path(__file__).name}, under its layer"
        if not source.as_posix().startswith(POSIX_HOMES):
            yield from check_portability(source, text)
        yield from check_type_names(source, text, type_homes)


def check_circles(objects: list[str]) -> Iterator[str]:
    listing = subprocess.run(["nm", "-A", "-P", "-g", *objects], capture_output=True, text=True, check=True)
    symbols = re.findall(r"^(.*): (\S+) (\w)", listing.stdout, re.M)
    homes = {name: file for file, name, kind in symbols if kind != "U"}
    uses: dict[str, dict[str, str]] = {file: {} for file in objects}
    for file, name, kind in symbols:
        if kind == "U" and name in homes:
            uses[file][homes[name]] = name
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            steps = [f"{user} uses {uses[user].pop(used)}" for user, used in itertools.pairwise(circle)]
            yield "a circle of files: " + ", ".join(steps)


def main(check: str, *paths: str) -> int:
    faults = list(check_circles(list(paths)) if check == "circles" else check_source(Path(paths[0])))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
