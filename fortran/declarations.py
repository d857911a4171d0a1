"""Reads the public headers' declarations. It stops at one that it does not understand."""

import re
from typing import NamedTuple


class Variable:
    """A parameter, a field or a result. `stars` counts the pointers."""

    def __init__(self, text: str) -> None:
        function = re.fullmatch(r"pld_status \(\*(\w+)\)\(.*\)", text)
        plain = re.fullmatch(r"(const )?(\w+) (\**)(\w+)(?:\[(\w+)\])?", text)
        if function:
            self.type, self.name, self.stars = "function", function[1], 1
            self.is_const, self.length = False, ""
        elif plain:
            self.type, self.name, self.stars = plain[2], plain[4], len(plain[3])
            self.is_const, self.length = bool(plain[1]), plain[5] or ""
        else:
            raise SystemExit(f"The Fortran module cannot declare '{text}'")


class Function(NamedTuple):
    result: Variable  # has the function's name
    parameters: "list[Variable]"


def split(text: str, separator: str) -> "list[str]":
    """At separators that are outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [" ".join(part.split()) for part in parts if part.strip()]


def fields_of(body: str) -> "list[Variable]":
    fields = []
    for line in split(body, ";"):
        first, *others = split(line, ",")
        fields.append(Variable(first))
        fields += [Variable(f"{first.split()[0]} {other}") for other in others]
    return fields


def statements_of(header: str) -> "list[str]":
    for ignored in (
        r"/\*.*?\*/|//[^\n]*",
        r"#ifdef __(cplusplus|CUDACC__|GNUC__).*?#endif",
        r"^#(\\\n|[^\n])*",
        r"^static inline .*?^}",
    ):
        header = re.sub(ignored, "", header, flags=re.DOTALL | re.MULTILINE)
    return split(header, ";")


class Declarations:
    def __init__(self, headers: "list[str]") -> None:
        self.enums: dict[str, dict[str, int]] = {}  # those with no name are under ""
        self.structs: dict[str, list[Variable]] = {}
        self.functions: list[Function] = []
        self.reducers: list[str] = []
        for header in headers:
            for statement in statements_of(header):
                self.add(statement)

    def add(self, statement: str) -> None:
        enum = re.fullmatch(r"(?:typedef )?enum {(.*)} ?(\w*)", statement)
        struct = re.fullmatch(r"typedef struct {(.*)} (\w+)", statement)
        function = re.fullmatch(r"([\w *]+)\((.*)\)", statement)
        if "pld_internal" in statement or re.match(r"(typedef )?struct pld_", statement):
            return  # a program sees only the addresses of these structs
        if enum:
            value = -1
            for entry in split(enum[1], ","):
                name, _, given = entry.partition(" = ")
                value = int(given) if given else value + 1
                self.enums.setdefault(enum[2], {})[name] = value
        elif struct:
            self.structs[struct[2]] = fields_of(struct[1])
        elif statement.startswith("extern const pld_reducer *const"):
            self.reducers += re.findall(r"PLD_\w+", statement)
        elif function:
            listed = [each for each in split(function[2], ",") if each not in ("void", "...")]
            self.functions.append(Function(Variable(function[1]), [Variable(p) for p in listed]))
        else:
            raise SystemExit(f"The Fortran module cannot declare '{statement}'")
