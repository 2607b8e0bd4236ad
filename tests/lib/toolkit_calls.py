#!/usr/bin/env python3
"""Reads `nvcc -E` of an empty source, and prints a call of each function that it declares.

Each call is one line of CUDA, so that a compiler's errors say which functions it lacks.
"""

import re
import sys
from collections.abc import Iterator

ATTRIBUTE = re.compile(r"__attribute__ ?\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
SPECIFIERS = re.compile(r"\b(?:extern|static|inline|__inline__|constexpr)\b")
DECLARATION = re.compile(r"\s*([\w\s*&]+?[\s*&])(\w+)\s*\(([^()]*)\)\s*(?:noexcept.*|throw.*)?")
HEADERS = re.compile(r"/(sm_\w+|device_\w*functions|math_functions|common_functions)\.h(pp)?$")
TYPE_WORDS = {"char", "short", "int", "long", "float", "double", "unsigned", "const"}
# What the headers' own definitions are made of, and what is not for programs to call.
INTERNAL = re.compile(
    r"\w+_impl|__nvvm_\w+|__cuda\w+|__(u128|f2|f4)Atomic\w+|__assert\w*|__\w+_chk|__pow_helper"
    r"|__(signbit|finite|isinf|isnan)l|_U|new|delete|__(i|u|us|ull|ill|ll|f|d)Atomic\w+"
    r"|__prof_trigger|(__)?(all|any|ballot)"
)


def toolkit_text(lines: list[str]) -> str:
    """The lines that come from the headers of device functions."""
    kept: list[str] = []
    wanted = False
    for line in lines:
        marker = re.match(r'# \d+ "(.*)"', line)
        if marker:
            wanted = HEADERS.search(marker[1]) is not None
        elif wanted and not line.startswith("#"):
            kept.append(line.strip())
    return re.sub(r'"(?:[^"\\]|\\.)*"', "", " ".join(kept))


def parameter_type(parameter: str) -> str:
    """Without its name or default."""
    words = re.findall(r"\w+|[*&]", parameter.split("=")[0])
    named = len(set(words) - {"const"}) > 1 and words[-1] not in TYPE_WORDS | {"*", "&"}
    return " ".join(words[:-1] if named else words)


def calls(text: str) -> Iterator[str]:
    """One function for each overload and side, which returns what that returns."""
    seen: set[tuple[str, ...]] = set()
    for statement in re.split(r"[;{}]", text):
        found = DECLARATION.fullmatch(SPECIFIERS.sub("", ATTRIBUTE.sub("", statement)))
        if "((device))" not in statement or not found or "..." in found[3]:
            continue
        name = found[2]
        types = [parameter_type(p) for p in found[3].split(",") if p.strip() not in ("", "void")]
        if INTERNAL.fullmatch(name) or (name, *types) in seen:
            continue
        seen.add((name, *types))
        parameters = ", ".join(f"{kind} a{i}" for i, kind in enumerate(types))
        arguments = ", ".join(f"a{i}" for i in range(len(types)))
        for side in ("device", "host"):
            if f"(({side}))" in statement:
                yield (
                    f'extern "C" __{side}__ {found[1].strip()} {side}{len(seen)}_{name}'
                    f"({parameters}) {{ return {name}({arguments}); }}"
                )


if __name__ == "__main__":
    print("\n".join(calls(toolkit_text(sys.stdin.readlines()))))
