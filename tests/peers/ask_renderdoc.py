"""ask_renderdoc.py answers|times FILE.rdc OUT.json

What RenderDoc says about a capture, or how long it takes to say it, at draws and pixels that are chosen by a fixed
seed. Draws are numbered from 0 in the frame's order. Run it with the Python that has the `renderdoc` module.
"""

import json
import random
import sys
import time
from pathlib import Path

import renderdoc as rd

SEEKS, TARGETS, PIXELS = 40, 8, 12
KINDS = {"draw": rd.ActionFlags.Drawcall, "dispatch": rd.ActionFlags.Dispatch, "resolve": rd.ActionFlags.Resolve,
         "copy": rd.ActionFlags.Copy, "clear": rd.ActionFlags.Clear}
REJECTIONS = {"depth_clip": "depthClipped", "culling": "backfaceCulled", "scissor": "scissorClipped",
              "sample_mask": "sampleMasked", "discard": "shaderDiscarded", "depth_bounds": "depthBoundsFailed",
              "stencil": "stencilTestFailed", "depth": "depthTestFailed"}


def leaves(actions):
    for action in actions:
        yield from leaves(action.children) if action.children else [action]


def kind_of(action):
    if not action.flags & rd.ActionFlags.PassBoundary:
        return next((kind for kind, flag in KINDS.items() if action.flags & flag), None)


class Frame:
    def __init__(self, path):
        self.file = rd.OpenCaptureFile()
        result = self.file.OpenFile(path, "", None)
        if result.OK():
            result, self.replay = self.file.OpenCapture(rd.ReplayOptions(), None)
        if not result.OK():
            sys.exit(f"{path}: {result.Message()}")
        self.events = list(leaves(self.replay.GetRootActions()))
        self.actions = [action for action in self.events if kind_of(action)]
        self.draws = [action for action in self.actions if kind_of(action) == "draw"]

    def target(self, draw):
        action = self.draws[draw]
        return action.outputs[0] if action.outputs[0] != rd.ResourceId.Null() else action.depthOut

    def seek(self, draw):
        self.replay.SetFrameEvent(self.draws[draw].eventId, True)

    def target_bytes(self, draw):
        self.seek(draw)
        return self.replay.GetTextureData(self.target(draw), rd.Subresource())

    def history(self, draw, x, y):
        return self.replay.PixelHistory(self.target(draw), x, y, rd.Subresource(), rd.CompType.Typeless)

    def some_draws(self, count):
        """None comes twice, since a tool may keep its answer."""
        return random.Random(1).sample(range(len(self.draws)), min(count, len(self.draws)))

    def some_pixels(self):
        """Of the image that most draws go to, after the last of them. They lie near its middle, where the scene is."""
        targets = [self.target(draw) for draw in range(len(self.draws))]
        busiest = max(targets, key=targets.count)
        last = max(draw for draw, target in enumerate(targets) if target == busiest)
        image = next(texture for texture in self.replay.GetTextures() if texture.resourceId == busiest)
        choose = random.Random(2).uniform
        return [{"draw": last, "x": int(choose(.3, .7) * image.width), "y": int(choose(.3, .7) * image.height)}
                for _ in range(PIXELS)]


def describe_action(action):
    described = {"kind": kind_of(action)}
    if described["kind"] == "draw":
        indexed = bool(action.flags & rd.ActionFlags.Indexed)
        described["draw"] = {"indexed": indexed, "count": action.numIndices, "base_vertex": action.baseVertex,
                             "first": action.indexOffset if indexed else action.vertexOffset,
                             "instances": action.numInstances, "first_instance": action.instanceOffset}
    if described["kind"] == "dispatch":
        described["groups"] = list(action.dispatchDimension)
    return described


def describe_change(frame, change, draw, x, y):
    """`picked` is what the texture viewer shows after the event."""
    frame.replay.SetFrameEvent(change.eventId, False)
    picked = frame.replay.PickPixel(frame.target(draw), x, y, rd.Subresource(), rd.CompType.Typeless)
    draws = [action.eventId for action in frame.draws]
    return {"draw": draws.index(change.eventId) if change.eventId in draws else None,
            "primitive": change.primitiveID, "passed": change.Passed(),
            "rejected_by": [test for test, flag in REJECTIONS.items() if getattr(change, flag)],
            "output": list(change.shaderOut.col.floatValue), "z": change.shaderOut.depth,
            "after": list(change.postMod.col.floatValue), "depth": change.postMod.depth,
            "picked": list(picked.floatValue)}


def answers(path, folder):
    frame = Frame(path)
    targets = sorted({*frame.some_draws(TARGETS), len(frame.draws) - 1})
    for draw in targets:
        (folder / f"draw-{draw}.raw").write_bytes(frame.target_bytes(draw))
    pixels = frame.some_pixels()
    for pixel in pixels:
        frame.seek(pixel["draw"])
        pixel["history"] = [describe_change(frame, change, **pixel) for change in frame.history(**pixel)]
    actions = [describe_action(action) for action in frame.actions]
    return frame, {"actions": actions, "targets": targets, "pixels": pixels}


def seconds(work, *arguments, **named):
    began = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - began


def times(path, _folder):
    began = time.perf_counter()
    frame = Frame(path)
    # Opening leaves the replay at the frame's end.
    frame.replay.GetTextureData(frame.target(-1), rd.Subresource())
    opening = time.perf_counter() - began
    draws, pixels = frame.some_draws(SEEKS), frame.some_pixels()
    seeks = [seconds(frame.seek, draw) for draw in draws]
    frame.seek(pixels[0]["draw"])
    if not frame.replay.GetAPIProperties().pixelHistory:
        pixels = []
    histories = [seconds(frame.history, **pixel) for pixel in pixels]
    spent = {"opening": opening, "seeks": seeks, "histories": histories}
    return frame, {"draws": draws, "pixels": pixels, "seconds": spent}


job, capture, out = sys.argv[1:]
environment = rd.GlobalEnvironment()
# That would run beside the opening, and slow it.
environment.enumerateGPUs = False
rd.InitialiseReplay(environment, [])
opened, report = {"answers": answers, "times": times}[job](capture, Path(out).parent)
Path(out).write_text(json.dumps({"version": rd.GetVersionString(), **report}))
opened.replay.Shutdown()
opened.file.Shutdown()
rd.ShutdownReplay()
