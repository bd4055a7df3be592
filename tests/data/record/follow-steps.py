"""A model of any job whose kernel is `scale`. It writes only what is checked."""
import json
import os
import sys

import numpy as np

os.chdir(sys.argv[1])
vector = json.load(open("vector.json"))
memory = {name: np.zeros(buffer["shape"], "i4") for name, buffer in vector["buffers"].items()}
memory.update({file[:-4]: np.load(f"in/{file}") for file in os.listdir("in")})


def save(suffix):
    for name, values in memory.items():
        path = f"out/{name}{suffix}.npy"
        region = vector["regions"].get(path)
        if path in vector["outputs"]:
            np.save(path, values[region["start"][0]:][:region["count"][0]] if region else values)


for step in vector["steps"]:
    for _ in range(step["repeat"]):
        if fill := step.get("fill"):
            memory[fill["buffer"]][fill["offset"]:][:fill["count"]] = fill["value"]
        elif copy := step.get("copy"):
            source = memory[copy["from"]][copy["from_offset"]:][:copy["count"]]
            memory[copy["to"]][copy["to_offset"]:][:copy["count"]] = source
        else:
            source, target, factor = step["args"]
            memory[target] = memory[source] * factor
        if swap := step.get("swap"):
            memory[swap[0]], memory[swap[1]] = memory[swap[1]], memory[swap[0]]
    save("@" + step.get("id", ""))
save("")
