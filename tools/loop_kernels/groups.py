"""Random work-group kernels: barriers and collectives under shared control, and between them
branches and loops that only some items take. The serial copy runs each such stretch item by item."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernels import Kernel, either

OWN = ("h", "u", "v")
DEEPEST = 2
FORKS = ("if", "loop", "helper", "switch")
MOST_FORKS = 2  # PoCL's time to build doubles with each barrier that a group may skip


class GroupKernel(Kernel):
    sizes = "{{128, 3, {0}}, {192, 37, {3}}}"

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.group_size = self.random.choice([4, 8, 32, 64])
        self.shared = ["m", "g"]  # the same for a whole group
        self.reads_tile = False
        self.forks = 0

    @contextmanager
    def braces(self, opening: str) -> Iterator[None]:
        known = list(self.shared)
        self.line(opening + " {")
        self.depth += 1
        yield
        self.depth -= 1
        self.line("}")
        self.shared = known

    @contextmanager
    def each_item(self) -> Iterator[None]:
        with self.braces(either("", "for (int l = 0; l < size; ++l)")):
            self.line(either("", "const int i = g * size + l; auto& [h, u, v] = own[l];"))
            yield

    def barrier(self) -> None:
        self.line(either("it.barrier();", ""))

    def shared_test(self) -> str:
        value = self.random.choice(self.shared)
        return self.pick(f"{value} % 2 == 0", f"{value} > 2", f"{value} % 3 != 1", "m > 99")

    def own_test(self) -> str:
        own = self.pick("l == 0", "l < size / 2", f"999 / (i + 1) % {self.random.randint(2, 3)} == 0",
                        f"({self.pick(*OWN)} & {self.pick('1', '6', '32')}) != 0")
        shared = self.shared_test()
        return self.pick(own, shared, f"{shared} || {own}", f"{own} || {shared}", f"{shared} && {own}")

    def value(self) -> str:
        shared = self.random.choice(self.shared)
        options = [str(self.random.randrange(99)), shared, self.pick(*OWN) + " * 3 + l",
                   f"a[{self.off(f'i * m + {shared} % m')}]", f"mix({self.pick(*OWN)}, {shared})"]
        if self.reads_tile:
            options += [f"tile[{shared} % size]", f"tile[(l + {shared}) % size]"] * 2
        return self.random.choice(options)

    def own_statements(self, depth: int) -> None:
        for _ in range(self.random.randint(1, 3)):
            kind = self.pick("assign", "assign", "store", *(["if", "loop"] * 2 if depth < DEEPEST else []))
            if kind == "assign":
                self.line(self.pick(f"{self.pick('u', 'v')} = {self.value()};",
                                    f"h = h * 31 + {self.value()};", f"stir(h, {self.value()});"))
            elif kind == "store":
                self.line(f"rows[i * m + {self.random.choice(self.shared)} % m] += {self.value()};")
            elif kind == "if":
                with self.braces(f"if ({self.own_test()})"):
                    self.own_statements(depth + 1)
                if self.chance(0.4):
                    with self.braces("else"):
                        self.own_statements(depth + 1)
            else:
                self.own_loop(depth)

    def own_loop(self, depth: int) -> None:
        k = self.name("k")
        limit = self.pick("m", "m", "40", "size", "g % 3", "l % 5", "int(u % 4)")
        with self.braces(f"for (int {k} = 0; {k} < {limit}; ++{k})"):
            self.shared.append(k)  # as a driver may see it
            self.own_statements(depth + 1)
            if self.chance(0.3):
                self.line(f"if ({self.own_test()}) break;")

    def exchange(self) -> None:
        with self.each_item():
            self.line(f"tile[l] = {self.value()};")
        self.barrier()
        self.reads_tile = True
        with self.each_item():
            if self.chance(0.5):
                self.own_loop(1)
            self.own_statements(0)
        self.reads_tile = False
        self.barrier()

    def collective(self) -> None:
        total, source = self.name("total"), self.pick(*OWN)
        if self.chance(0.5):
            self.line(either("", f"unsigned {total} = 0;"))
            with self.each_item():
                self.line("h ^= " + either(f"it.inclusive_scan({source});", f"{total} += {source};"))
        else:
            self.line(either(f"const unsigned {total} = it.reduce({source}) % 7;",
                             f"unsigned {total} = 0; for (auto& [h, u, v] : own) {total} += {source}; "
                             f"{total} %= 7;"))
            self.shared.append(f"int({total})")

    def body_left_by(self, depth: int, *jumps: str) -> None:
        """Of a loop or a helper. After the last barrier, items may take the first jump alone."""
        for _ in range(self.random.randint(1, 2)):
            if self.chance(0.4):
                with self.braces(f"if ({self.shared_test()})"):
                    if self.chance(0.6):
                        self.group_statements(DEEPEST)
                    self.line(f"{self.pick(*jumps)};")
            self.group_statements(depth + 1)
        if self.chance(0.5):
            return
        left = self.name("left")
        self.line(either("", f"bool {left}[size] = {{}};"))
        with self.braces(f"if ({self.shared_test()})"):
            self.exchange()
            with self.each_item():
                with self.braces(f"if ({self.own_test()})"):
                    self.own_statements(1)
                    self.line(either(f"{jumps[0]};", f"{left}[l] = true; continue;"))
                self.own_statements(1)
        with self.each_item():
            self.line(either("", f"if ({left}[l]) continue;"))
            self.own_statements(1)

    def group_statements(self, depth: int) -> None:
        for _ in range(self.random.randint(1, 2) + (1 if depth == 0 else 0)):
            forks = FORKS if depth < DEEPEST and self.forks < MOST_FORKS else ()
            kind = self.pick("own", "own", "exchange", "exchange", "collective", *forks)
            self.forks += kind in FORKS
            if kind == "own":
                with self.each_item():
                    self.own_statements(0)
            elif kind == "exchange":
                self.exchange()
            elif kind == "collective":
                self.collective()
            elif kind == "if":
                with self.braces(f"if ({self.shared_test()})"):
                    self.group_statements(depth + 1)
            elif kind == "helper":
                with self.braces("[&]"):
                    self.body_left_by(depth + 1, "return")
                self.line("();")
            elif kind == "switch":
                with self.braces(f"switch ({self.random.choice(self.shared)} % 3)"):
                    for label in ("case 0:", "default:"):
                        with self.braces(label):
                            self.group_statements(DEEPEST)
                        self.line(self.pick("break;", "break;", ""))
            else:
                step = self.name("step")
                with self.braces(f"for (int {step} = 0; {step} < {self.pick('2', 'm % 4', 'g')}; ++{step})"):
                    self.shared.append(step)
                    self.body_left_by(depth + 1, "continue", "break")

    def text(self) -> str:
        self.group_statements(0)
        with self.each_item():
            self.line("out[i] = h + 3 * u + 7 * v;")
        capture = "&" if self.ranges == "vectors" else "="
        opening = either(
            f"clk::parallel_for(clk::groups(n, size), [{capture}](clk::item<1> it) {{ "
            "const int g = it.group_id(), l = it.local_id(), i = it.global_id(); "
            "CLK_LOCAL unsigned tile[size]; unsigned h = i, u = 1, v = 2;",
            "each_index(n / size, [&](int g) { unsigned tile[size]; std::array<unsigned, 3> own[size]; "
            "for (int l = 0; l < size; ++l) own[l] = {unsigned(g * size + l), 1, 2};")
        return "\n".join([
            f"void kernel_{self.seed}({either(self.ranges, 'strict_ranges')}& all, int n, int m) {{",
            *(f"  auto& {name} = all.{name};" for name in ("a", "rows", "out")),
            f"  constexpr int size = {self.group_size};",
            f"  {opening}", *self.lines, "  });", "}", ""])
