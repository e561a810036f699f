"""Runs scenarios.cpp and clk-info in hostile surroundings. CMake passes the programs in the environment."""

import json
import os
import platform
import shutil
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SCENARIOS = os.environ["SCENARIOS"]
MOCK = {"OCL_ICD_VENDORS": os.environ["MOCK_DRIVER"], "OCL_ICD_PLATFORM_SORT": "none"}
GPU = {"CLK_EMULATE_GPU": "1"}
COMPILED, LOADED = "compiled 1, loaded 0\n", "compiled 0, loaded 1\n"


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="clk tést ")))

    def start(self, *command, **settings):
        """A setting of None is removed from the environment."""
        environment = {**os.environ, "CLK_DEVICE": "opencl", "OCL_ICD_VENDORS": "pocl.icd",
                       "CLK_CACHE_MB": None, **settings}
        if "XDG_CACHE_HOME" in settings:  # PoCL's own cache goes with it
            environment["POCL_CACHE_DIR"] = None
        return subprocess.run(command, capture_output=True, text=True, timeout=120,
                              env={name: str(value) for name, value in environment.items() if value is not None})

    def scenario(self, *arguments, program=SCENARIOS, **settings):
        """The output of a scenario that must succeed in silence."""
        done = self.start(program, *arguments, **settings)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout


class Cache(Case):
    def launch(self, **settings):
        return self.scenario("one_launch", **{"XDG_CACHE_HOME": self.folder, **settings})

    def entries(self):
        return sorted((self.folder / "clk").iterdir())

    def test_damaged_and_foreign_entries_are_rebuilt(self):
        self.scenario("return_after_launch", XDG_CACHE_HOME=self.folder)
        foreign = self.entries()[0].read_bytes()
        self.entries()[0].unlink()
        self.assertEqual([self.launch(), self.launch()], [COMPILED, LOADED])
        [entry] = self.entries()
        good = entry.read_bytes()
        half = good[:len(good) // 2]
        for bad in half, half.ljust(len(good), b"\0"), bytes(len(good)), b"", foreign:
            entry.write_bytes(bad)
            self.assertEqual([self.launch(), self.launch()], [COMPILED, LOADED])

    def test_a_new_driver_version_misses(self):
        self.assertEqual([self.launch(**MOCK), self.launch(**MOCK, MOCK_QUIRK="upgraded"), self.launch(**MOCK)],
                         [COMPILED, COMPILED, LOADED])

    def test_eight_cold_starts_with_one_killed_while_writing(self):
        def killed():
            return self.start(SCENARIOS, "one_launch", XDG_CACHE_HOME=self.folder, **MOCK,
                              MOCK_QUIRK="killed_while_writing").returncode

        self.assertEqual(killed(), -signal.SIGXFSZ)  # alone first, since in the race it may find an entry
        shutil.rmtree(self.folder / "pocl")
        with ThreadPoolExecutor(8) as pool:
            starts = [pool.submit(killed)] + [pool.submit(self.launch) for _ in range(7)]
            self.assertEqual([start.result() for start in starts].count(COMPILED), 1)
        self.assertEqual(self.launch(), LOADED)

    def test_the_oldest_entries_go_first(self):
        (self.folder / "clk").mkdir()
        for age, name in enumerate(["newer", "older"]):
            (self.folder / "clk" / name).write_bytes(bytes(600_000))
            os.utime(self.folder / "clk" / name, (0, 1000 - age))
        self.assertEqual([self.launch(CLK_CACHE_MB=1), self.launch(CLK_CACHE_MB=1)], [COMPILED, LOADED])
        self.assertEqual([path.name for path in self.entries() if path.name.endswith("er")], ["newer"])
        self.assertEqual(self.launch(CLK_CACHE_MB=0), COMPILED)

    def test_no_usable_cache(self):
        for unusable in {"XDG_CACHE_HOME": "/proc/sys"}, {"XDG_CACHE_HOME": None, "HOME": None}:  # even for root
            self.assertEqual(self.launch(**unusable, TMPDIR=self.folder), COMPILED)
            self.assertEqual(list(self.folder.iterdir()), [])


class Background(Case):
    WAITS = "the launch builds\n"

    def cold(self, *arguments, **settings):
        """PoCL keeps its own cache, which spares most of the time."""
        return self.scenario(*arguments, **{"program": os.environ["COLD_START"], "CLK_BUILD": "background",
                                            "CLK_CACHE_MB": 0, **GPU, **settings})

    def test_kernels_are_built_before_their_launch(self):
        self.assertEqual(self.cold("launch_in_turn", **MOCK, MOCK_QUIRK="gated_builds", MOCK_GATE=self.folder),
                         2 * self.WAITS)

    def test_the_general_variant_stands_in(self):
        gate = self.folder / "gate"
        self.assertEqual(self.cold("launch_many_variants", gate, **MOCK, MOCK_QUIRK="gated_builds", MOCK_GATE=gate),
                         2 * self.WAITS + "compiled 2\n")

    def test_the_process_ends_or_splits_during_builds(self):
        for scenario in "launch_two", "exit_from_thread", "fork_and_exit":
            self.cold(scenario, POCL_CACHE_DIR=self.folder / scenario)

    def test_helpers_build_what_launches_will_want(self):
        helpers = {"CLK_BUILD": "helpers", "CLK_CACHE_MB": None}
        self.cold("launch_after_helpers", **helpers, XDG_CACHE_HOME=self.folder)
        self.cold("fork_and_exit", **helpers, XDG_CACHE_HOME=self.folder / "other")

    def test_a_plugin_comes_and_goes_during_builds(self):
        self.cold("unload_plugin", os.environ["PLUGIN"])

    def test_threads_race_for_variants(self):
        self.cold("race_first_launch", program=os.environ["SCENARIOS_THREAD"])


class Process(Case):
    def test_returning_from_main_after_a_cold_launch(self):
        # With an empty cache, PoCL is still compiling for the group size when main returns. Every
        # tenth run also builds from source, which takes much longer.
        def run(attempt):
            cold = {"POCL_KERNEL_CACHE": 0, "CLK_CACHE_MB": 0} if attempt % 10 == 0 else {}
            self.scenario("return_after_launch", **cold, POCL_CACHE_DIR=self.folder / str(attempt))

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, range(100)))

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_pocl_gets_a_core_for_each_worker(self):
        def pinned(workers=2, **settings):
            cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-2:]))
            return self.scenario("-c", cores, SCENARIOS, "count_pinned_threads", program="taskset",
                                 POCL_MAX_PTHREAD_COUNT=workers, **{"POCL_AFFINITY": None, **settings})

        # On a very busy machine the workers can miss each other, and stay free.
        self.assertIn("2 on 2\n", (pinned() for _ in range(5)))
        self.assertEqual([pinned(POCL_AFFINITY=0), pinned(workers=1), pinned(workers=3)], ["0 on 0\n"] * 3)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_openmp_binds_none_of_the_drivers_threads(self):
        for binding in {"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads", "POCL_AFFINITY": 0}:
            self.assertGreater(int(self.scenario("count_usable_cores", **binding).split()[-1]), 1)

    def test_a_cold_build_without_path(self):
        self.assertEqual(self.scenario("one_launch", XDG_CACHE_HOME=self.folder, PATH=None), COMPILED)

    def test_plugins_may_wait_as_they_load_and_unload(self):
        for device in {}, GPU, {"CLK_DEVICE": "host"}:
            self.assertEqual(self.scenario("load_waiting_plugin", os.environ["PLUGIN"], **device), "10\n30\n")
        self.assertEqual(self.scenario("load_waiting_plugin", os.environ["PLUGIN"], "after a launch",
                                       POCL_CACHE_DIR=self.folder), "10\n30\n")

    def test_a_plugin_that_waits_for_another_queue_does_not_hang(self):
        self.assertRegex(self.scenario("load_plugin_behind_queue", os.environ["PLUGIN"]),
                         r"^(error: .*inside dlopen.*\n)?8\n$")

    def test_a_wait_does_not_include_later_launches(self):
        for waits_on in "event", "buffer":
            self.scenario("wait_before_endless_kernel", waits_on)

    def test_exit_from_another_thread(self):
        self.scenario("exit_from_thread")

    def test_a_global_buffer_launches_from_its_destructor(self):
        for device in {}, GPU:
            self.assertEqual(self.scenario("use_global", **device), "right at exit\n")

    def test_an_unobserved_failure_is_reported(self):
        done = self.start(SCENARIOS, "leave_failure")
        self.assertEqual((done.returncode, done.stdout), (1, "main is over\n"))
        self.assertRegex(done.stderr, r"kernels.cpp:\d+: index 7 is out of range for size 2")

    def test_plugins_unload_with_launches_in_flight(self):
        for device in {}, GPU:
            self.assertRegex(self.scenario("reopen_plugin", os.environ["PLUGIN"], **device),
                             r"^20\n40\nerror: .*kernels.cpp:\d+: index 4 .*\n$")

    def test_a_forked_child_gets_an_error(self):
        for device in "opencl", "host":
            self.assertRegex(self.scenario("launch_in_child", CLK_DEVICE=device, OMP_NUM_THREADS=2),
                             r"^compiled .*\nerror: .*forked child.*\n$")

    def test_the_host_still_traps_division_by_zero(self):
        traps = platform.machine() == "x86_64"
        self.assertEqual(self.start(SCENARIOS, "divide_by_zero").returncode, -signal.SIGFPE if traps else 0)

    def test_decimal_commas(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        german = {"LOCPATH": self.folder, "LC_ALL": "de_DE", "XDG_CACHE_HOME": self.folder, **GPU}
        table = self.start(SCENARIOS, "in_locale", **german, CLK_PROFILE=1)
        self.assertEqual((table.returncode, table.stdout), (0, COMPILED))
        self.assertRegex(table.stderr, r"\n +1 +\d+\.\d{3} +\d+\.\d{3}  scale  .*kernels\..pp:\d+\n")
        self.assertRegex(table.stderr, r"\n +1 +\d+\.\d{3} +8 B  host to device\n")

        self.scenario("in_locale", **german, CLK_PROFILE=self.folder / "a trace.json")
        events = json.loads((self.folder / "a trace.json").read_text())["traceEvents"]
        slices = sorted((event for event in events if event["ph"] == "X"), key=lambda event: event["ts"])
        self.assertEqual([event["name"] for event in slices], ["build", "host to device", "scale", "device to host"])


class Signals(Case):
    def test_exit_in_a_handler_does_not_wait_for_an_endless_kernel(self):
        with ThreadPoolExecutor(3) as pool:
            runs = pool.map(lambda doing: self.start(SCENARIOS, "exit_in_handler", doing),
                            ["waiting", "idle", "finishing at exit"])
            self.assertEqual([done.returncode for done in runs], [7, 7, 1])

    def test_old_pointers_with_all_signals_blocked(self):
        for device in {}, GPU:
            self.scenario("use_old_pointers", "blocked", **device)

    def test_the_program_may_take_sigchld(self):
        for action in "ignore", "reap":
            self.assertEqual(self.scenario("take_child_signal", action, XDG_CACHE_HOME=self.folder / action), COMPILED)

    def test_the_program_keeps_its_own_faults(self):
        for device in {}, GPU:
            self.assertEqual(self.scenario("share_fault_signal", "handled", **device), "3\n4\n")
            done = self.start(SCENARIOS, "share_fault_signal", "fatal", **device)
            self.assertEqual((done.returncode, done.stdout), (-signal.SIGSEGV, "3\n"))


class Memory(Case):
    def test_freed_buffers_make_room(self):
        self.scenario("outgrow_freed_buffer")
        self.scenario("outgrow_freed_device_memory", **MOCK, **GPU, MOCK_QUIRK="room_for_one")

    def test_a_build_without_room(self):
        for mebibytes in "10", "60":
            self.assertRegex(self.scenario("build_without_room", mebibytes, XDG_CACHE_HOME=self.folder),
                             r"^error: .*out of memory.*to build")
        self.assertEqual(self.scenario("build_without_room", "280", XDG_CACHE_HOME=self.folder), COMPILED)
        self.assertRegex(self.scenario("build_without_room", "1000", **MOCK, MOCK_QUIRK="compiler_throws"),
                         r"^error: the compiler .*bad_alloc")

    def test_a_million_launches(self):
        self.assertLess(int(self.scenario("launch_without_waiting", CLK_FUSION=0)), 4 << 10)  # KiB
        # To build the fused kernel, PoCL loads its compiler.
        self.assertLess(int(self.scenario("launch_without_waiting")), 160 << 10)

    def test_a_million_buffers(self):
        small, large = map(int, self.scenario("churn_buffers", CLK_FUSION=0).split())
        self.assertLess(small, 4 << 10)
        self.assertLess(large, 128 << 10)  # of 1.4 GiB


class Sanitizers(Case):
    def test_eight_threads_make_the_first_launch(self):
        (self.folder / "leaks").write_text("leak:libpocl\nleak:libLLVM\nleak:libclang\n")
        for program in SCENARIOS, os.environ["SCENARIOS_THREAD"], os.environ["SCENARIOS_ADDRESS"]:
            for device in {}, GPU:
                with self.subTest(program=program, device=device):
                    self.scenario("race_first_launch", program=program, **MOCK, MOCK_QUIRK="yields", **device,
                                  LSAN_OPTIONS=f"suppressions='{self.folder}/leaks':print_suppressions=0")

    def test_old_pointers(self):
        (self.folder / "leaks").write_text("leak:libpocl\nleak:libLLVM\nleak:libclang\n")
        for program in os.environ["SCENARIOS_THREAD"], os.environ["SCENARIOS_ADDRESS"]:
            for device in {}, GPU:
                self.scenario("use_old_pointers", program=program, **device,
                              LSAN_OPTIONS=f"suppressions='{self.folder}/leaks':print_suppressions=0")


class MockDriver(Case):
    def test_nvidia_builds_know_the_card(self):
        self.assertIn(" -DCLK_NVIDIA_SM=52 ", self.scenario("one_launch", **MOCK, **GPU, MOCK_QUIRK="maxwell"))

    def test_fills_and_copies_go_in_pieces(self):
        pieces = self.scenario("fill_and_copy_gibibytes", **MOCK, **GPU, MOCK_QUIRK="counts_in_31_bits")
        self.assertEqual(pieces.splitlines(), [f"{command} {size}" for command in ("fill", "copy")
                                               for size in (1 << 30, 1 << 30, 1)])

    def test_missing_wide_atomics_are_named(self):
        self.assertRegex(self.scenario("count_in_64_bits", **MOCK, MOCK_QUIRK="no_wide_atomics"),
                         r"^error: .*kernels\..pp:\d+: .*64-bit atomics.*\ncompiled")

    def test_plain_launches_keep_to_the_kernels_own_limit(self):
        self.scenario("launch_in_all_shapes", **MOCK, **GPU, MOCK_QUIRK="small_kernels")

    def test_32_bit_addresses(self):
        self.assertRegex(self.scenario("exceed_32_bits", **MOCK, **GPU, MOCK_QUIRK="32_bits"),
                         r"^error: .*2147483648 bytes is too large.*\nerror: .*ids have 32 bits.*\n$")

    def test_pocl_7_is_told_to_add_no_barriers(self):
        name = "POCL_FORCE_PARALLEL_OUTER_LOOP"
        self.assertEqual(self.scenario("print_variable", name, **MOCK, MOCK_QUIRK="pocl_7", **{name: None}), "0\n")

    def logged(self, failing="", **settings):
        """The errors that the scenario printed, the calls it made, and the objects it left."""
        log = self.folder / f"log {failing}"
        errors = self.scenario("retry_after_errors", **MOCK, MOCK_LOG=log, MOCK_FAIL=failing, **settings)
        lines = [line.split() for line in log.read_text().splitlines()]
        return (errors.splitlines(), [line[0] for line in lines if len(line) == 1],
                {line[1]: int(line[2]) for line in lines if len(line) == 3})

    def fail_in_turn(self, wanted, harmless=(), **settings):
        self.logged(**settings)  # fills the caches, so that the next run makes the same calls as the rest
        errors, calls, kept = self.logged(**settings)
        self.assertEqual((errors, kept["events"], kept["programs"]), ([], 0, 0))
        calls = [call for call in calls if wanted(call)]
        self.assertTrue(calls)
        with ThreadPoolExecutor(2) as pool:
            logs = pool.map(lambda call: self.logged(call, **settings), calls)
            for call, (errors, _, live) in zip(calls, logs, strict=True):
                with self.subTest(call):
                    function = call.split(":")[0]
                    self.assertEqual(len(errors), 0 if function in harmless else 1, errors)
                    for error in errors:
                        self.assertIn(f"{function} failed: out of device resources", error)
                    self.assertEqual([kind for kind in live if live[kind] > kept[kind]], [])

    def test_each_call_fails_in_turn(self):
        # When a cached binary does not load, the source is built instead.
        self.fail_in_turn(lambda call: True, harmless=("clCreateProgramWithBinary", "clBuildProgram"), **GPU)

    def test_each_call_for_memory_in_place_fails_in_turn(self):
        self.fail_in_turn(lambda call: call.startswith(("clCreateBuffer", "clEnqueue", "clWait")))

    def test_each_call_of_a_source_build_fails_in_turn(self):
        self.fail_in_turn(lambda call: "Program" in call, CLK_CACHE_MB=0)

    def test_memory_runs_out_at_the_first_enqueue(self):
        errors, _, live = self.logged(MOCK_QUIRK="late_out_of_memory", **GPU)
        self.assertRegex("\n".join(errors), r"^error: .*kernels\..pp:\d+: .*out of device memory.*$")
        self.assertEqual(live["events"], 0)

    def test_a_command_fails_after_it_is_enqueued(self):
        errors, _, _ = self.logged(MOCK_QUIRK="command_fails")
        self.assertRegex("\n".join(errors), r"^error: .*kernels\..pp:\d+: .*out of device resources.*$")

    def test_float_kernels_run_without_fp64(self):
        self.assertRegex(self.scenario("lack_fp64", **MOCK, MOCK_QUIRK="no_fp64"),
                         r"^error: .*uses double.*scale_doubles.*\ncompiled")

    def test_minimum_limits(self):
        for device in {}, GPU:
            self.assertRegex(self.scenario("meet_minimum_limits", **MOCK, MOCK_QUIRK="minimal", **device),
                             r"^error: .*167772160 bytes is too large.*134217728.*\n$")


class Devices(Case):
    def chosen(self, setting, **settings):
        return int(self.scenario("name_device", CLK_DEVICE=setting, POCL_DEVICES="pthread pthread", **settings))

    def test_clk_device_chooses(self):
        self.assertEqual([self.chosen(setting) for setting in (None, "opencl", "1", "host", "2", "PThread")],
                         [0, 0, 1, 2, 2, 0])

    def test_vendors_and_the_fastest_gpu(self):
        self.assertEqual([self.scenario("print_device_name", **MOCK, MOCK_QUIRK="cards", CLK_DEVICE=setting,
                                        POCL_DEVICES="basic basic basic basic").strip()
                          for setting in (None, "amd", "Intel", "nvidia", "ryzen")],
                         ["RTX", "gfx1030", "Arc", "RTX", "AMD Ryzen"])

    def test_no_match_is_an_error(self):
        for setting in "gpu", "7", "abacus":
            self.assertIn(f"error: CLK_DEVICE={setting} matches no device",
                          self.start(SCENARIOS, "one_launch", CLK_DEVICE=setting).stdout)

    def test_ranks_spread_over_gpus(self):
        for variable in "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID":
            self.assertEqual([self.chosen(None, **GPU, **{variable: rank}) for rank in range(3)], [0, 1, 0])

    def test_without_a_driver_the_host_runs(self):
        done = self.start(SCENARIOS, "one_launch", CLK_DEVICE=None, OCL_ICD_VENDORS=self.folder)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"^clk: no OpenCL device.*\n$")


class Info(Case):
    def diagnosis(self, **settings):
        done = self.start(os.environ["CLK_INFO"], OCL_ICD_VENDORS=self.folder, **settings)
        self.assertEqual(done.returncode, 1)
        self.assertIn("test kernel on host: ok", done.stdout)
        return done.stdout

    def test_a_healthy_machine(self):
        self.assertRegex(self.scenario(program=os.environ["CLK_INFO"]),
                         r"(?s)^\[0\] .*local memory.*test kernel on .*: ok\ntest kernel on host: ok\n")

    def test_no_icd_file(self):
        self.assertRegex(self.diagnosis(), r"(?s)no ICD file.*OCL_ICD_VENDORS.*pocl-opencl-icd")

    def test_a_library_that_does_not_load(self):
        (self.folder / "intel.icd").write_text(f"{self.folder}/libigdrcl.so\n")
        self.assertRegex(self.diagnosis(), r"intel.icd names .*No such file.*\n.*Reinstall intel-opencl-icd")

    def test_an_unregistered_nvidia_driver(self):
        shutil.copy(os.environ["MOCK_DRIVER"], self.folder / "libnvidia-opencl.so.1")
        self.assertRegex(self.diagnosis(LD_LIBRARY_PATH=self.folder), r"(?s)present but not registered.*nvidia.icd")


if __name__ == "__main__":
    unittest.main()
