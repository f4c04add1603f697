"""Usage: check_examples.py SKALD

Checks every `saga` block of the docs and READMEs, and that their links lead somewhere. A block must compile with no
warning and pass its tests. After `saga`, the fence may say `continued` (it is appended to the last program) and the
codes of the diagnostics that it must give. A `diff` block changes the last program.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("samples/README.md"), *ROOT.glob("samples/*/*.md")]


def patched(program, diff):
    before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert before in program, f"this change does not fit the program before it:\n{diff}"
    return program.replace(before, after)


def examples(text):
    program = ""
    for block in re.finditer(r"^```(saga|diff)([^\n]*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        language, marks, source = block[1], set(block[2].split()), block[3]
        if language == "diff":
            program = patched(program, source)
        else:
            program = program + source if "continued" in marks else source
        yield text.count("\n", 0, block.start()) + 1, program, marks - {"continued"}


def fault_in(skald, source, expected_codes):
    with tempfile.NamedTemporaryFile("w", suffix=".saga") as file:
        file.write(source)
        file.flush()
        checked = subprocess.run([skald, "check", "--json", file.name], capture_output=True, text=True)
        tested = subprocess.run([skald, "test", file.name], capture_output=True, text=True)
    codes = {diagnostic["code"] for diagnostic in json.loads(checked.stdout)}
    if codes != expected_codes:
        return f"expected the diagnostics {sorted(expected_codes)}, found {sorted(codes)}\n{tested.stderr}"
    return tested.stdout + tested.stderr if tested.returncode != 0 and not codes else None


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page, text):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(#[\w-]+)?\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor[1:] not in anchors(target)):
            yield path + anchor


def main(skald):
    faults, count = [], 0
    for page in PAGES:
        text = page.read_text()
        for line, source, codes in examples(text):
            count += 1
            if fault := fault_in(skald, source, codes):
                faults.append(f"{page}:{line}: {fault}")
        faults += [f"{page}: the link to {link} is broken" for link in broken_links(page, text)]
    print(f"{count} examples on {len(PAGES)} pages")
    if faults or count == 0:
        sys.exit("\n".join(faults) or "no example was found")


if __name__ == "__main__":
    main(sys.argv[1])
