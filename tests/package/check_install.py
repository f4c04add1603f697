"""Usage: check_install.py SKALD CMAKE BUILD_FOLDER COMPILER

Installs the build into a temporary folder, and uses it there as docs/embedding.md says.
"""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
_, CMAKE, BUILD, COMPILER = sys.argv[1:]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def attempt(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def run(*command, cwd=None):
    done = attempt(*command, cwd=cwd)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
    return done.stdout


def first_block(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.DOTALL)[1]


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.top = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="skald test ")))
        cls.prefix = cls.top / "prefix"
        cls.skald = cls.prefix / "bin/skald"
        run(CMAKE, "--install", BUILD, "--prefix", cls.prefix)
        cls.flags = ["-std=c++20", f"-I{cls.prefix}/include", f"-I{cls.prefix}/include/skald/internal", "-I."]

    def folder(self):
        folder = self.top / self._testMethodName
        folder.mkdir()
        return folder

    def test_the_documented_program(self):
        shop = self.folder()
        (shop / "CMakeLists.txt").write_text(first_block("cmake"))
        (shop / "main.cpp").write_text(first_block("cpp"))
        saga = (ROOT / "samples/order/order.saga").read_text()
        (shop / "order.saga").write_text('import "more.saga"\n' + saga)
        (shop / "more.saga").write_text("type Before {}\n")
        run(CMAKE, "-S", ".", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}",
            f"-DCMAKE_CXX_COMPILER={COMPILER}", f"-DCMAKE_CXX_FLAGS={' '.join(STRICT)}", cwd=shop)
        run(CMAKE, "--build", "build", cwd=shop)
        self.assertNotIn("antlr", run("ldd", shop / "build/shop") + run("nm", shop / "build/shop"))

        # Each takes up an order that the other has stored.
        with self.server(shop) as ask:
            ask("/v1/messages", {"type": "OrderSubmitted", "data": {"orderId": "o-1", "lines": [], "total": 12.50}})
        self.assertEqual(run("build/shop", cwd=shop), "Completed\n")
        with self.server(shop) as ask:
            self.assertEqual(ask("/v1/sagas/Order/instances/o-1")["state"], "Completed")

        self.assertIn("no work to do", run(CMAKE, "--build", "build", cwd=shop))
        (shop / "more.saga").write_text("type After {}\n")
        header = "generated/shop/order.saga.hpp"
        run(CMAKE, "--build", "build", "--target", header, cwd=shop)
        self.assertIn("struct After", (shop / "build" / header).read_text())

    @contextlib.contextmanager
    def server(self, shop):
        command = [self.skald, "run", "order.saga", "--data", "shop-data", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, cwd=shop, text=True, stdout=subprocess.PIPE) as process:
            try:
                url = process.stdout.readline().split()[-1]
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

                def ask(path, body=None):
                    data = body and json.dumps(body).encode()
                    return json.load(opener.open(urllib.request.Request(url + path, data, {"Content-Type": "application/json"})))

                yield ask
            finally:
                process.terminate()

    def test_a_wrong_reply_does_not_compile(self):
        shop = self.folder()
        run(self.skald, "compile", ROOT / "samples/order/order.saga", "--target", "cpp", "-o", shop)
        wrong = first_block("cpp").replace("return StockReserved{};", "return OrderShipped{};")
        (shop / "main.cpp").write_text(wrong.replace('return OrderShipped{.tracking = "T-1"};', ""))
        refused = attempt(COMPILER, *self.flags, "-fsyntax-only", "-H", "main.cpp", cwd=shop)
        self.assertEqual(len(re.findall("error: static.*must return one of the command's replies", refused.stdout)), 2)
        included = [line for line in refused.stdout.splitlines() if re.match(r"\.+ ", line)]
        self.assertGreater(len(included), 50)
        self.assertEqual([line for line in included if re.search("antlr|boost|sqlite|simdjson|nlohmann|/fmt/", line)], [])

    def test_output_is_the_same_anywhere_and_clang_takes_it(self):
        here = self.folder()
        shutil.copy(ROOT / "tests/embed/odd.saga", here)
        run(self.skald, "compile", "odd.saga", "--target", "cpp", "-o", ".", cwd=here)
        run(self.skald, "compile", ROOT / "tests/embed/odd.saga", "--target", "cpp", "-o", here / "again")
        for name in "odd.saga.hpp", "odd.saga.cpp":
            self.assertEqual((here / name).read_bytes(), (here / "again" / name).read_bytes())
        run("clang++-19", *self.flags, *STRICT, "-fsyntax-only", "odd.saga.cpp", cwd=here)

    def test_the_schema_is_as_saved(self):
        schema = self.folder() / "odd.schema.json"
        run(self.skald, "compile", ROOT / "tests/embed/odd.saga", "--target", "schema", "-o", schema)
        self.assertEqual(json.loads(schema.read_text()), json.loads((ROOT / "tests/package/odd.schema.json").read_text()))

    def test_an_antlr_tool_must_fit_its_runtime(self):
        here = self.folder()
        (here / "check.cmake").write_text(
            f'include("{ROOT}/tools/cmake/antlr.cmake")\nskald_check_antlr("{here}/antlr4" "{here}")\n')
        for tool, runtime, fits in ("4.7.2", 0, True), ("4.13.2", 0, False), ("4.7.2", 13, False), ("4.13.2", 13, True):
            (here / "antlr4").write_text(f"#!/bin/sh\necho ANTLR Parser Generator  Version {tool}\n")
            (here / "antlr4").chmod(0o755)
            if runtime:
                (here / "Version.h").write_text(f"#define ANTLRCPP_VERSION_MINOR {runtime}\n")
            checked = attempt(CMAKE, "-P", here / "check.cmake")
            self.assertEqual(checked.returncode == 0, fits, checked.stdout)
            self.assertEqual("libantlr4-runtime-dev" in checked.stdout, not fits)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
