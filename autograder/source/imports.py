"""What code imports, read as text, since a cell need not be Python and a file need not parse."""

import re

from autograder.source.exports import rough_lines

_IMPORT = re.compile(
    r"""(?:^|[:;])[ \t]*+(?:from[ \t]++(?P<package>[\w.]{1,200})[ \t]++)?import[ \t(]++(?P<names>[\w., \t]*)
    | (?:%run[ \t]++(?:-\w[ \t]++)*+|\bimport_module\()["']?(?:\./)?(?P<script>[\w.]+)""",
    re.MULTILINE | re.VERBOSE,
)


def imported_modules(source: str, with_members: bool = True) -> set[str]:
    """Dotted names. What is imported from a module counts `with_members`, since it may be a module too."""
    if "import" not in source and "run" not in source:
        return set()
    found = set()
    for line in _IMPORT.finditer("\n".join(rough_lines(source))):
        if line["script"]:
            found.add(line["script"].removesuffix(".py"))
        elif line["package"] and line["package"].strip(".") and not with_members:
            found.add(line["package"].strip("."))
        else:
            names = [name.split()[0] for name in line["names"].split(",") if name.strip()]
            found.update(f"{line['package'] or ''}.{name}".strip(".") for name in names or [""])
    return found - {""}


def imported_words(source: str) -> set[str]:
    """Every name that an imported file or folder may have."""
    return {part for module in imported_modules(source, with_members=False) for part in module.split(".")}
