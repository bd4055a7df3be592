"""`write` saves arrays and a vector that copies each; `check` compares what came out."""
import json
import sys

import numpy as np

GRID = np.arange(24).reshape(2, 3, 4)
POINT = [("id", "i1"), ("at", "f4", (3,)), ("taps", "u2", (2,))]
POINTS = np.array([(-1, (1.5, 2, 3), (4, 5)), (6, (7, 8, 9), (10, 11))], POINT)
REORDERED = POINTS[["taps", "id", "at"]].astype(
    np.dtype([("taps", ">i8", (2,)), ("id", "i1"), ("at", "f8", (3,))], align=True))
SCALARS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
           "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}

# The buffer's type, the array that is saved, and the array that must come back.
CASES = [(name, np.asfortranarray(GRID.astype(">" + code)), GRID.astype(code))
         for name, code in SCALARS.items()] + [
    ("float", GRID / 7, (GRID / 7).astype("f4")),
    ("half", GRID / 7e4, (GRID / 7e4).astype("f2")),
    ("int", GRID % 2 == 0, (GRID % 2 == 0).astype("i4")),
    ("long", np.array(-2**63), np.array([-2**63])),
    ("float3", GRID[..., :3], GRID[..., :3].astype("f4")),
    ("float3", GRID, GRID[..., :3].astype("f4")),
    ("double2", np.array([1 + 2j, 3 - 4j]), np.array([[1.0, 2], [3, -4]])),
    ("Point", POINTS, POINTS),
    ("Point", REORDERED, POINTS),
]


def write() -> None:
    buffers, steps, expected = {}, [], {}
    for i, (name, saved, result) in enumerate(CASES):
        with open(f"in{i}.npy", "wb") as file:
            np.lib.format.write_array(file, saved, version=(i % 3 + 1, 0))
        shape = result.shape[:-1] if name[-1].isdigit() else result.shape
        buffers[f"in{i}"] = {"type": name, "file": f"in{i}.npy"}
        buffers[f"out{i}"] = {"type": name, "shape": shape}
        steps.append({"copy": {"from": f"in{i}", "to": f"out{i}"}})
        expected[f"out{i}"] = {"file": f"in{i}.npy"}
    vector = {"clrig": 1, "program": {"text": "kernel void nothing(void) {}\n"},
              "types": {"Point": {"id": "char", "at": "float3", "taps": "ushort[2]"}},
              "buffers": buffers, "steps": steps, "expect": {"buffers": expected}}
    with open("copies.yaml", "w", encoding="utf-8") as file:
        json.dump(vector, file, indent=2)


def check() -> None:
    for i, (name, _, result) in enumerate(CASES):
        back = np.load(f"actual/copies/out{i}.npy")
        if back.dtype != result.dtype or not np.array_equal(back, result):
            sys.exit(f"case {i} ({name}): {back!r} is not {result!r}")


{"write": write, "check": check}[sys.argv[1]]()
