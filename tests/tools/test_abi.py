"""Random signatures across the C ABI, in both directions, against gcc and clang on both CPUs.

For each signature, C calls Nx, and Nx calls C by name and through a pointer. Every callee checks each part of its
arguments, and every caller each part of the result. In some, a struct follows integers and floats, so that it meets
every count of free registers.
"""
import random
from dataclasses import dataclass, field

from common import IS_FULL, QEMU, RISCV, ToolTest

SCALARS = {"bool": "bool", "i8": "int8_t", "u8": "uint8_t", "i16": "int16_t", "u16": "uint16_t", "i32": "int32_t",
           "u32": "uint32_t", "i64": "int64_t", "u64": "uint64_t", "*u8": "uint8_t*", "f32": "float", "f64": "double"}
PROMOTED = {"f32": "double", "f64": "double", "i64": "int64_t", "u64": "uint64_t", "u32": "uint32_t",
            "*u8": "uint8_t*"}


@dataclass
class Type:
    nx: str
    c: str
    leaves: list = field(default_factory=list)  # the path to each scalar, with its type


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scalars = [Type(name, c, [("", name)]) for name, c in SCALARS.items()]
        self.structs = []
        self.nx = ["func address(number: i64) -> *u8 { return number as *u8 }"]
        self.c = ["#include <assert.h>\n#include <stdarg.h>\n#include <stdbool.h>\n#include <stdint.h>",
                  "#define address(number) ((uint8_t*)(number))"]
        self.c_main = []

    def scalar(self):
        return self.random.choice(self.scalars + self.scalars[-2:] * 3)

    def any_type(self, struct_share):
        small = [struct for struct in self.structs if len(struct.leaves) < 10]
        return self.random.choice(small) if small and self.random.random() < struct_share else self.scalar()

    def add_struct(self):
        name = f"S{len(self.structs)}"
        nx_fields, c_fields, leaves = [], [], []
        for number in range(self.random.choice([1, 1, 2, 2, 2, 3, 4, 5])):
            part = self.any_type(0.15)
            count = self.random.choice([0] * 7 + [1, 2, 3])
            size = f"[{count}]" if count else ""
            nx_fields.append(f"f{number}: {size}{part.nx}")
            c_fields.append(f"{part.c} f{number}{size};")
            indices = [f"[{index}]" for index in range(count)] or [""]
            leaves += [(f".f{number}{index}{path}", leaf) for index in indices for path, leaf in part.leaves]
        self.nx.append(f"struct {name} {{ {', '.join(nx_fields)} }}")
        self.c.append(f"typedef struct {{ {' '.join(c_fields)} }} {name};")
        self.structs.append(Type(name, name, leaves))

    def literal(self, scalar):
        if scalar == "bool":
            return self.random.choice(["true", "false"])
        if scalar == "*u8":
            return f"address({self.random.getrandbits(47)})"
        if scalar[0] == "f":
            return str(self.random.randrange(-4000, 4000) / 8)
        bits = int(scalar[1:])
        number = self.random.getrandbits(bits)
        return hex(number) if scalar[0] == "u" else str(number - (1 << bits - 1))

    def values(self, name, type):
        """Statements that set a variable, and statements that check it. Both languages spell them alike."""
        pairs = [(name + path, self.literal(leaf)) for path, leaf in type.leaves]
        return "".join(f"{a} = {b}; " for a, b in pairs), "".join(f"assert({a} == {b}); " for a, b in pairs)

    def mixed_parameters(self):
        return [self.any_type(0.45) for _ in range(self.random.choice([1, 2, 3, 5, 8, 11, 20]))]

    def crowded_parameters(self):
        named = {scalar.nx: scalar for scalar in self.scalars}
        before = [named["i64"]] * self.random.randrange(9) + [named["f64"]] * self.random.choice([0, 0, 1, 6, 7, 8, 9])
        return [*before, self.any_type(1), self.scalar(), self.scalar()]

    def add_signature(self, n, types):
        result = self.any_type(0.7)
        names = [f"a{index}" for index in range(len(types))]
        sets, checks = ("".join(part) for part in zip(*map(self.values, names, types)))
        set_result, check_result = self.values("r", result)
        nx_list = ", ".join(f"{name}: {type.nx}" for name, type in zip(names, types))
        c_list = ", ".join(f"{type.c} {name}" for name, type in zip(names, types))
        pointer = f"func({', '.join(type.nx for type in types)}) -> {result.nx}"
        arguments = ", ".join(names)
        self.nx.append(f"""export func in_nx{n}({nx_list}) -> {result.nx} {{
            {checks}var r: {result.nx}; {set_result}return r }}
            extern func in_c{n}({nx_list}) -> {result.nx}
            export func from_nx{n}(callback: {pointer}) {{
            {"".join(f"var {name}: {type.nx}; " for name, type in zip(names, types))}{sets}
            var r = in_c{n}({arguments}); {check_result}r = callback({arguments}); {check_result}}}""")
        self.c.append(f"""{result.c} in_c{n}({c_list}) {{ {checks}{result.c} r; {set_result}return r; }}
            {result.c} in_nx{n}({c_list}); void from_nx{n}({result.c} (*)({c_list}));""")
        self.c_main.append(f"""{{ {c_list.replace(",", ";")}; {sets}
            {result.c} r = in_nx{n}({arguments}); {check_result}from_nx{n}(in_c{n}); }}""")

    def add_variadic(self, n):
        types = [self.scalar().nx for _ in range(self.random.randrange(1, 20))]
        values = [self.literal(type) for type in types]
        checks = "".join(f"assert(va_arg(list, {PROMOTED.get(type, 'int')}) == {value}); "
                         for type, value in zip(types, values))
        self.c.append(f"void many{n}(double x, int y, ...) {{ va_list list; va_start(list, y); "
                      f"assert(x == 0.5 && y == 2); {checks}va_end(list); }} void call_many{n}(void);")
        arguments = ", ".join(f"{value} as {type}" for type, value in zip(types, values))
        self.nx.append(f"extern func many{n}(x: f64, y: i32, ...)\n"
                       f"export func call_many{n}() {{ many{n}(0.5, 2, {arguments}) }}")
        self.c_main.append(f"call_many{n}();")

    def programs(self, count):
        for _ in range(count):
            self.add_struct()
        for n in range(count):
            self.add_signature(n, self.crowded_parameters() if n % 2 else self.mixed_parameters())
        for n in range(count // 5):
            self.add_variadic(n)
        return "\n".join(self.nx), "\n".join([*self.c, "int main(void) {", *self.c_main, "return 42; }"])


class Abi(ToolTest):
    def check(self, options, compilers, linker, runner):
        for seed in range(20 if IS_FULL else 1):
            nx, c = Generator(seed).programs(40)
            for level in ("-O0", "-O2"):
                self.nxc("build", self.write("a.nx", nx), "--emit", "obj", "--verify", level, "-o", f"nx{level}.o",
                         *options)
            for compiler in compilers:
                self.quiet(*compiler, "-O1", "-w", "-fPIE", "-c", self.write("a.c", c))
                for level in ("-O0", "-O2"):
                    with self.subTest(seed=seed, compiler=compiler, level=level):
                        self.quiet(linker, "a.o", f"nx{level}.o", "-o", "a")
                        self.call(*runner, "./a", status=42)

    def test_x86_64(self):
        self.check([], [["gcc"], ["clang"]], "gcc", [])

    def test_riscv(self):
        gcc = "riscv64-linux-gnu-gcc"
        self.check(RISCV, [[gcc], ["clang", "--target=riscv64-linux-gnu"]], gcc, QEMU)
