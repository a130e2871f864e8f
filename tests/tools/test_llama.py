"""examples/llama as a user meets it, on small random models: its options, its targets and damaged files."""
import struct

from common import RISCV, ROOT, ToolTest

MAIN = ROOT / "examples/llama/main.nx"
MUTANTS = ROOT / "tests/llama/mutants.nx"
MODELS = ROOT.parent / "shared/data/llm/models"
GREEDY = ["-p", "1 2 caf\u00e9", "-n", "6", "--temp", "0"]


def after(data, name, skip, layout, *values):
    """Overwrites what stands `skip` bytes after a key or a tensor's name."""
    spelled = struct.pack("<Q", len(name)) + name.encode()
    at = data.index(spelled) + len(spelled) + skip
    return data[:at] + struct.pack(layout, *values) + data[at + struct.calcsize(layout):]


class Llama(ToolTest):
    def setUp(self):
        super().setUp()
        self.nxc("build", MAIN, "-o", "llama")
        self.model = self.make_model("q4_k")

    def make_model(self, tensor_type):
        self.quiet(ROOT / "bench/make-model", "tiny", tensor_type, "m.gguf")
        return (self.folder / "m.gguf").read_bytes()

    def llama(self, *words, **options):
        return self.call("./llama", *words, **options)

    def refuses(self, data, reason):
        with self.subTest(reason):
            self.assertIn(reason, self.llama(self.write("bad.gguf", data), *GREEDY, status=1).stderr)

    def test_same_text_on_every_target_and_with_any_threads(self):
        for tensor_type in ("q4_k", "q5_0"):
            self.make_model(tensor_type)
            done = self.llama("m.gguf", *GREEDY, "-t", "1")
            self.assertRegex(done.stdout, "^1 2 caf\u00e9.")
            self.assertRegex(done.stderr, r"^6 tokens in .* tokens/s\n$")
            for threads in ("2", "7"):
                self.assertEqual(self.llama("m.gguf", *GREEDY, "-t", threads).stdout, done.stdout)
            for target in (RISCV, ["--target", "wasm32-wasi"]):
                self.assertEqual(self.nxc("run", *target, MAIN, "--", "m.gguf", *GREEDY).stdout, done.stdout)

    def test_a_seed_repeats_its_text(self):
        texts = [self.llama("m.gguf", "-n", "20", "--top-p", "0.9", "--seed", seed).stdout for seed in "112"]
        self.assertEqual(texts[0], texts[1])
        self.assertNotEqual(texts[0], texts[2])

    def test_where_a_text_ends(self):
        self.assertIn("the prompt has 49 tokens, but the context holds 48",
                      self.llama("m.gguf", "-p", "x" * 45, status=1).stderr)
        self.assertIn("is full\n1 tokens", self.llama("m.gguf", "-p", "x" * 44, "--temp", "0").stderr)
        self.assertEqual(self.llama("m.gguf", "-p", "x", "-n", "0").stdout, "x\n")
        # With a last norm of zeros, all logits are equal and token 0 wins.
        output_size = 301 * 144
        ending = self.model[:-output_size - 1024] + bytes(1024) + self.model[-output_size:]
        self.write("end.gguf", after(ending, "tokenizer.ggml.eos_token_id", 4, "<I", 0))
        self.assertRegex(self.llama("end.gguf", *GREEDY).stderr, "^1 tokens")

    def test_wrong_usage(self):
        self.assertIn("--top-p", self.quiet("./llama", "--help"))
        self.assertIn("is missing", self.llama(status=2).stderr)
        for words in (["-p"], ["-n", "-1"], ["-t", "0"], ["--temp", "nan"], ["--top-p", "0"], ["--fast"], ["other"]):
            self.assertIn(f"`{words[0]}`", self.llama("m.gguf", *words, status=2).stderr)
        self.assertIn("absent.gguf: No such file", self.llama("absent.gguf", status=1).stderr)
        self.assertIn("directory", self.llama(".", status=1).stderr)

    def test_damaged_files(self):
        data, query = self.model, "blk.1.attn_q.weight"
        self.refuses(b"", "not a GGUF file")
        self.refuses(b"GGUF\x09" + data[5:], "version 9")
        self.refuses(data[:20], "ends within the header")
        self.refuses(data[:2000], "ends within the metadata")
        self.refuses(data[:data.index(query.encode())], "ends within the list of tensors")
        self.refuses(data[:-1], "ends before tensor `output.weight`")
        self.refuses(data.replace(b"eos_token", b"bos_token"), "bos_token_id` occurs twice")
        self.refuses(after(data, "general.alignment", 4, "<I", 0), "alignment 0")
        self.refuses(after(data, "llama.block_count", 0, "<I", 13), "unknown value type 13")
        self.refuses(after(data, query, 4, "<QQ", 1 << 40, 1 << 40), "impossible shape")
        self.refuses(after(data, query, 4, "<Q", 255), "impossible shape")
        self.refuses(after(data, query, 20, "<I", 13), f"`{query}` has type 13")
        self.refuses(after(data, query, 24, "<Q", 2), "misaligned")
        self.refuses(data[:-144] + b"\xff" * 144, "weights are corrupt")

    def test_models_that_do_not_fit(self):
        data = self.model
        self.refuses(after(data, "general.architecture", 12, "5s", b"gpt\x1b2"), "architecture `gpt\\x1b2`")
        self.refuses(after(data, "tokenizer.ggml.model", 12, "5s", b"other"), "tokenizer `other`")
        self.refuses(data.replace(b"block_count", b"block_mount"), "`llama.block_count` is missing")
        self.refuses(data.replace(b"<0x41>", b"<0xG1>"), "byte token `<0xG1>`")
        self.refuses(after(data, "tokenizer.ggml.bos_token_id", 4, "<I", 301), "is not a token")
        self.refuses(after(data, "llama.block_count", 0, "<I", 6), "is not an integer")
        for key, value, reason in (
            ("block_count", 1 << 30, "`blk.2.attn_norm.weight` is missing"),
            ("block_count", 1, "`blk.1.attn_norm.weight` is not supported"),
            ("feed_forward_length", 512, "does not have the shape 256 x 512"),
            ("attention.head_count", 0, "is not between 1"),
            ("attention.head_count", 3, "does not divide"),
            ("attention.head_count_kv", 3, "do not divide"),
            ("rope.dimension_count", 32, "differs from the size of a head"),
        ):
            self.refuses(after(data, f"llama.{key}", 4, "<I", value), reason)

    def survives_mutants(self, model, count):
        accepted, _, refused, _ = self.quiet("./mutants", count, model).split()
        self.assertGreater(min(int(accepted), int(refused)), count // 20)

    def test_mutants_are_accepted_or_refused(self):
        self.nxc("build", MUTANTS, "-o", "mutants")
        self.survives_mutants("m.gguf", 3000)

    def test_mutants_of_real_models(self):
        if not MODELS.is_dir():
            self.skipTest(f"{MODELS} is absent")
        self.nxc("build", MUTANTS, "-o", "mutants")
        for model in MODELS.glob("*.gguf"):
            with self.subTest(model.name):
                self.survives_mutants(model, 200)
