"""Drives `framelens mcp` with the official Python client, and compares its answers with the command line's."""

import asyncio
import base64
import json
import os
import subprocess

import jsonschema
from mcp import Client, StdioServerParameters


def command_line(*words):
    return json.loads(subprocess.run(["framelens", *words, "--json"], stdout=subprocess.PIPE).stdout)


def server(*options):
    return Client(StdioServerParameters(command="framelens", args=["mcp", *options], env=dict(os.environ)))


class Asker:
    def __init__(self, client, tools):
        self.client, self.tools, self.used, self.image = client, {tool.name: tool for tool in tools}, set(), None

    async def parts(self, name, arguments):
        jsonschema.validate(arguments, self.tools[name].input_schema)
        self.used.add(name)
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, (name, result.content)
        images = [base64.b64decode(part.data) for part in result.content if part.type == "image"]
        self.image = images[0] if images else self.image
        return [json.loads(part.text) for part in result.content if part.type == "text" and part.text[0] == "{"]

    async def __call__(self, name, **arguments):
        """Gives the whole answer, from all its pages."""
        answer, *rest = await self.parts(name, arguments)
        while rest:
            page, *rest = await self.parts("next_page", {"cursor": rest[0]["cursor"]})
            *steps, last = page["at"].split("/")[1:]
            holder = answer
            for step in steps:
                holder = holder[int(step) if isinstance(holder, list) else step]
            holder[int(last) if isinstance(holder, list) else last] += page["more"]
        return answer


async def main():
    async with server("--allow-launch") as client:
        launch = Asker(client, (await client.list_tools()).tools)
        for plant in ["nothing", "nan"]:
            await launch("capture", command=["findings", "--plant", plant, "--frames", "1"], output=f"{plant}.flens")

    async with server() as client:
        ask = Asker(client, (await client.list_tools()).tools)
        frame = {"capture": "nan.flens", "frame": 1}
        assert await ask("info", capture="nan.flens") == command_line("info", "nan.flens")
        assert await ask("events", **frame, all=True) == command_line("events", "nan.flens", "--all")
        assert await ask("calls", **frame) == command_line("calls", "nan.flens", "--frame", "1")

        [finding] = (await ask("advise", **frame, rounds=0))["findings"]
        event = {"capture": "nan.flens", "at": finding["events"][0]}
        pixel = {"x": int(finding["figures"]["x"]), "y": int(finding["figures"]["y"])}
        assert (await ask("diff", capture="nothing.flens", other="nan.flens"))["first_difference"]["b"] == event["at"]
        assert ask.image.startswith(b"\x89PNG")
        assert (await ask("texel", **event, **pixel))["value"][0] == "NaN"
        assert (await ask("pixel", **event, **pixel))["history"][-1]["event"] == event["at"]
        assert (await ask("texture", **event))["channels"][0]["nans"] == 256
        disable = [{"edit": "disable", "events": [event["at"]]}]
        assert (await ask("texture", **event, edits=disable))["channels"][0]["nans"] == 0

        await ask("picture", **event, overlay="nan")
        command_line("save", "nan.flens", "--at", event["at"], "--overlay", "nan", "-o", "saved.png")
        assert ask.image == open("saved.png", "rb").read()
        for view in ["state", "call", "mesh"]:
            assert await ask(view, **event) == command_line(view, "nan.flens", "--at", event["at"])

        shader = (await ask("state", **event))["shaders"][1]["id"]
        [file] = (await ask("shader", **frame, id=shader, form="glsl"))["files"]
        assert (await ask("compile", **frame, id=shader, source={"language": "glsl", "text": file["text"]}))["ok"]
        assert (await ask("listing", **frame, id=shader))["text"]
        buffer = next(one for one in (await ask("resources", **frame))["resources"] if one["kind"] == "buffer")
        assert (await ask("resource", **frame, id=buffer["id"]))["resource"] == buffer
        assert len((await ask("buffer", **event, resource=buffer["id"]))["rows"]) == buffer["bytes"] // 16
        assert (await ask("messages", **frame))["messages"] == command_line("messages", "nan.flens")["messages"]
        assert len((await ask("profile", **frame, repeats=1))["events"]) > 40
        assert (await ask("experiment", **frame, rounds=8, edits=[{"edit": "flat_shader"}]))["picture"]["changed_pixels"]
        assert ask.used == set(ask.tools) and "capture" not in ask.tools, set(ask.tools) - ask.used


asyncio.run(main())
