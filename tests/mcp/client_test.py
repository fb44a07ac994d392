"""`asctune mcp`, as the official client sees it."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["ASCTUNE"]


class Server(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "examples/softmax_vf", self.folder / "op")
        self.server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=self.folder, env=dict(os.environ))

    async def call(self, client: Client, tool: str, **arguments: Any) -> Any:
        result = await client.call_tool(tool, arguments)
        self.assertFalse(result.is_error, result.content)
        return result.structured_content

    async def test_every_tool_on_a_project(self) -> None:
        project = {"path": "op", "on": "virtual"}
        async with Client(self.server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            self.assertEqual(
                names,
                ["run", "verify", "profile", "analyze", "tune", "score", "whitebox", "round", "mc2", "shelf", "api"],
            )
            verified = await self.call(client, "verify", **project)
            self.assertEqual([case["precision"] for case in verified["cases"]], ["pass", "pass"])
            profile = await self.call(client, "profile", **project)
            self.assertEqual(profile["time_source"], "model")
            self.assertLess(len(json.dumps(profile)), 8000)
            self.assertEqual(len((await self.call(client, "analyze", budget=1, **project))["launches"]), 2)
            tuned = await self.call(client, "tune", budget=1, **project)
            self.assertTrue((self.folder / "op_asctune" / tuned["best_dir"]).is_dir())
            self.assertTrue((await self.call(client, "round", hypothesis="--status", **project))["valid"])
            refused = await self.call(client, "round", hypothesis="other flags", defines=["FAST"], **project)
            self.assertRegex(refused["reasons"][0], "^contract")
            failed = await self.call(client, "run", path="op/softmax.asc", on="virtual", args=["--help"])
            self.assertEqual(failed["status"], "failed")
            self.assertIn("usage: softmax", failed["output"])

    async def test_look_ups(self) -> None:
        async with Client(self.server) as client:
            entry = await self.call(client, "api", name="vabs")
            self.assertIn("vector_bool", entry["signatures"][-1] + entry["signatures"][0])
            types = {row["chip"]: row["types"] for row in entry["instructions"]}
            self.assertEqual(types["Ascend910B1"], "float16, float32")
            self.assertIn("int8", types["Ascend950PR"])
            registers = await self.call(client, "api", name="Reg::Abs")
            self.assertEqual([row["chip"] for row in registers["instructions"]], ["Ascend950PR"])
            await self.call(client, "mc2", path="fused", ranks=2, action="new")
            steps = (await self.call(client, "mc2", path="fused", action="status"))["steps"]
            self.assertEqual([step["status"] for step in steps[:2]], ["pass", "pending"])
            first = (await self.call(client, "shelf"))["templates"][0]
            sources = (await self.call(client, "shelf", name=first["name"]))["sources"]
            self.assertEqual(sources, {file: (ROOT / "templates/shelf" / file).read_text() for file in first["files"]})

    async def test_bad_calls_leave_the_server_running(self) -> None:
        mistakes: list[dict[str, Any]] = [{}, {"path": 3}, {"path": "op", "speed": 1}, {"path": "absent"}]
        async with Client(self.server) as client:
            for arguments in mistakes:
                self.assertTrue((await client.call_tool("verify", arguments)).is_error, arguments)
            with self.assertRaises(MCPError):
                await client.call_tool("exec", {})

    async def test_progress_and_cancellation(self) -> None:
        pid_file = self.folder / "pid"
        (self.folder / "op/cases.csv").unlink()
        (self.folder / "op/asctune.toml").write_text(
            f"[build]\ncommand = ['sh', '-c', 'echo $$ > {pid_file}.new; mv {pid_file}.new {pid_file}; exec sleep 600']"
        )
        messages: list[str | None] = []

        async def note(progress: float, total: float | None, message: str | None) -> None:
            messages.append(message)

        async with Client(self.server) as client, asyncio.timeout(120):
            call = asyncio.create_task(client.call_tool("verify", {"path": "op"}, progress_callback=note))
            while not pid_file.exists() or "Running op on 1 case" not in messages:
                await asyncio.sleep(0.05)
            call.cancel()
            while Path("/proc", pid_file.read_text().strip()).exists():
                await asyncio.sleep(0.05)
            self.assertTrue((await client.list_tools()).tools)

    def test_answers_every_line_of_a_pipe(self) -> None:
        lines = '{\n[]\n{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "shelf"}}\n'
        output = subprocess.run([PROGRAM, "mcp"], input=lines, capture_output=True, text=True, check=True).stdout
        replies = [json.loads(line) for line in output.splitlines()]
        self.assertEqual([reply.get("error", {}).get("code") for reply in replies], [-32700, -32600, None])

    def test_skills_name_only_commands_and_options_that_exist(self) -> None:
        for skill in (ROOT / "skills").glob("*/SKILL.md"):
            text = skill.read_text()
            self.assertTrue(text.startswith(f"---\nname: {skill.parent.name}\ndescription: "), skill)
            for command, rest in re.findall(r"`asctune (\w+)([^`]*)`", text):
                usage = subprocess.run([PROGRAM, command, "--help"], capture_output=True, text=True).stdout
                self.assertIn(f"asctune {command}", usage, skill)
                for option in re.findall(r"--[a-z-]+", rest):
                    self.assertIn(option, usage, skill)


if __name__ == "__main__":
    unittest.main()
