"""Random kernels of the regular kinds that schedules stage, share, jam and privatise."""

from collections.abc import Iterator
from contextlib import contextmanager

from kernels import Kernel, either


class Nest(Kernel):
    """A grid has n / q rows of q items. The sizes leave ragged tiles and empty loops."""

    sizes = ("{{12, 3, {0}}, {40, 0, {0}}, {600, 16, {1}}, {1100, 37, {3}}, {20550, 9, {0}}, "
             "{36, 4200, {2}}}")

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        kinds = [self.product, self.rows, self.window, self.sparse, self.atomics,
                 self.columns if seed // 11 % 2 != 0 else self.slides, self.totals, self.triangle,
                 self.records,
                 self.borders if seed // 22 % 3 != 0 else self.edges,
                 self.choices if seed // 22 % 2 != 0 else self.spreads]
        self.kind = kinds[seed % len(kinds)]
        self.has_rows = self.kind in (self.product, self.window, self.triangle, self.edges,
                                      self.borders)
        self.shape = "grid" if self.has_rows and seed // len(kinds) % 2 == 0 else "line"
        self.stores_result = self.kind not in (self.atomics, self.spreads)
        self.looks_up = seed % 3 == 2 and self.stores_result and self.kind != self.sparse

    def start_of(self, row: str) -> str:
        """An index from memory, which no launch can prove to be in range."""
        return self.slip(f"starts[{row}]", f"(starts[{row}] - 1)", f"(starts[{row}] * 2)")

    def look_up(self) -> None:
        if self.looks_up and self.chance(0.5):
            self.line("if (m > 3) " + self.pick(
                f"h += a[{self.start_of('i')}];", "h ^= a[starts[i] + (h & 3)];",
                f"h += i % 7 != 0 ? r[{self.start_of('i')}].key : 1;",
                f"{{ if ({self.start_of('i')} > n * m) throw 1; }}"))

    def launch(self) -> tuple[str, str, str]:
        if self.shape == "line":
            return "n", "int i", ""
        return "{n / q, q}", "int y, int x", "const int i = y * q + x;"

    def text(self) -> str:
        sizes = "  const int q = columns_of(n), radius = m % 3 + 1;\n"
        return super().text().replace("int n, int m) {\n", "int n, int m) {\n" + sizes)

    def write(self) -> None:
        if self.shape == "grid":
            self.line(either("", "const int y = i / q, x = i % q;"))
        elif self.has_rows:
            self.line(f"const int y = i / q, x = {self.pick('i % q', 'i - y * q')};")
        self.line("unsigned h = i;")
        self.line("float s = 0;")
        self.look_up()
        self.kind()
        self.look_up()
        if self.stores_result:
            self.line(f"out[i] {self.pick('=', '^=')} h ^ std::bit_cast<unsigned>(s);")

    @contextmanager
    def guarded(self, *tests: str) -> Iterator[None]:
        form = self.pick("none", "none", "none", "if", "return")
        test = self.pick(*tests, "out[i] + i % 5 != 9", "m > 3")
        if form == "return":
            self.line(f"if (!({test})) {{ out[i] = 1; return; }}")
        if form != "if":
            yield
            return
        with self.block(f"if ({test})"):
            yield
        with self.block("else"):
            self.line("h += 7;")

    @contextmanager
    def counting(self, row: str, may_slip: bool = True) -> Iterator[tuple[str, str]]:
        """A loop over m numbers. Gives the counter, and that element of f's `row`."""
        k, p = self.name("k"), self.name("p")
        end = self.slip("m", "m + 1") if may_slip else "m"
        element = f"f[{self.pick(f'{row} * m + {k}', f'{k} + m * {row}')}]"
        header, before, after = self.random.choice([
            (f"for (int {k} = 0; {k} < {end}; ++{k})", "", ""),
            (f"for (int {k} = 1; {k} <= {end} - 1; {k} += {self.pick('1', '2')})", "", ""),
            (f"for (int {k} = {end}; {k}-- > 0;)", "", ""),
            (f"for (int {k} : std::views::iota(0, {end}))", "", ""),
            (f"for (unsigned {k} = 0; {k} != unsigned({end}); ++{k})" if self.seed % 2 else
             f"for (short {k} = 0; {k} < short({end}); ++{k})", "", ""),
            (f"while ({end} > {k})", f"int {k} = 0;", f"{k}++;"),
            (f"while ({k}-- > 0)", f"int {k} = {end};", ""),
            (f"while (--{k} >= 0)", f"int {k} = {end};", ""),
            (f"for ({k} = 0; {k} < {end}; {k}++)", f"int {k}; for ({k} = 0; {k} < 2; {k}++) h += {k};", ""),
            (f"for (int {k} = 0; {k} + {self.pick('1', '2')} {self.pick('<', '<=')} {end}; ++{k})", "", ""),
            (f"for (int {k} = 0; {k} < std::min({end}, m + 7); ++{k})", "", ""),
            (f"for (int {p} = {row} * m; {p} < {row} * m + {end}; ++{p})", "", ""),
            (f"for (float {p} : {either('std::span(f)', 'f')}.subspan({row} * m, {end}))",
             f"int {k} = 0;", f"++{k};"),
            (f"for (int {k} = 0; {k} < {end}; ++{k})", f"auto {p} = f.data() + {row} * m;", f"++{p};"),
        ])
        self.line(before)
        with self.block(header):
            if f"int {p}" in header:
                self.line(f"const int {k} = {p} - {row} * m;")
                element = f"f[{p}]"
            yield k, p if f"float {p}" in header else f"*{p}" if "auto" in before else element
            self.line(after)

    def fold_in(self, k: str, real: str, whole: str) -> None:
        if self.looks_up and self.chance(0.7):
            start = self.start_of(self.pick("y", "x") if self.has_rows else "i")
            at = self.pick(f"{start} + {k}", f"{start} + {k}", f"{start} + m - {k}",
                           f"unsigned({start}) + 2u * {k}", f"{start} + ({whole} & 3)")
            real, whole = f"({real} + f[{at}])", self.pick(whole, f"({whole} + a[{at}])")
        for _ in range(self.random.randint(1, 2)):
            self.line(self.pick(
                f"s += {real};", f"s += {real};", f"s = s * 0.5f + {real};",
                f"s = std::max(s, {real});", f"h = h * 3 + {whole};", f"h += {whole} % 7 ^ {k};",
                f"if ({real} > s) {{ s = {real}; h = {k}; }}",
                f"if ({whole} & 4) s -= {real}; else h ^= {whole};",
                f"out[i] += {whole};",
            ))

    def product(self) -> None:
        with self.guarded("x <= y", "x > 0 && y % 3 != 1", "x + 1 < q"):
            for _ in range(self.random.choice([1, 1, 2])):
                with self.counting("y") as (k, left):
                    at = self.pick(f"{k} * q + x", f"x * m + {k}")
                    self.line(self.pick(
                        f"const float right = f[{at}];", f"const float right = r[{at}].weight;",
                        f"const record whole = r[{at}]; const float right = whole.weight;"))
                    self.fold_in(k, f"({left} {self.pick('*', '-')} right)",
                                 f"(a[y * m + {k}] ^ r[{at}].key)")

    def rows(self) -> None:
        with self.guarded("i % 3 != 1", "i + 1 < n"):
            for _ in range(self.random.randint(1, 3)):
                earlier = self.name("earlier")
                self.line(f"const float {earlier} = s;")
                # Past the end of its row, an item would race with the next.
                with self.counting("i", may_slip=False) as (k, real):
                    own = f"rows[i * m + {k}]"
                    self.line(self.pick("", "", f"{own} += a[{k}] + unsigned({earlier} > 0.5f);",
                                        f"{own} = h;", f"if ({real} > 0) {own} = {k};",
                                        f"if ({k} > 0) {own} += rows[i * m + {k} - 1];"))
                    if self.chance(0.85):
                        self.fold_in(k, self.pick(real, f"({real} - {earlier})", f"{real} * f[{k}]"),
                                     self.pick(own, f"a[i * m + {k}]"))

    def slides(self) -> None:
        """Neighbours share all that the loop loads."""
        with self.guarded("i % 97 != 1", "i + 1 < n"), self.counting("0") as (k, common):
            at = self.pick(f"i + {k}", f"{k} + i", f"i + m - 1 - {k}", k)
            self.fold_in(k, f"(f[{at}] * {common})", f"a[{at}]")

    def columns(self) -> None:
        with self.guarded("i % 3 != 1"), self.counting("0") as (k, common):
            if self.chance(0.4):
                self.line(f"rows[{k} * n + i] += {self.pick('h', f'a[{k}]')};")
            self.fold_in(k, f"(f[{k} * n + i] * {common})", f"a[{k} * n + i]")

    def totals(self) -> None:
        with self.guarded("i % 3 != 1"):
            for _ in range(self.random.randint(1, 2)):
                earlier = self.name("earlier")
                self.line(f"const unsigned {earlier} = h;")
                if self.chance(0.3):
                    self.line(f"const auto all_{earlier} = std::views::iota(0, {self.slip('m', 'm + 1')});")
                    fold = self.pick("std::plus{}", "[](unsigned p, unsigned q) { return std::max(p, q); }")
                    self.line(f"h = std::transform_reduce(all_{earlier}.begin(), all_{earlier}.end(), h, {fold}, "
                              f"[&](int k) {{ return a[k * n + i] ^ {earlier}; }});")
                    continue
                stores = self.chance(0.33)  # then a slip would race, as in `rows`
                with self.counting("i", may_slip=not stores) as (k, real):
                    whole = f"(a[{self.pick(f'i * m + {k}', f'{k} * n + i')}] + {earlier})"
                    if stores:
                        self.line(f"rows[i * m + {k}] = {whole};")
                    self.line(self.pick(
                        f"h += {whole};", f"h = {whole} - h;", f"h ^= {whole};", f"h *= {whole} | 1;",
                        f"if ({real} > 0) h -= {whole}; else ++h;", f"if ({whole} < h) h = {whole};",
                        f"h = std::max(h, {whole});", f"h = (h + {whole}) * 3;"))

    def spreads(self) -> None:
        """Each item fills a row of results. Now and then its iterations depend on each other."""
        first, end = self.random.choice([("0", "m"), ("0", "m"), ("1", "m - 1")])
        along = f"for (int j = {first}; j < {end}; ++j)"
        place = self.pick("i * m + j", "i * m + j", "j * n + i")
        own = f"rows[{place}]"

        def hazard() -> None:
            self.line(self.pick(
                *[""] * 14, f"h += {own};", f"if (a[{place}] % 64 == 0) break;",
                f"if (a[{place}] % 64 == 0) return;", f"if (a[{place}] & 1) continue;",
                f"{own} += rows[{place.replace('j', first)}];",
                f"if (m < 40) {along.replace('j', 'l')} rows[{place.replace('j', 'l')}] += j;"))

        self.line(f"if ({self.pick('m < 1', 'm < 1 || i % 3 == 1')}) return;")
        self.line("h += a[i];")
        form = self.pick("map", "inner", "outer", "plane")
        if form == "plane":
            with self.block("for (int p = 0; p < m / 3; ++p)" if self.chance(0.3) else
                            "for (int p = 0; p < radius; ++p)"):
                with self.block("for (int j = 0; j < q; ++j)"):
                    step = self.pick("q", "q", "(q - 1)", "m / 3")
                    self.line(f"if (p * {step} + j < m) rows[i * m + p * {step} + j] += h + a[j] * p;")
            return
        if form == "outer":
            with self.block(along):
                self.line(f"{own} = h;")
            with self.block("for (int k = 0; k < q; ++k)"):
                self.line("const unsigned left = a[i] + a[k];")
                with self.block(along):
                    hazard()
                    self.line(f"{own} = {own} * 3 + left * r[{self.off('k * m + j')}].key;")
            return
        with self.block(along):
            self.line("unsigned t = h;")
            if form == "inner":
                self.line("for (int k = 0; k < q; ++k) t = t * 3 + a[i / q * q + k] * a[k * m + j];")
            hazard()
            self.line(f"{own} {self.pick('=', '+=')} t ^ a[{self.off('i * m + j')}];")

    def records(self) -> None:
        length = self.pick("3", "4", "9")
        own = self.pick(f"i * {length}", f"{length} * i")
        with self.guarded("i % 3 != 1"), self.block(f"for (int k = 0; k < {length}; ++k)"):
            place = f"rows[{own} + {self.pick('k', f'{length} - 1 - k')}]"
            self.line(self.pick(f"{place} = a[i] + k;", f"{place} += a[i] ^ k;",
                                f"if (a[i] >> k & 1) {place} = h += k;"))
            self.line(self.pick("", f"h += rows[{own} + 1];"))

    def edges(self) -> None:
        with self.block("if (m > 0) for (int d = -2; d <= 2; ++d)"):
            column = self.pick("(x + d + q) % q", "((x + d) % q + q) % q", "std::clamp(x + d, 0, q - 1)",
                               "(x == 0 ? q - 1 : x - 1)", "(x + 70u) % q", "(x == 77 ? 0 : x)",
                               "std::min(x + 3 * d + 6, q - 1)",
                               "(x + d < 0 ? -x - d : x + d >= q ? 2 * q - 2 - x - d : x + d)")
            self.fold_in("d", f"f[y * q + {column}]", f"a[(y + 1) % (n / q) * q + {column}]")

    def borders(self) -> None:
        """A window that skips what lies outside the grid, or a part of the row."""
        radius = self.pick("1", "radius", "radius", "(radius + 4)")
        if self.chance(0.15):
            first = self.pick("0", "std::max(x - q + 9, 0)", "x + 9 > q ? x - q + 9 : 0")
            last = self.slip(self.pick(f"std::min(x, {radius})", f"x && k < {radius}"), radius)
            with self.block(f"if (m > 0) for (int k = {first}; k <= {last}; ++k)"):
                self.fold_in("k", "f[y * q + x - k]", "a[y * q + (x - k)]")
            return
        if self.chance(0.25):
            first = self.pick(f"std::max(x - {radius}, 0)", f"x > {radius} ? x - {radius} : 0")
            end = self.pick("x", f"std::min(x + {radius}, {self.slip('q', 'q + 1')})")
            with self.block(f"if (m > 0) for (int k = {first}; k < {end}; ++k)"):
                self.fold_in("k", "f[y * q + k]", "a[y * q + k]")
            return
        if self.chance(0.2):
            self.line("const int across[] = {1, -1, 0, 0, 2}, down[] = {0, 0, 1, -1, -1};")
            with self.block("if (m > 0) for (int k = 0; k < 5; ++k)"):
                self.line("const int xx = x + across[k], yy = y + down[k];")
                self.line(f"if (xx < 0 || yy < 0 || xx >= {self.slip('q', 'q + 1')} || yy >= n / q) continue;")
                self.line(self.pick("", "if (codes[yy * q + xx] == 0) continue;"))
                self.fold_in("k", "f[yy * q + xx]", "a[yy * q + xx]")
            return
        left = self.slip(self.pick("x + dx >= 0", "xx > -1", "x >= -dx"), "x + dx >= -1")
        right = self.slip(self.pick("x + dx < q", "q > xx", "x + dx <= q - 1"), "xx <= q")
        column = self.pick(f"{left} && {right}", f"{left} && {right}", "unsigned(xx) < unsigned(q)")
        column += self.pick("", "", "", " && x != 77", " && xx < q / 2", " && x >= m", " && x > 9")
        row = f"y + dy >= 0 && {self.slip('y + dy < n / q', 'y + dy <= n / q')}"
        at = self.pick("(y + dy) * q + x + dx", "y * q + x + dy * q + dx", "(dy + y) * q + xx")
        form = self.pick("if", "continue", "choice", "named")
        with self.block(f"if (m > 0) for (int dy = -{radius}; dy <= {radius}; ++dy)"):
            if form == "continue":
                self.line(f"if (!({row})) continue;")
            with self.block(f"for (int dx = -{radius}; dx <= {radius}; ++dx)"):
                self.line("const int xx = x + dx;")
                self.line(f"const bool inside = {row} && {column};")
                if form == "choice":
                    self.fold_in("dx", f"(inside ? f[{at}] : 0.5f)", f"(inside ? a[{at}] : 3u)")
                    return
                if form == "continue":
                    self.line(f"if (!({column})) continue;")
                test = {"if": f"{column} && {row}", "continue": "true", "named": "inside"}[form]
                with self.block(f"if ({test})"):
                    self.fold_in("dx", f"f[{at}]", f"a[{at}]")

    def choices(self) -> None:
        """Branches on bytes and on constants, alone or in a loop."""
        def code() -> str:
            return self.pick("codes[i]", "codes[i]", "codes[i + n]", f"codes[i + {k}]", f"codes[{k}]",
                             self.slip("codes[i + 1]", "codes[i - 1]", "codes[i + n * m - n + 1]"))

        def test() -> str:
            return self.pick(f"c == {self.random.randint(0, 5)}", f"{code()} > 2", "c == 1 || c == 4",
                             f"c != 0 && {code()} == 3", f"i > 0 && codes[i - 1] == {code()}",
                             "c != 0 && h / c % 2 == 0", "s > 0")

        def arm(depth: int, stores: bool) -> None:
            for _ in range(self.random.randint(0, 2)):
                name = self.name("t")
                self.line(self.pick(
                    f"h += {code()};", f"s = s * 0.5f + f[i + {k}];", "c = (c + 1) % 6;",
                    f"const unsigned {name} = h; h = c; c = {name} % 6;",
                    f"h ^= {test()} ? {code()} : {test()} ? 7 : 9;"))
            if depth < 2 and self.chance(0.5):
                branch(depth + 1, stores)
            elif stores and self.chance(0.9):
                self.line(f"rows[i] = {self.pick('h', code(), 'rows[i] + c')};")

        def branch(depth: int, stores: bool) -> None:
            if self.chance(0.6):
                for opening in (f"if ({test()})", "else"):
                    with self.block(opening):
                        arm(depth, stores)
                return
            with self.block(f"switch ({self.pick('c', code())})"):
                for label in self.random.sample(["case 0:", "case 1: case 5:", "case 2:", "default:"], 3):
                    with self.block(label):
                        arm(2, stores)
                    if self.chance(0.9):
                        self.line("break;")

        k = self.pick("0", "0", "k")
        with self.block("if (m > 3)" if k == "0" else "if (m > 3) for (int k = 0; k < m; ++k)"):
            self.line(f"int c = {code()};")
            branch(0, k == "0" and self.chance(0.5))
            self.line("h += c;")

    def triangle(self) -> None:
        first, end = self.random.choice([("0", "y + 1"), ("y", "n / q"), ("x", "y"), ("0", "x"),
                                         ("y - x + q", "n / q")])
        with self.guarded("x <= y"), self.block(f"if (m > 0) for (int k = {first}; k < {end}; ++k)"):
            self.fold_in("k", "(f[y + k] * f[k + x])", f"(a[k + y] ^ r[k + {self.slip('x', 'x * n')}].key)")

    def window(self) -> None:
        radius = self.pick("1", "radius")
        inside = f"y >= {radius} && y < n / q - {radius} && x >= {radius} && x + {radius} < q"
        clamps = self.chance(0.5)
        with self.block(f"if (m > 0{'' if clamps else ' && ' + self.slip(inside, 'x > 0')})"):
            with self.block(f"for (int dy = -{radius}; dy <= {radius}; ++dy)"):
                with self.block(f"for (int xx = x - {radius}; xx <= x + {radius}; ++xx)"):
                    row = "std::clamp(y + dy, 0, n / q - 1)" if clamps else "(y + dy)"
                    at = f"{row} * q + {'std::clamp(xx, 0, q - 1)' if clamps else 'xx'}"
                    self.fold_in("dy", f"(f[{at}] * f[dy + {radius}])", f"a[{at}]")

    def sparse(self) -> None:
        header, entry = self.random.choice([
            ("for (int e = starts[i]; e < starts[i + 1]; ++e)", "e"),
            ("for (int e = starts[i], end = starts[i + 1]; e != end; ++e)", "e"),
            ("for (int e = 0, count = starts[1 + i] - starts[i]; e < count; ++e)", "starts[i] + e"),
            ("for (std::size_t e = starts[i]; e < std::size_t(starts[i + 1]); ++e)", "e"),
        ])
        self.line(self.pick("", "out[i] = 3;", "out[i] += 3;"))
        with self.block(header):
            column = f"a[{entry}] % {self.slip('1000', '100000')} / 100"
            self.fold_in("e", f"(f[{entry}] * f[{column}]{self.pick('', ' - f[i]')})",
                         f"r[{self.off(entry)}].key")

    def atomics(self) -> None:
        def update(place: str, operation: str, value: str) -> str:
            if operation in ("min", "max"):
                return either(f"clk::atomic_ref({place}).fetch_{operation}({value});",
                              f"{place} = std::{operation}({place}, {value});")
            return f"{either(f'clk::atomic_ref({place})', place)} {operation}= {value};"

        operations = ["+", "-", "^", "|", "&", "min", "max"]
        with self.block("if (m > 0)"):
            if self.chance(0.7):
                bins = self.slip("n", "(n + 1)")
                with self.block(self.pick("", "for (int k = 0; k < 2; ++k)", "if (a[i] & 8)")):
                    self.line(update(f"out[a[i] % {bins}]", self.pick(*operations), "a[i * m]"))
            for total in range(self.random.randint(1, 2)):
                self.line(update(f"rows[{total}]", self.pick(*operations), "(a[i] | h)"))
