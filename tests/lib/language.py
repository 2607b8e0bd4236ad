#!/usr/bin/env python3
"""Prints the manual's table of what each clang makes of tests/cases/language.txt.

Usage: language.py CUDACC CLANG... It works in the current folder. A case that neither matches nvcc
nor fails under its own name gets an entry that says WRONG.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).parent.parent / "cases" / "language.txt"
FLAGS = ["-w", "-arch=compute_100a", "-rdc=true", "--extended-lambda", "-ptx", "cases.cu"]
HEADERS = "#include <assert.h>\n#include <cuda_pipeline.h>\n#include <mma.h>\n#include <stdio.h>\n"
FP128 = "#ifndef __clang__\n#include <crt/device_fp128_functions.h>\n#endif\n"
KERNEL = "#define KERNEL(name, ...) __global__ void name(int *p) { __VA_ARGS__; }\n"


@dataclass(frozen=True)
class Case:
    """One line of the file."""

    name: str
    what: str
    otherwise: str
    pattern: str
    source: str


def read_cases() -> list[Case]:
    """In the order of the file."""
    cases: list[Case] = []
    for line in CASES.read_text().splitlines():
        if line and not line.startswith("#"):
            what, pattern, source = line.split(" ;; ")
            *otherwise, pattern = pattern.split("~")
            name = f"case{len(cases)}_"
            source = re.sub(r"\bK\(", "KERNEL(@, ", source).replace("@", name)
            cases.append(Case(name, what, "".join(otherwise), pattern, source))
    return cases


def compile_cases(backend: str, cases: list[Case]) -> tuple[str, dict[Case, str]]:
    """The PTX of those that compile, and what was printed for each of the others."""
    errors: dict[Case, str] = {}
    while True:
        text = "".join(f'#line 1 "{c.name}"\n{c.source}\n' for c in cases if c not in errors)
        Path("cases.cu").write_text(HEADERS + FP128 + KERNEL + text)
        run = subprocess.run(
            [sys.argv[1], *FLAGS],
            env={**os.environ, "CUDACC_BACKEND": backend, "CUDACC_FALLBACK": "off"},
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode == 0:
            return Path("cases.ptx").read_text(), errors
        failed = [c for c in cases if re.search(f"^{c.name}:.* error: ", run.stderr, re.MULTILINE)]
        # The code generator names the function, and not the line.
        failed += [c for c in cases if re.search(f"(?m)^In function: .*{c.name}", run.stderr)]
        if not failed or backend == "nvcc":
            sys.exit(f"{backend}: {run.stderr}")
        errors.update({case: run.stderr for case in failed})


def matches(case: Case, ptx: str) -> list[str]:
    """In the declarations and definitions that bear the case's name."""
    parts = re.split(r"^(?=\.(?:visible|weak|extern|func|global)\b)", ptx, flags=re.MULTILINE)
    own = "".join(part for part in parts if case.name in part.split("\n")[0])
    own = re.sub("//.*", "", own)
    found = (match[0].strip() for match in re.finditer(case.pattern.lstrip("!"), own))
    # A dimension of 1 need not be written.
    return sorted({re.sub(r"(, 1)+$", "", text) for text in found})


def entry(case: Case, wanted: list[str], ptx: str, errors: dict[Case, str]) -> str:
    """What one clang made of it."""
    if case in errors:
        name = re.search(r"(?:#pragma )?(\w+|<<<)", case.what)
        lines = re.findall(f"^(?:{case.name}:.* error|cudacc): .*\n.*", errors[case], re.MULTILINE)
        return "error" if name and name[1].strip("_") in "".join(lines) else "WRONG error"
    if case.pattern == "-" or matches(case, ptx) == wanted:
        return "yes"
    return case.otherwise or f"WRONG {matches(case, ptx)}"


def evidence(case: Case, wanted: list[str]) -> str:
    """What shows the case in nvcc's PTX."""
    if case.pattern == "-":
        return "Nothing to compare"
    if case.pattern.startswith("!") == bool(wanted):
        return f"WRONG {wanted}"
    if not wanted:
        return "No `" + case.pattern[1:].replace(r"\b", "") + "`"
    return ", ".join(f"`{text}`" for text in wanted)


def main() -> None:
    """One column for each clang."""
    cases = read_cases()
    reference, _ = compile_cases("nvcc", cases)
    results = [compile_cases(clang, cases) for clang in sys.argv[2:]]
    for case in cases:
        wanted = matches(case, reference)
        entries = [entry(case, wanted, ptx, errors) for ptx, errors in results]
        print("|", " | ".join([case.what, evidence(case, wanted), *entries]), "|")


if __name__ == "__main__":
    main()
