"""A model of the convolve kernel, for `clrig record --model`."""

import json
import sys
from pathlib import Path

import numpy as np


def main(folder: Path) -> None:
    params = json.loads((folder / "vector.json").read_text())["steps"][0]["args"][2]
    width, height = params["width"], params["height"]
    picture = np.load(folder / "in/in.npy")
    padded = np.pad(picture[:height, :width], 1, constant_values=params["border"])
    out = np.zeros(picture.shape)
    for (v, u), tap in np.ndenumerate(np.reshape(params["taps"], (3, 3))):
        out[:height, :width] += tap * padded[v : v + height, u : u + width]
    np.save(folder / "out/out.npy", out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
