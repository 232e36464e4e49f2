"""Scores `reconstruct` on real patents. Run as `python -m benchmarks.views`, with `RENDSCOPE_DATA` set."""

import json
import os
from pathlib import Path

import numpy as np
from numpy import ndarray
from scipy.spatial import KDTree

import rendscope
from rendscope.geometry.boxes import box_iou
from rendscope.multiview.morphology import shrunk


def patent_errors(folder: Path) -> tuple[float, float]:
    """The worst error in proportions against the labelled boxes, and the least share of an outline followed.

    Every labelled view counts, whether or not the reconstruction used its figure.
    """
    result = rendscope.reconstruct(folder)
    solution, rig = result.solution, result.sampler.rig
    cloud = result.sampler.cloud(200_000).points
    sides, errors, followed = np.ptp(cloud, axis=0), [], []
    for label in json.loads((folder / "views.json").read_text())["views"].values():
        box = np.array(label["box"], float)
        drawn = (box[2] - box[0]) / (box[3] - box[1])
        same = [
            (pose, view)
            for (n, pose), view in zip(solution.poses.items(), rig.views)
            if solution.figures[n].page.path.name == label["image"]
            and box_iou(box[None], solution.figures[n].extent[None]) > 0.2
        ]
        if not same:
            errors.append(np.inf)
            continue
        pose, view = same[0]
        errors.append(abs(np.divide(*sides[list(pose.page_axes)]) / drawn - 1))
        outline: ndarray = np.argwhere(view.silhouette & ~shrunk(view.silhouette, 1))[:, ::-1] + 0.5
        distance = KDTree(view.project(cloud), 64, compact_nodes=False, balanced_tree=False).query(outline)[0]
        followed.append(float((distance < 0.02 * np.ptp(outline, axis=0).max()).mean()))
    return float(max(errors)), min(followed)


def main() -> None:
    data = Path(os.environ["RENDSCOPE_DATA"])
    folders, good = sorted((data / "design-patents").glob("D*")), 0
    for folder in folders:
        try:
            proportions, followed = patent_errors(folder)
        except rendscope.RendscopeError as error:
            print(f"{folder.name:18} {error}")
            continue
        good += proportions <= 0.1 and followed >= 0.9
        print(f"{folder.name:18} proportions off by {proportions:.1%}, outlines followed {followed:.1%}")
    print(f"Patents: {good} of {len(folders)} within 10%, and following 90% of every outline")


if __name__ == "__main__":
    main()
