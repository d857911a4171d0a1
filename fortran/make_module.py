#!/usr/bin/env python3
"""Prints the Fortran module, by filling in pleiad.f90.in from the public headers.

    make_module.py FOLDER HEADER...

Each C function gets a private interface, c_NAME, and wrappers that convert Fortran's values. A
struct of options that has pointers gets a twin with Fortran's own types, and c_NAME is the C one.
It runs on Python 3.6, which RHEL 8 has.
"""

import itertools
import re
import sys
import textwrap
from pathlib import Path

from declarations import Declarations, Function, Variable

KINDS = {
    "int": "integer(c_int)",
    "unsigned": "integer(c_int)",
    "MPI_Comm": "integer(c_int)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "double": "real(c_double)",
    "bool": "logical(c_bool)",
    "char": "character(kind=c_char)",
}
ZEROS = {"integer": "0", "real": "0", "logical": ".false.", "character": "c_null_char"}
WIDE = ("int64_t", "uint64_t", "size_t")
GLUED = ("pld_fail", "pld_init_mpi")  # see glue.c
CALLBACKS = {"cpu": "pld_cpu_code", "cuda": "pld_cuda_code", "callback": "pld_callback"}
TWINS = ("pld_config", "pld_load_options", "pld_distribution", "pld_codelet")
ELEMENTS = {
    "I32": "integer(c_int32_t)",
    "I64": "integer(c_int64_t)",
    "F32": "real(c_float)",
    "F64": "real(c_double)",
    "C64": "complex(c_float)",
    "C128": "complex(c_double)",
}

C = Declarations(
    [Path(sys.argv[1], name).read_text("utf-8") for name in sys.argv[2:] if "internal" not in name]
)


def value_type(name: str) -> str:
    return KINDS.get(name) or ("integer(c_int)" if name in C.enums else f"type({name})")


def c_type(variable: Variable) -> str:
    if variable.type == "function":
        return "type(c_funptr)"
    return "type(c_ptr)" if variable.stars else value_type(variable.type)


def constants() -> "list[str]":
    """Fortran ignores case, so PLD_READ, which would be pld_read, becomes PLD_ACCESS_READ."""
    taken = {function.result.name for function in C.functions}
    lines = []
    for enum, values in C.enums.items():
        for name, value in values.items():
            own = enum.upper() + name[3:] if name.lower() in taken else name
            lines.append(f"integer(c_int), parameter, public :: {own} = {value}")
    return lines


# ---- Structs


def c_field(field: Variable) -> str:
    kind = c_type(field)
    zero = ZEROS.get(kind.partition("(")[0], f"{field.type}()")
    if field.stars:
        zero = "c_null_funptr" if field.type == "function" else "c_null_ptr"
    shape = f"({field.length})" if field.length else ""
    return f"  {kind} :: {field.name}{shape} = {zero}"


def twin_field(field: Variable) -> "tuple[str, list[str]]":
    """Its declaration, and the statements that set it in `to` from `held`."""
    name, held, to = field.name, f"held%{field.name}", f"to%{field.name}"
    if not field.stars:
        return c_field(field), [f"{to} = {held}"]
    if field.type == "function":
        declared = f"  procedure({CALLBACKS[name]}), pointer, nopass :: {name} => null()"
        return declared, [f"if (associated({held})) {to} = c_funloc({held})"]
    if field.type == "pld_reducer":
        return f"  type(pld_reducer) :: {name} = pld_reducer()", [f"{to} = address_of({held})"]
    point = f"if (allocated({held})) {to} = c_loc({held})"
    if field.type == "char":
        end = f"if (allocated({held})) {held} = trim({held})//c_null_char"
        return f"  character(:), allocatable :: {name}", [end, point]
    shape = "" if field.type in C.structs else "(:)"
    return f"  {value_type(field.type)}, allocatable :: {name}{shape}", [point]


def twin_fields(struct: str) -> "list[tuple[str, list[str]]]":
    return [twin_field(field) for field in C.structs[struct] if field.name != "reserved"]


def c_structs() -> "list[str]":
    lines = []
    for name in sorted(C.structs, key=lambda name: C.structs[name][0].name != "opaque"):
        lines.append(f"type, bind(c){' :: c_' if name in TWINS else ', public :: '}{name}")
        lines += [*map(c_field, C.structs[name]), "end type"]
    return lines


def twins() -> "list[str]":
    lines = []
    for name in TWINS:
        lines += [f"type, public :: {name}", *(each for each, _ in twin_fields(name)), "end type"]
    return lines


def converters() -> "list[str]":
    lines = []
    for name in TWINS:
        body = [
            f"type({name}), intent(in), optional :: given",
            f"type({name}), target, intent(inout) :: held",
            f"type(c_{name}), target, intent(inout) :: to",
            "type(c_ptr) :: address",
            "address = c_null_ptr",
            "if (.not. present(given)) return",
            "held = given",
            *(line for _, setters in twin_fields(name) for line in setters),
            "address = c_loc(to)",
        ]
        head = f"recursive function convert_{name}(given, held, to) result(address)"
        lines += [head, *indented(body), "end function"]
    return lines


# ---- Functions


def indented(lines: "list[str]") -> "list[str]":
    return ["  " + line for line in lines]


def passing(function: Function, at: int, is_narrow: bool) -> "tuple[str, str, str]":
    """A parameter's type in C's interface; its type in the wrapper; and what the wrapper passes."""
    parameter = function.parameters[at]
    name, kind = parameter.name, value_type(parameter.type)
    address = "type(c_ptr), value"
    if parameter.type == "function":
        return "type(c_funptr), value", f"procedure({CALLBACKS[name]})", f"c_funloc({name})"
    if parameter.type == "char":
        return f"{kind}, dimension(*)", "character(*), intent(in)", f"trim({name})//c_null_char"
    if parameter.type in TWINS:
        converted = f"convert_{parameter.type}({name}, held, converted)"
        return address, f"{kind}, intent(in), optional", converted
    if parameter.type == "pld_reducer":
        return address, f"{kind}, intent(in)", f"address_of({name})"
    if parameter.stars == 2:
        return "type(c_ptr)", "type(c_ptr), intent(out)", name
    if parameter.type == "void" and is_done_with(function, parameter):
        intent = "in" if parameter.is_const else "inout"
        array = f"type(*), dimension(..), contiguous, target, intent({intent})"
        return address, array, f"c_loc({name})"
    if parameter.type in ("void", "pld_graph", "pld_function"):
        return address, "type(c_ptr), intent(in)", name
    if parameter.stars and not parameter.is_const:
        return kind, f"{kind}, intent(out)", name

    own, passed = kind, name
    if is_narrow:
        own, passed = "integer(c_int32_t)", f"int({name}, c_int64_t)"
    if parameter.type == "bool":
        own, passed = "logical", f"logical({name}, c_bool)"
    if not parameter.stars:
        return f"{kind}, value", f"{own}, intent(in)", passed
    if parameter.type in C.structs and function.parameters[at - 1].name != "count":
        return f"{kind}, optional", f"{kind}, intent(in), optional", name
    return f"{kind}, dimension(*)", f"{own}, dimension(:), intent(in)", passed


def is_done_with(function: Function, data: Variable) -> bool:
    """Whether the call has finished with the memory when it returns, so that a copy would do."""
    result = function.result.type
    return result == "pld_status" or (result == "pld_array" and data.is_const)


def variants(function: Function) -> "list[set[int]]":
    """Each has the positions of the 64-bit integers that it takes as default ones. A function's
    lists go together."""
    wide = [
        (at, bool(parameter.stars))
        for at, parameter in enumerate(function.parameters)
        if parameter.type in WIDE and (parameter.is_const or not parameter.stars)
    ]
    lists = {at for at, is_list in wide if is_list}
    groups = [{at} for at, is_list in wide if not is_list] + ([lists] if lists else [])
    choices = itertools.product(*((set(), group) for group in groups))
    return [{at for group in chosen for at in group} for chosen in choices]


def procedure(function: Function, name: str, suffix: str, body: "list[str]") -> "list[str]":
    listed = ", ".join(parameter.name for parameter in function.parameters)
    if returns_nothing(function):
        return [f"recursive subroutine {name}({listed}){suffix}", *indented(body), "end subroutine"]
    head = f"recursive function {name}({listed}){suffix} result(answer)"
    return [head, *indented(body), "end function"]


def returns_nothing(function: Function) -> bool:
    return function.result.type == "void" and not function.result.stars


def c_interface(function: Function) -> "list[str]":
    name = function.result.name
    body = ["import"]
    body += [f"{passing(function, at, False)[0]} :: {p.name}" for at, p in numbered(function)]
    if not returns_nothing(function):
        body.append(f"{c_type(function.result)} :: answer")
    symbol = name.replace("pld_", "pld_fortran_") if name in GLUED else name
    return procedure(function, f"c_{name}", f' bind(c, name="{symbol}")', body)


def numbered(function: Function) -> "list[tuple[int, Variable]]":
    return list(enumerate(function.parameters))


def wrapper(function: Function, number: int, narrow: "set[int]") -> "list[str]":
    result, body, passed = function.result, [], []
    for at, parameter in numbered(function):
        _, declared, expression = passing(function, at, at in narrow)
        body.append(f"{declared} :: {parameter.name}")
        passed.append(expression)
        if parameter.type in TWINS:
            body.append(f"type({parameter.type}), target :: held")
            body.append(f"type(c_{parameter.type}), target :: converted")
    call = f"c_{result.name}({', '.join(passed)})"
    if returns_nothing(function):
        body.append(f"call {call}")
    elif result.type == "char":
        body += ["character(:), allocatable :: answer", f"call copy_text(answer, {call})"]
    else:
        kind = "logical" if result.type == "bool" else c_type(result)
        body += [f"{kind} :: answer", f"answer = {call}"]
    return procedure(function, f"{result.name}_{number}", "", body)


def generic(name: str, count: int) -> "list[str]":
    names = ", ".join(f"{name}_{number}" for number in range(count))
    return [
        f"public :: {name}",
        f"interface {name}",
        f"  module procedure {names}",
        "end interface",
    ]


def fill(template: str) -> str:
    """A line @NAME@ becomes that part. Those from @EACH@ to @END@ are repeated for each type."""
    functions = C.functions
    parts = {
        "CONSTANTS": constants(),
        "REDUCERS": [
            f"type(pld_reducer), parameter, public :: {name} = pld_reducer(built_in={number})"
            for number, name in enumerate(C.reducers, 1)
        ],
        "REDUCER_GETTERS": [
            f'procedure(getter), bind(c, name="pld_fortran_{name}") :: get_{name}'
            for name in C.reducers
        ],
        "REDUCER_ADDRESSES": [
            f"if (reducer%built_in == {name}%built_in) address = get_{name}()"
            for name in C.reducers
        ],
        "STRUCTS": c_structs(),
        "TWINS": twins(),
        "CONVERTERS": converters(),
        "C_INTERFACES": [line for function in functions for line in c_interface(function)],
        "GENERICS": [line for f in functions for line in generic(f.result.name, len(variants(f)))],
        "WRAPPERS": [
            line
            for function in functions
            for number, narrow in enumerate(variants(function))
            for line in wrapper(function, number, narrow)
        ],
    }
    template = re.sub(
        r"^ *@EACH@\n(.*?)^ *@END@\n",
        lambda found: "".join(
            found[1].replace("@NAME@", name).replace("@TYPE@", kind)
            for name, kind in ELEMENTS.items()
        ),
        template,
        flags=re.DOTALL | re.MULTILINE,
    )
    return re.sub(
        r"^( *)@(\w+)@$",
        lambda found: "\n".join(
            " &\n    ".join(textwrap.wrap(found[1] + line, 110, break_on_hyphens=False))
            for line in parts[found[2]]
        ),
        template,
        flags=re.MULTILINE,
    )


print("! Made from Pleiad's headers by make_module.py.")
print(fill(Path(__file__).with_name("pleiad.f90.in").read_text("utf-8")), end="")
