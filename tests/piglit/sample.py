#!/usr/bin/env python3
"""Records and verifies a seeded sample of the piglit tests that pass without framelens.

usage: sample.py FRAMELENS FOLDER [COUNT [SEED]]

It needs Debian's piglit and a display. FOLDER keeps which tests pass alone, and each failure's capture and output.
"""

import ast
import collections
import concurrent.futures
import gzip
import json
import os
import pathlib
import random
import subprocess
import sys
import sysconfig
import xml.etree.ElementTree as xml

PIGLIT = pathlib.Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
# An even draw would be mostly shader tests, which all make the same few calls.
SHARES = {"quick_gl": 0.7, "quick_shader": 0.2, "glslparser": 0.1}
SECONDS_ALONE = 10
SECONDS_WITH_US = 120
MUST_PASS, MUST_VERIFY = 0.98, 0.95


def tests_of(profile):
    for test in xml.parse(gzip.open(PIGLIT / "tests" / f"{profile}.xml.gz")).getroot():
        options = {option.get("name"): option.get("value") for option in test}
        if "command" in options:
            program, *arguments = ast.literal_eval(options["command"])
            # As piglit's own runner does.
            if test.get("type") in ("gl", "shader"):
                arguments += ["-auto", "-fbo"] if options.get("run_concurrent") == "True" else ["-auto"]
            yield test.get("name"), [str(PIGLIT / "bin" / program), *arguments]


def run(command, seconds):
    environment = {**os.environ, "PIGLIT_SOURCE_DIR": str(PIGLIT), "PIGLIT_PLATFORM": "mixed_glx_egl"}
    try:
        done = subprocess.run(
            ["timeout", "-k", "5", str(seconds), *command], cwd=PIGLIT, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as cause:
        return 127, str(cause)
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


def passes(outcome):
    return outcome[0] == 0 and '{"result": "pass"' in outcome[1]


def sample(folder, count, seed):
    notes = folder / "alone.json"
    alone = json.loads(notes.read_text()) if notes.exists() else {}
    for profile, share in SHARES.items():
        tests = sorted(tests_of(profile))
        random.Random(seed).shuffle(tests)
        wanted = round(count * share)
        for name, command in tests:
            if wanted == 0:
                break
            if name not in alone:
                alone[name] = passes(run(command, SECONDS_ALONE))
                notes.write_text(json.dumps(alone))
            if alone[name]:
                wanted -= 1
                yield name, command


def judge(framelens, stem, name, command):
    capture = stem.with_suffix(".flens")
    recorded = run([framelens, "capture", "-o", str(capture), "--", *command], SECONDS_WITH_US)
    replayed = run([framelens, "replay", str(capture), "--verify", "--json"], SECONDS_WITH_US)
    if not passes(recorded):
        kind = "fails under capture"
    elif replayed[0] == 0:
        kind = "verifies"
    elif replayed[0] == 1:
        kind = json.JSONDecoder().raw_decode(replayed[1])[0]["verification"]["verdict"].replace("_", " ")
    else:
        kind = "nothing recorded" if not capture.exists() else "replay fails"
    if kind == "verifies":
        for file in stem.parent.glob(f"{stem.name}.*"):
            file.unlink()
    else:
        stem.with_suffix(".txt").write_text("\n".join([name, " ".join(command), recorded[1][-4000:], replayed[1][-4000:]]))
        print(f"{stem.name}: {kind}: {name}", flush=True)
    return kind


def main(framelens, folder, count="500", seed="1"):
    folder = pathlib.Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        tests = enumerate(sample(folder, int(count), int(seed)))
        jobs = [pool.submit(judge, os.path.abspath(framelens), folder / f"{place:03}", *test) for place, test in tests]
    kinds = collections.Counter(job.result() for job in jobs)
    print(json.dumps({"tests": len(jobs), **kinds}))
    passed = len(jobs) - kinds["fails under capture"]
    return passed < MUST_PASS * int(count) or kinds["verifies"] < MUST_VERIFY * int(count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if 3 <= len(sys.argv) <= 5 else __doc__)
