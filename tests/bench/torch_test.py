"""What needs a real PyTorch: tasks' golden functions, the official verdict, and the exported wheel."""

import importlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

torch: Any = importlib.import_module("torch")
ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/bin/asctune"


class ScratchTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "ASCTUNE_PYTHON": sys.executable, "PYTHON": sys.executable}
        self.environment["ASCTUNE_CACHE_DIR"] = str(ROOT / "build/test-cache")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text))

    def run_in(self, *words: Any, status: int = 0) -> str:
        done = subprocess.run(words, cwd=self.folder, env=self.environment, text=True, capture_output=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def asctune(self, words: str, status: int = 0) -> str:
        return self.run_in(PROGRAM, *words.split(), "--on", "virtual", status=status)

    def task(self, golden: str, proto: str = "", dtype: str = "float32") -> None:
        self.write(
            "task/proto.yaml",
            f"operator:\n  name: F\n  inputs: [{{name: x}}]\n"
            f"  schema: f(Tensor x, int dim=-1) -> Tensor\n  {proto or 'outputs: [{name: y}]'}\n",
        )
        self.write("task/golden.py", "import os, torch\n" + textwrap.dedent(golden))
        self.write("task/cases.csv", "input_shape,dtype,value_range\n" + f'"[[30, 1]]",{dtype},"[-3, 3]"\n' * 2)

    def start(self, body: str, dtype: str = "float32") -> None:
        self.task(f"def f(x, dim=-1): return {body}", dtype=dtype)
        self.asctune("init op --task task")


class Goldens(ScratchTest):
    def test_one_worker_serves_all_cases_and_results_are_kept(self) -> None:
        self.start("x * 2")
        log = self.folder / "calls"
        self.task(f"""
            def f(x, dim=-1):
                if x.dtype == torch.float64: print(os.getpid(), file=open({str(log)!r}, "a"))
                return x * 2""")
        self.asctune("verify op --task task")
        self.write("op/notes.h", "// The project changes, and the golden results still hold.")
        self.asctune("verify op --task task")
        first, second = log.read_text().split()
        self.assertEqual(first, second)

    def test_hooks(self) -> None:
        self.start("x * 2")
        wrong = "def f(x, dim=-1): return x.abs() * 2\n"
        self.task(wrong)
        self.asctune("verify op --task task", status=1)
        for hook in (
            "get_input(x, **_): return [x.abs()]",
            "get_output(y, **_): return y.abs()",
            "f_oracle(x): return x + x",
        ):
            self.task(f"{wrong}def {hook}")
            self.asctune("verify op --task task")

    def test_a_cpu_run_in_the_same_precision_excuses_errors(self) -> None:
        self.start("torch.where(x > 0, x, x * 1.01)")
        self.write(
            "metadata/950pr.json", json.dumps({"task": {n: {"baseline_perf_us": 4, "t_hw_us": 1} for n in "12"}})
        )
        self.task("def f(x, dim=-1): return x")
        self.asctune("score op --task task", status=1)
        self.task("def f(x, dim=-1): return x\ndef f_bench(x): return x * 1.01")
        self.assertIn("stricter rule", self.asctune("score op --task task"))

    def test_indices_are_judged_by_what_they_point_at(self) -> None:
        self.start("x * 0", "int64")
        rule = "outputs: [{name: y, compare: false, index_gather: {input: x, dim_attr: dim, value_reduce: amax}}]"
        self.task("def f(x, dim=-1): return x.argmax(dim) + 7", rule, "int64")
        self.asctune("verify op --task task")
        self.write("wide.csv", 'input_shape,dtype\n"[[30, 9]]",int64\n')
        operator = self.folder / "op/op_kernel/operator.h"
        operator.write_text(operator.read_text().replace("args.output({x.shape[0], x.shape[1]}", "args.output({30}"))
        operator.write_text(
            operator.read_text().replace("x.shape[0] * x.shape[1]", "30").replace("x.shape[1] * x.shape[0]", "30")
        )
        self.assertIn("do not point at", self.asctune("verify op --task task --cases wide.csv", status=1))

    def test_a_failing_golden_is_bad_input(self) -> None:
        self.start("x * 2")
        for body, cause in (("x.nonsense()", "line 2: AttributeError"), ("os._exit(3)", "exited with status 3")):
            self.task(f"def f(x, dim=-1): return {body}")
            self.assertIn(cause, self.asctune("verify op --task task", status=2))


class Tracing(ScratchTest):
    def test_every_traced_function_agrees_with_pytorch(self) -> None:
        unary = "exp exp2 expm1 abs neg square reciprocal tanh sinh cosh erf erfc sigmoid sign relu"
        layers = (
            "gelu mish silu elu celu selu softplus softsign logsigmoid hardswish hardsigmoid hardtanh relu6 leaky_relu"
        )
        bodies = [f"torch.{name}(x)" for name in unary.split()] + [f"F.{name}(x)" for name in layers.split()]
        bodies += [f"x.abs().{name}()" for name in ("log1p", "log2", "log10", "sqrt", "rsqrt")]
        bodies += [
            "0.5 * x * (1 + torch.erf(x / math.sqrt(2)))",
            "F.gelu(x, approximate='tanh')",
            "F.glu(x, 0)",
            "2**x",
        ]
        bodies += ["x.masked_fill((x > 1) | ~(x > -1), 4)", "x[..., 1:-2] * x[:, :1]", "x.transpose(0, 1).contiguous()"]
        bodies += [
            "x.amax(0)",
            "x.min(dim=1).values",
            "x.abs().clamp(1, 2) ** -3",
            "F.layer_norm(x, x.shape[1:])",
            "x.softmax(0)",
        ]
        bodies += ["x.reshape(-1, 10).softmax(1).view_as(x)", "(x.view(2, 12, -1) * x[:2, None, :1]).flatten()"]
        bodies += ["x / x.norm(dim=-1, keepdim=True)", "x.t().reshape(x.shape[0], -1)"]
        self.check(bodies, "Ascend950PR")

    def test_indices_sorts_scans_and_changes_in_place_agree_with_pytorch_on_both_chips(self) -> None:
        picks = "(x.abs() * 2).long()"
        bodies = ["x.topk(5).values", "x.topk(3, 0, largest=False).indices", "x.sort(1).values", "x.argmin(0)"]
        bodies += ["x.abs().cumsum(1)", "x.cummax(0).indices", f"x.gather(1, {picks})", f"x[{picks}[0]]"]
        bodies += [f"x.abs().scatter_add(0, {picks}, x.abs())", f"x.scatter_reduce(1, {picks}, x, 'amax')"]
        bodies += [
            "torch.cat([x[:, :7], x.flip(1)], 1)",
            "F.pad(x, (2, 1, 0, 3), value=4)",
            "x.var(0)",
            "(x > 0).sum()",
        ]
        bodies += ["(lambda y: (y[:, ::2].mul_(2), y[3].zero_(), y)[2])(x.clone())", "x.to(torch.int8) * 50"]
        bodies += [
            "F.interpolate(x.abs()[None, None], (9, 70), mode='bilinear')",
            "F.adaptive_avg_pool2d(x.abs()[None], (5, 7))",
        ]
        bodies += ["F.group_norm(x.view(2, 12, 50), 3) + 9", f"F.cross_entropy(x, {picks}[:, 0])"]
        for chip in ("Ascend950PR", "Ascend910B1"):
            self.check(bodies, chip)

    def test_an_obstacle_is_named_with_its_line(self) -> None:
        for body, cause in (("x @ x.t()", "needs the matrix unit"), ("x[x > 0]", "depends on the data")):
            self.task(f"def f(x, dim=-1):\n    y = torch.zeros(3)\n    return {body}")
            self.assertRegex(self.asctune("init op --force --task task"), f"line 4: .*{cause}")

    def check(self, bodies: list[str], chip: str) -> None:
        self.write("task/proto.yaml", "operator: {name: F, schema: 'f(Tensor x, str which) -> Tensor'}")
        branches = "".join(f"    if which == 'n{number}': return {body}\n" for number, body in enumerate(bodies))
        self.write(
            "task/golden.py",
            f"import math, torch, torch.nn.functional as F\ndef f(x: torch.Tensor, which):\n{branches}",
        )
        rows = "".join(f'"[[24, 50]]",float32,"[-8, 8]",{{which: n{number}}}\n' for number in range(len(bodies)))
        self.write("task/cases.csv", "input_shape,dtype,value_range,attrs\n" + rows)
        self.assertNotIn("Left to write", self.asctune(f"init op --force --task task --soc {chip}"))
        self.asctune("verify op")


class Wheel(ScratchTest):
    def test_it_builds_and_runs(self) -> None:
        self.start("x.sum(dim)")
        self.assertRegex(self.asctune("export op --task task"), r"plugin compiles +pass")
        self.environment["PYTHONPATH"] = str(self.folder / "site")
        self.run_in(PROGRAM, "exec", "--", "bash", "op_asctune/submission/build.sh", "--soc=ascend950")
        (wheel,) = self.folder.glob("op_asctune/submission/dist/cann_bench*.whl")
        self.run_in(sys.executable, "-m", "zipfile", "-e", wheel, "site")
        call = "import torch, cann_bench; print(cann_bench.f(torch.ones(3, 2, device='npu'), dim=0).tolist())"
        self.assertIn("[3.0, 3.0]", self.run_in(PROGRAM, "exec", "--", sys.executable, "-c", call))


@unittest.skipUnless(os.environ.get("CANN_BENCH"), "CANN_BENCH is not set")
class Verdict(ScratchTest):
    def spoiled(self, golden: Any, threshold: float, random: Any) -> Any:
        """Errors near one of the rule's limits: on all elements, or on a few."""

        def pick(*choices: Any) -> Any:
            return choices[random.integers(len(choices))]

        values = golden.double() * (1 + threshold * pick(0, 0, 0, 0.6, 0.95, 1.05, 5, 9.5))
        for _ in range(pick(0, 1, 2, 3, 4, 5, 7)):
            at = int(random.integers(len(values)))
            values[at] = pick(
                *[values[at] * (1 + threshold * f) for f in (9, 9.9, 10.1, 11, 40, 4000)],
                *[values[at] + 2.0**p for p in (-31, -29, -17, -15)],
            )
        if random.random() < 0.15:
            values[pick(0, 1, 2, 3, 9)] = pick(0.0, -0.0, torch.nan, torch.inf, -torch.inf, 65504.0)
        return values

    def test_it_is_the_benchmarks_own(self) -> None:
        sys.path.insert(0, str(Path(os.environ["CANN_BENCH"]) / "src"))
        official = importlib.import_module("kernel_eval.utils.compare")
        random = importlib.import_module("numpy").random.default_rng(0)
        rules = [("float16", 2**-10), ("bfloat16", 2**-7), ("float32", 2**-13), ("float32", 0.005), ("float16", 0)]
        rules += [("int8", 0), ("int8", 1), ("bool", 2**-13)]
        lines: list[str] = []
        expected = []
        for (name, threshold), trial in itertools.product(rules, range(750)):
            dtype = getattr(torch, name)
            top = random.choice([4, -3, -7, -12])
            golden = torch.tensor(random.choice([-1, 1], 48) * 2 ** random.uniform(top - 7, top, 48))
            if dtype.is_floating_point:
                golden[:4] = torch.tensor([0, torch.inf, torch.nan if trial % 2 else 1, 65504])
                tensors = [
                    self.spoiled(golden, threshold or 1e-5, random),
                    golden,
                    self.spoiled(golden, threshold, random),
                ]
            else:
                golden = golden.round()
                tensors = [
                    golden + torch.tensor(random.integers(-2, 3, 48) * (random.random(48) < 0.05)),
                    golden,
                    golden,
                ]
            tensors = [tensor.to(dtype) for tensor in tensors]
            paths = [self.folder / f"{len(lines)}.{role}" for role in range(3)]
            for tensor, path in zip(tensors, paths, strict=True):
                tensor.view(torch.uint8).numpy().tofile(path)
            lines.append(" ".join(map(str, [name, threshold, *paths])))
            expected.append(official._compare_single_tensor(tensors[0], tensors[1], threshold, name, tensors[2]).passed)
        ours = subprocess.check_output(ROOT / "build/bin/verdict", input="\n".join(lines), text=True).split()
        self.assertEqual([line for i, line in enumerate(lines) if (ours[i][0] == "1") != expected[i]], [])
        self.assertEqual(set(ours), {"00", "10", "11"})
        self.assertTrue(0.2 < sum(expected) / len(expected) < 0.8)


if __name__ == "__main__":
    unittest.main()
