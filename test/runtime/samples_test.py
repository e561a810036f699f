"""Runs the samples that show the runtime among other software. Start it in the build's samples folder."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class Samples(unittest.TestCase):
    def output(self, *command, **settings):
        done = subprocess.run(command, capture_output=True, text=True, timeout=300,
                              env={**os.environ, "CLK_DEVICE": "opencl", **settings})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_clblast_shares_buffers_without_a_copy(self):
        means = "row means: [0, 499.5, 999, 1498.5]\n"
        self.assertEqual(self.output("clblast/clblast"), means + "0 bytes went to the device, 0 came back\n")
        self.assertEqual(self.output("clblast/clblast", CLK_EMULATE_GPU="1"),
                         means + "0 bytes went to the device, 16 came back\n")

    def test_plugins_apply_in_order(self):
        self.assertIn("after:  [8, 3.5, 0, 2.5, 1, 0, 0, 0]\n",
                      self.output("plugins/plugins", "plugins/echo.so", "plugins/fade.so"))

    def test_heat_is_the_same_on_four_ranks(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        open_mpi = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                    "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_btl": "self,vader"}
        self.output("mpirun", "-n", "1", "heat/heat", folder / "one.png", **open_mpi)
        report = self.output("mpirun", "-n", "4", "heat/heat", folder / "four.png", **open_mpi, CLK_EMULATE_GPU="1")
        self.assertIn(f"sent it {2001 * 400 * 4} bytes", report)  # a halo for each step, and the first edge row
        picture = (folder / "one.png").read_bytes()
        self.assertEqual(picture, (folder / "four.png").read_bytes())
        self.assertGreater(len(picture), 10_000)  # a blank one packs far smaller


if __name__ == "__main__":
    unittest.main()
