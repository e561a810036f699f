"""Runs the samples as a user would. Start it in the build's samples folder."""

import math
import os
import re
import signal
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path


def program(name):
    return Path(name, name).resolve()


def run(name, *arguments, **environment):
    return subprocess.run(
        [program(name), *arguments],
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


class Samples(unittest.TestCase):
    def output(self, name, *arguments, **environment):
        result = run(name, *arguments, **environment)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_convolution(self):
        self.assertIn("gather and scatter agree", self.output("convolution"))

    def test_matmul(self):
        self.assertIn("; 0 elements differ", self.output("matmul"))

    def test_standard_heat(self):
        result = run("standard_heat", CLK_PROFILE="1")
        self.assertIn("7794 cells are above 50 degrees", result.stdout)
        self.assertRegex(result.stderr, r" 1000 .* std::for_each ")

    def test_histogram(self):
        output = self.output("histogram")
        counts = dict(re.findall(r"^ ?(\d+) +(\d+)", output, re.MULTILINE))
        self.assertEqual(sum(map(int, counts.values())), 1_000_000)
        self.assertAlmostEqual(int(counts["10"]) / 1e6, 27 / 216, delta=0.002)

    def test_hello_devices(self):
        output = self.output("hello_devices")
        reports = re.findall(r"numbers: \[(.*)\]\n  minimum: (.*), maximum: (.*)", output)
        self.assertGreaterEqual(len(reports), 2)
        self.assertEqual(len(set(reports)), 1)
        numbers, smallest, largest = reports[0]
        numbers = sorted(numbers.split(", "), key=float)
        self.assertEqual((len(numbers), numbers[0], numbers[-1]), (5, smallest, largest))

    def test_sales_report(self):
        output = self.output("sales_report")
        self.assertEqual(output, self.output("sales_report", CLK_DEVICE="host"))
        rows = dict(line.split() for line in output.splitlines()[1:])
        total = Decimal(rows.pop("total"))
        self.assertEqual(list(rows), ["north", "east", "south", "west"])
        self.assertEqual(sum(map(Decimal, rows.values())), total)
        self.assertAlmostEqual(float(total) / (950_000 * 10.5 * 50.49), 1, delta=0.01)

    def test_monte_carlo(self):
        output = self.output("monte_carlo", "10")
        self.assertIn("finished 10000000 darts", output)
        self.assertAlmostEqual(float(output.split()[-1]), math.pi, delta=0.003)

    def test_monte_carlo_stops_on_ctrl_c(self):
        command = [program("monte_carlo"), "4000000000"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stderr.read(1)  # the progress bar has appeared
            process.send_signal(signal.SIGINT)
            output = process.communicate()[0].decode()
        self.assertIn("stopped after", output)
        self.assertAlmostEqual(float(output.split()[-1]), math.pi, delta=0.2)


class NumberSearch(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.numbers = folder / "my numbérs.txt"
        self.found = folder / "found.txt"

    def search(self, content):
        self.numbers.write_bytes(content)
        return run("number_search", self.numbers, self.found)

    def test_appends_the_only_number_that_can_match(self):
        self.search(b"0, 12.5 2500\n-4,2499\n")
        self.search(b"\xef\xbb\xbf1.0\r\n9000,\r\n\r\n")
        self.assertEqual(self.found.read_text(), "2499\n1\n")

    def test_says_when_none_can_match(self):
        self.assertIn("none can match", self.search(b"0 0.5 2499.5 2500").stdout)
        self.assertFalse(self.found.exists())

    def test_names_what_it_cannot_read(self):
        self.assertIn(":2: '3;4' is not a number", self.search(b"1 2\n3;4").stderr)
        self.assertIn("expected UTF-8", self.search("1 2".encode("utf-16")).stderr)
        self.assertIn("cannot read absent", run("number_search", "absent", self.found).stderr)


if __name__ == "__main__":
    unittest.main()
