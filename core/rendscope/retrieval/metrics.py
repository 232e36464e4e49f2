"""The metrics of table 1, as the SHREC17 evaluator computes them."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

LONGEST_LIST = 1000
NAMES = ("precision", "recall", "F1", "mAP", "NDCG")


def ranked_by_cosine(vectors: ndarray) -> ndarray:
    """(N, N): for each row, all the rows from the nearest on, itself included."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.argsort(-units @ units.T, axis=1, kind="stable")


def shrec_scores(
    lists: Sequence[Sequence[int]] | ndarray,
    categories: Sequence[str],
    subcategories: Sequence[str] | None = None,
) -> dict[str, dict[str, float]]:
    """`lists` has each item's results, as numbers of items. Micro is over queries and macro over categories."""
    category, subcategory = np.array(categories), np.array(subcategories or categories)
    scores = np.array([_of_query(query, listed, category, subcategory) for query, listed in enumerate(lists)])
    by_category = [scores[category == name].mean(0) for name in np.unique(category)]
    means = {"micro": scores.mean(0), "macro": np.mean(by_category, 0)}
    return {name: dict(zip(NAMES, values.tolist())) for name, values in means.items()}


def _of_query(
    query: int, listed: Sequence[int] | ndarray, category: ndarray, subcategory: ndarray
) -> list[float]:
    results = list(dict.fromkeys(np.asarray(listed)[:LONGEST_LIST].tolist()))
    relevant = category == category[query]
    hits, total = relevant[results], min(relevant.sum(), LONGEST_LIST)
    precision, recall = hits.sum() / max(1, len(hits)), hits.sum() / total
    gain = relevant * np.where(subcategory == subcategory[query], 3, 1 + (subcategory == category))
    discount = 1 / np.log2(np.arange(1, total + 1).clip(2))
    gained, ideal = gain[results][:total], np.sort(gain[relevant][:total])[::-1]
    return [
        precision,
        recall,
        2 * precision * recall / (precision + recall or 1),
        (hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / total,
        gained @ discount[: len(gained)] / (ideal @ discount),
    ]
