#!/usr/bin/env python3
"""Keeps the manual true to the sources: its snippets, links, reference and man page."""

import re
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def read(*patterns: str) -> str:
    return "\n".join(path.read_text("utf-8") for each in patterns for path in ROOT.glob(each))


def tested_programs() -> list[list[str]]:
    rules = read("Makefile.am", "[!b]*/*.inc").replace("\\\n", " ")
    tests = " ".join(re.findall(r"^TESTS \+=.*", rules, re.MULTILINE))
    tests += read(*re.findall(r"examples/\w+\.sh", tests))
    examples = [
        f"examples/{path.name}"
        for path in ROOT.glob("examples/*.[ch]")
        if re.search(rf"\b{path.stem}\b", tests)
    ]
    return [read(pattern).splitlines() for pattern in ["tests/*/*.c", "examples/*.f90", *examples]]


def occurs(snippet: str, program: list[str]) -> bool:
    """Whole lines, at any indentation."""
    wanted = textwrap.dedent(snippet).splitlines()
    return any(
        textwrap.dedent("\n".join(program[at : at + len(wanted)])).splitlines() == wanted
        for at, line in enumerate(program)
        if line.strip() == wanted[0].strip()
    )


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def public_names() -> set[str]:
    """All but those of the headers' own macros: what says `internal`, and members."""
    code = COMMENT.sub("", read("include/pleiad/*.h"))
    names = set(re.findall(r"\bPLD_\w+", code))
    names |= set(re.findall(r"^(?:#define |\w[\w *]*[ *])(pld_\w+)\(", code, re.MULTILINE))
    names |= set(re.findall(r"^(?:typedef .*|}) (pld_\w+);", code, re.MULTILINE))
    return {name for name in names if "internal" not in name.lower()}


class Manual(unittest.TestCase):
    maxDiff = None

    def test_snippets_are_cut_from_programs_that_the_tests_run(self) -> None:
        programs = tested_programs()
        strays = [
            f"{page.name}: {code.splitlines()[0].strip()}"
            for page in PAGES
            for language, code in FENCE.findall(page.read_text("utf-8"))
            if language in ("c", "fortran")
            and not any(occurs(code, program) for program in programs)
        ]
        self.assertEqual(strays, [])

    def test_links_lead_somewhere(self) -> None:
        broken = []
        for page in PAGES:
            prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text("utf-8")))
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{page.name}: {path}#{anchor}")
        self.assertEqual(broken, [])

    def test_no_text_runs_into_a_table(self) -> None:
        for page in PAGES:
            prose = FENCE.sub("", page.read_text("utf-8"))
            self.assertEqual(re.findall(r"^\|.*\n([^|\n].*)", prose, re.MULTILINE), [], page.name)

    def test_the_reference_has_every_name(self) -> None:
        self.assertGreater(len(public_names()), 100)
        listed = set(re.findall(r"\w+", read("doc/reference.md")))
        settings = set(re.findall(r'"(PLEIAD_\w+)"', read("src/**/*.c", "codelets/*/*.c")))
        self.assertEqual(sorted((public_names() | settings) - listed), [])

    def test_the_reference_has_every_parameter_and_field(self) -> None:
        code, reference = COMMENT.sub("", read("include/pleiad/*.h")), read("doc/reference.md")
        wrong = []
        for name, parameters in re.findall(
            r"^\w[\w *]*[ *](pld_\w+)\(([^;{]*)\);", code, re.MULTILINE
        ):
            plain = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", parameters)
            words = [re.findall(r"\w+", each)[-1] for each in plain.split(",") if each != "void"]
            if f"{name}({', '.join(words)})" not in reference:
                wrong.append(f"{name}({', '.join(words)})")
        for body, name in re.findall(
            r"^typedef struct {(.*?)^} (\w+);", code, re.MULTILINE | re.DOTALL
        ):
            fields = re.findall(r"(\w+)(?:\[\w+\])?[,;]", re.sub(r"\)\([^)]*\)", "", body))
            row = "".join(re.findall(rf"^\| `{name}`.*", reference, re.MULTILINE))
            wrong += [
                f"{name}.{field}"
                for field in fields
                if f"`{field}`" not in row and not re.match("reserved|opaque|pld_", field)
            ]
        self.assertEqual([each for each in wrong if "internal" not in each], [])

    def test_the_manual_names_only_what_exists(self) -> None:
        known = set(re.findall(r"\w+", read("include/pleiad/*.h")))
        unknown = {
            f"{page.name}: {name}"
            for page in PAGES
            if page.name != "fortran.md"
            for name in re.findall(r"\b(?:pld|PLD)_\w*[^\W_]\b", page.read_text("utf-8"))
            if name not in known
        }
        self.assertEqual(sorted(unknown), [])

    def test_every_option_of_the_command_is_described(self) -> None:
        options = set(
            re.findall(r'"(--[a-z][a-z-]*|-o)"', COMMENT.sub("", read("src/cli/request.c")))
        )
        self.assertIn("--descending", options)
        for path in ("src/cli/about.c", "doc/pleiad.1", "doc/command.md"):
            text = read(path).replace("\\-", "-")
            self.assertEqual([option for option in options if option not in text], [], path)


if __name__ == "__main__":
    unittest.main()
