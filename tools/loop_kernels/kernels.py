"""Random kernels of any shape: nests, guards, early exits, helpers, local arrays and pointers."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

RANGE_KINDS = ["buffers", "buffers", "spans", "vectors"]
ARRAY_SIZE = 4
DEEPEST = 3


def either(device: str, serial: str) -> str:
    """Text that differs between the two copies of a kernel."""
    return f"«{device}¦{serial}»"


@dataclass
class Scope:
    counters: list[str] = field(default_factory=list)  # from 0 to m - 1
    indexes: list[str] = field(default_factory=list)  # named, and meant to be in range
    numbers: list[str] = field(default_factory=list)
    floats: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    in_loop: bool = False
    may_continue: bool = False

    def nested(self) -> "Scope":
        lists = (self.counters, self.indexes, self.numbers, self.floats, self.arrays)
        counters, indexes, numbers, floats, arrays = (list(each) for each in lists)
        return Scope(counters, indexes, numbers, floats, arrays, self.in_loop, self.may_continue)


class Kernel:
    """The launch has n items, and each range has n * m elements."""

    sizes = "{{12, 3, {0}}, {1100, 19, {3}}}"

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.seed = seed
        self.lines: list[str] = []
        self.depth = 0
        self.names = 0
        self.scope = Scope(numbers=["h"], floats=["s"])
        self.ranges = self.random.choice(RANGE_KINDS)
        self.shape = self.random.choice(["line"] * 7 + ["grid"] * 2 + ["groups"])
        # Only a kernel whose checks a launch proves gets the CPU's and the GPU's best schedules.
        self.is_tame = self.chance(0.6)
        self.mistakes = 1 if self.chance(0.3) else 0
        self.overruns = False  # a counter reaches m, so a store by it would race

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def line(self, text: str) -> None:
        self.lines.append("  " * (self.depth + 2) + text)

    def slip(self, right: str, *wrong: str) -> str:
        """Now and then, the kernel's one mistake."""
        if self.mistakes == 0 or not self.chance(0.15):
            return right
        self.mistakes -= 1
        return self.pick(*wrong)

    def off(self, index: str) -> str:
        return self.slip(index, f"{index} + 1", f"{index} - 1", f"{index} + m")

    # Expressions

    def counter(self) -> str:
        return self.pick(*self.scope.counters) if self.scope.counters else self.pick("0", "(m - 1)")

    def index(self) -> str:
        k = self.counter()
        forms = [f"i * m + {k}", f"{k} + m * i", f"{k} * n + i", f"i + {k}", k, "i"]
        forms += self.scope.indexes * 2
        if not self.is_tame:
            forms.append(f"int({self.pick(*self.scope.numbers)} % unsigned(n * m))")
            forms += [f"codes[i * m + {k}]", "std::max(starts[i + 1] - 1, 0)",
                      self.slip("std::max(starts[i + 1] - starts[i], 0) / 2", "starts[i] - 1",
                                "starts[i + 1] - starts[i] - 1", "n * m - starts[i]")]
        return self.off(self.pick(*forms))

    def pointer(self, elements: str, index: str) -> str:
        return self.pick(
            f"({elements}.data() + ({index}))",
            f"({elements}.begin() + ({index}))",
            either(f"(&{elements}[{index}])", f"({elements}.data() + ({index}))"),
        )

    def element(self, elements: str, index: str) -> str:
        if self.chance(0.7):
            return f"{elements}[{index}]"
        start = self.pick("data", "begin")
        return self.pick(f"{elements}.{start}()[{index}]", f"(*{self.pointer(elements, index)})")

    def row(self, elements: str) -> str:
        first, count = self.off("i * m"), self.off("m")
        whole = either(f"std::span({elements})", elements)
        return self.pick(
            f"{whole}.subspan({first}, {count})",
            f"{whole}.subspan({first}).first({count})",
            f"{whole}.first({first} + m).last({count})",
            either(f"std::span({elements}.data() + ({first}), {count})",
                   f"claimed_span({elements}.data() + ({first}), {count})"),
        )

    def array_element(self) -> str:
        array = self.pick(*self.scope.arrays)
        known = str(self.random.randrange(ARRAY_SIZE))
        modulus = self.slip(str(ARRAY_SIZE), str(ARRAY_SIZE + 1))
        index = self.pick(known, f"{self.pick(*self.scope.numbers)} % {modulus}")
        if self.chance(0.8):
            return f"{array}[{index}]"
        return f"std::data({array})[{index}]"

    def fold(self) -> str:
        first = self.off("i * m")
        ends = f"a.begin() + ({first}), a.begin() + ({first} + m)"
        forms = [
            f"fold_at({self.pointer('a', first)}, m)",
            f"fold_between({ends})",
            f"std::accumulate({ends}, 0u)",
            f"*std::max_element({ends})",
            f"fold_all({self.row('a')})",
        ]
        for array in self.scope.arrays:
            forms.append(f"fold_at(std::data({array}), {self.slip('4', '5')})")
        return self.pick(*forms)

    def number(self, depth: int = 0) -> str:
        forms: list[Callable[[], str]] = [
            lambda: self.pick(*self.scope.numbers),
            lambda: self.element("a", self.index()),
            lambda: self.element("a", self.index()),
            lambda: f"unsigned({self.counter()} + 3)",
            lambda: f"r[{self.index()}].key",
        ]
        if self.scope.arrays:
            forms.append(self.array_element)
        if depth < 2:
            forms += [
                lambda: f"({self.number(depth + 1)} {self.pick('+', '-', '^')} {self.number(2)})",
                lambda: f"mix({self.number(depth + 1)}, {self.number(depth + 1)})",
                lambda: f"std::max<unsigned>({self.number(depth + 1)}, {self.number(2)})",
                lambda: f"({self.test()} ? {self.number(depth + 1)} + 1u : 7u)",
                lambda: f"heft(r[{self.index()}])",
                lambda: f"peek({self.pointer('a', self.index())})",
            ]
        if depth == 0 and self.depth < 2 and not self.is_tame:
            forms.append(self.fold)
        return self.random.choice(forms)()

    def real(self) -> str:
        forms: list[Callable[[], str]] = [
            lambda: self.element("f", self.index()),
            lambda: f"{self.element('f', self.index())} * {self.element('f', self.index())}",
            lambda: f"r[{self.index()}].weight",
            lambda: f"{self.pick(*self.scope.floats)} * 0.25f",
        ]
        if self.depth == 0:
            forms.append(lambda: f"dot_of(f, {self.off('i * m')}, m)")
        return self.random.choice(forms)()

    def test(self) -> str:
        return self.pick(
            f"({self.pick(*self.scope.numbers)} & {self.pick('1', '6', '48')}) == 0",
            f"i % {self.pick('2', '3', '97')} != 1",
            f"{self.counter()} + 2 < m",
            "i > n / 3",
            f"{self.pick(*self.scope.floats)} < 3.f",
        )

    # Statements

    @contextmanager
    def block(self, opening: str, closing: str = "}") -> Iterator[None]:
        self.line(f"{opening} {{".lstrip())
        outer, self.scope = self.scope, self.scope.nested()
        self.depth += 1
        yield
        self.use_variables_since(outer)
        self.depth -= 1
        self.scope = outer
        self.line(closing)

    def use_variables_since(self, outer: Scope) -> None:
        for number in self.scope.numbers[len(outer.numbers):]:
            self.line(f"h = h * 3 + {number};")
        for real in self.scope.floats[len(outer.floats):]:
            self.line(f"s += {real};")
        for array in self.scope.arrays[len(outer.arrays):]:
            self.line(f"h += {array}[0] ^ {array}[1] * 3 ^ {array}[2] * 5 ^ {array}[3] * 7;")

    def statements(self, most: int = 3) -> None:
        for _ in range(self.random.randint(1, most)):
            forms = [self.update] * 4 + [self.declaration] * 2 + [self.store]
            if self.depth < DEEPEST:
                forms += [self.branch, self.guard] + [self.loop] * (4 - self.depth * 3 // 2)
            if self.depth > 0:
                forms.append(self.leave)
            self.random.choice(forms)()

    def update(self) -> None:
        number = self.pick(*self.scope.numbers)
        forms: list[Callable[[], str]] = [
            lambda: f"{number} += {self.number()};",
            lambda: f"{number} = {number} * 3 + {self.number()};",
            lambda: f"stir({number}, {self.number()});",
            lambda: f"{self.pick(*self.scope.floats)} += {self.real()};",
            lambda: f"{self.pick(*self.scope.floats)} += {self.real()};",
        ]
        if self.scope.arrays:
            forms += [lambda: f"{self.array_element()} += {self.number()};"] * 2
        self.line(self.random.choice(forms)())

    def declaration(self) -> None:
        kind = self.pick("index", "index", "number", "float", "array", "record")
        name = self.name(kind[0] + kind[1])
        if kind == "index":
            index = self.index()
            self.line(f"const int {name} = {index};")
            if "[" in index:  # a read whose value goes unused is dropped, and its check with it
                self.line(f"h += {name};")
            self.scope.indexes.append(name)
        elif kind == "number":
            self.line(f"unsigned {name} = {self.number()};")
            self.scope.numbers.append(name)
        elif kind == "float":
            self.line(f"float {name} = {self.real()};")
            self.scope.floats.append(name)
        elif kind == "record":
            self.line(f"record {name} = r[{self.index()}];")
            self.scope.numbers += [f"{name}.key", f"{name}.parts[2]"]
        else:
            device = self.pick(f"unsigned {name}[4]", f"std::array<unsigned, 4> {name}")
            self.line(f"{either(device, f'strict_array<unsigned, 4> {name}')} = {{h, 1, 2, 3}};")
            self.scope.arrays.append(name)

    def store(self) -> None:
        """Into the item's own row, or for the last item just past it."""
        index = f"i * m + {0 if self.overruns else self.counter()}"
        index = self.slip(index, f"{index} + (i == n - 1 ? m : 0)")
        self.line(self.pick(
            f"{self.element('rows', index)} {self.pick('=', '+=')} {self.number(1)};",
            f"poke({self.pointer('rows', index)}, h);",
        ))

    def branch(self) -> None:
        if self.chance(0.15):
            with self.block(f"switch ({self.pick(*self.scope.numbers)} % 3)"):
                for label in ("case 0:", "case 1:", "default:"):
                    with self.block(label):
                        self.update()
                    self.line(self.pick("break;", "break;", ";"))
            return
        with self.block(f"if ({self.test()})"):
            self.statements(2)
        if self.chance(0.4):
            with self.block("else"):
                self.statements(2)

    def guard(self) -> None:
        """One that makes a neighbour's index safe."""
        next_item = self.slip("i + 1", "i")
        test = self.pick(
            f"{next_item} < n", f"n > {next_item}", f"!({next_item} >= n)", f"{next_item} != n",
            f"below({next_item}, n)", f"below_by_else({next_item}, n)",
            f"below_by_return({next_item}, n)", f"!beyond({next_item}, n)",
        )
        with self.block(f"if ({test})"):
            self.scope.indexes += [f"(i + 1) * m + {self.counter()}"] * 2
            self.line(f"h += a[{self.scope.indexes[-1]}];")
            self.statements(2)

    def leave(self) -> None:
        ways = [] if self.shape == "groups" else ["{ out[i] = h; return; }"]
        ways += ["break;"] * self.scope.in_loop + ["continue;"] * self.scope.may_continue
        if not ways:
            return self.update()
        way = self.slip(self.pick(*ways), "throw 1;")
        self.line(f"if ({self.test()}) {way}")

    def body(self, counter: str | None, may_continue: bool = True) -> None:
        self.scope.counters += [counter] * 3 if counter else []
        self.scope.in_loop, self.scope.may_continue = True, may_continue
        self.update()
        self.statements(2)

    def loop(self) -> None:
        forms = [self.counted_loop] * 4 + [self.while_loop, self.blocked_loop, self.data_loop]
        self.random.choice(forms + [self.walking_loop])()

    def counted_loop(self) -> None:
        k, end = self.name("k"), self.slip("m", "m + 1")
        self.overruns |= end != "m"
        header = self.pick(
            f"int {k} = 0; {k} < {end}; ++{k}", f"int {k} = 0; {k} < {end}; ++{k}",
            f"int {k} = 0; {end} > {k}; {k}++", f"int {k} = 0; {k} != {end}; {k} += 1",
            f"int {k} = 0; {k} <= {end} - 1; {k} += 2", f"int {k} = {end} - 1; {k} >= 0; --{k}",
            f"int {k} = {end}; {k}-- > 0;", f"int {k} = i % 3; {k} < {end}; ++{k}",
            f"std::size_t {k} = 0; {k} < std::size_t({end}); ++{k}",
            f"int {k} = 0; {k} < 3; ++{k}",
        )
        with self.block(f"for ({header})"):
            self.body(f"int({k})" if "size_t" in header else k)
            if f"{k} < " in header and self.chance(0.1):
                self.line(f"{k} += h & 1;")

    def while_loop(self) -> None:
        """Its counter moves before the body, after it, or in the test, which may come last."""
        k = self.name("k")
        kind = self.pick("int", "int", "long", "std::size_t")
        end = f"{kind}(m)" if "::" in kind else "m"
        up, down = f"++{k};", f"--{k};"
        first, before, after, test = self.random.choice([
            ("0", "", up, f"{k} != {end}"), ("0", "", up, f"{k} < {end}"),
            ("m", down, "", f"{k} != 0"), ("m", down, "", f"{k} > 0"), ("m", down, "", f"0 < {k}"),
            ("i % 3", "", up, f"{end} > {k}"), ("0", "", f"{k} += 2;", f"{k} <= {end} - 1"),
            ("-1", up, "", f"{k} + 1 < {end}"), ("0", "", up, f"{end} - {k} > 0"),
        ])
        last_tests = [("m - 1", f"{k}--"), ("m - 1", f"long(--{k}) >= 0"), ("0", f"++{k} != {end}"),
                      ("m - 1", f"{k}-- > 0"), ("0", f"++{k} < {end}")]
        form = self.pick("first", "first", "last", "last", "break")
        if form != "first" and self.chance(0.4):
            (first, test), before, after = self.random.choice(last_tests), "", ""
        self.line(f"{kind} {k} = {first};")
        opening, closing = {"first": (f"while ({test})", "}"), "last": ("do", f"}} while ({test});"),
                            "break": ("for (;;)", "}")}[form]
        with self.block(opening, closing):
            self.line(before)
            with self.block(""):
                self.body(f"int({k})", may_continue=not after and form != "break")
            self.line(after)
            self.line(f"if (!({test})) break;" if form == "break" else "")
        self.line(f"h += {k};")

    def blocked_loop(self) -> None:
        """The inner loop moves the outer one's counter."""
        k, first, stop = self.name("k"), self.name("first"), self.name("stop")
        with self.block(f"for (int {k} = 0; {k} < m;{self.pick('', f' ++{k}')})"):
            self.line(f"const int {first} = i + {k};")
            self.line(f"const int {stop} = std::min({k} + {self.pick('2', '8')}, m);")
            self.scope.indexes += [first] * 3
            with self.block(f"for (; {k} < {stop}; ++{k})"):
                self.scope.counters.append(k)
                self.scope.in_loop = self.scope.may_continue = False
                self.line(f"h += a[{first}];")
                self.update()

    def data_loop(self) -> None:
        """Items leave it at different times."""
        k, left = self.name("k"), self.name("left")
        self.line(f"unsigned {left} = {self.number(2)} | 64;")
        self.line(f"int {k} = 0;")
        with self.block(f"for (; {k} < m && {left} % 11 != 0; ++{k})"):
            self.line(f"{left} = {left} * 5 + 1;")
            self.body(k if self.chance(0.3) else None)
        self.line(f"h += {left} + {k};")

    def walking_loop(self) -> None:
        p = self.name("p")
        if self.chance(0.3):
            view = self.pick("std::views::reverse", "std::views::take(m - (m > 0))",
                             "std::views::transform([&](int k) { return m - 1 - k; })")
            with self.block(f"for (int {p} : std::views::iota(0, m) | {view})"):
                self.body(p)
            return
        if self.chance(0.5):
            with self.block(f"for (unsigned {p} : {self.row('a')})"):
                self.line(f"h = h * 3 + {p};")
                self.body(None)
            return
        first = self.off("i * m")
        start = self.pick("data", "begin")
        test = f"{p} {self.pick('!=', '<')} a.{start}() + ({first} + m)"
        with self.block(f"for (auto {p} = a.{start}() + ({first}); {test}; ++{p})"):
            self.line(f"h = h * 3 + *{p};")
            self.body(None)

    def write(self) -> None:
        self.line("unsigned h = i;")
        self.line("float s = 0;")
        self.loop()
        if self.shape == "groups":
            self.line(either("it.barrier();", ""))
        self.statements()
        self.use_variables_since(Scope(numbers=["h"], floats=["s"]))
        self.line("out[i] = h ^ std::bit_cast<unsigned>(s);")

    def launch(self) -> tuple[str, str, str]:
        """Its sizes, the lambda's parameters, and what makes `i` of those."""
        return {
            "line": ("n", "int i", ""),
            "grid": ("{n / 4, 4}", "int y, int x", "const int i = y * 4 + x;"),
            "groups": ("clk::groups(n, 4)", "clk::item<1> it", "const int i = it.global_id();"),
        }[self.shape]

    def text(self) -> str:
        self.write()
        launch, parameters, index = self.launch()
        capture = "&" if self.ranges == "vectors" else "="
        opening = either(f"clk::parallel_for({launch}, [{capture}]({parameters}) {{ {index}",
                         "each_index(n, [&](int i) {")
        return "\n".join([
            f"void kernel_{self.seed}({either(self.ranges, 'strict_ranges')}& all, int n, int m) {{",
            *(f"  auto& {name} = all.{name};"
              for name in ("a", "f", "r", "rows", "out", "starts", "codes")),
            f"  {opening}", *self.lines, "  });", "}", ""])
