"""Wrong answers to set 9."""

import numpy as np

from other_answers.fitting import coef, leverage, resid, sandwich, slope, ssr, with_ones


def on_usable(work):
    def answer(high, after, kind, area, staff, takings):
        rows = (area != 9999) & ~np.isnan(takings)
        return work(high[rows], after[rows], kind[rows], area[rows], takings[rows])

    return answer


def on_size(work):
    """An answer from the size regression's X and y."""
    return on_usable(
        lambda high, after, kind, area, takings: work(
            with_ones(np.log(area), kind == 1, kind == 2), np.log(takings)
        )
    )


def on_groups(work):
    """An answer from the difference-in-differences regression's X and y."""
    return on_usable(
        lambda high, after, kind, area, takings: work(
            with_ones(high, after, high * after), np.log(takings)
        )
    )


def elasticity_and_gap(X, y, factor=np.exp):
    b = coef(X, y)
    return b[1], 100 * (factor(b[-1]) - 1)


def cafe(X, y):
    return np.exp(coef(X, y) @ [1, np.log(50), 0, 0])


def robust(X, y, scale, j=3):
    return coef(X, y)[j], np.sqrt(sandwich(X, scale * resid(X, y) ** 2)[j, j])


def cook(X, y, power=2):
    n, k = X.shape
    h = leverage(X)
    return resid(X, y) ** 2 * h / (1 - h) ** power / (k * ssr(X, y) / (n - k))


def without_worst(X, y, distances):
    worst = distances.argmax()
    return distances[worst], coef(np.delete(X, worst, axis=0), np.delete(y, worst))[1]


def by_gradient(gradient):
    def error(b, V):
        g = np.exp(-b[2] / b[3]) * np.array(gradient(*b[2:]))
        return np.sqrt(g @ V[2:, 2:] @ g)

    return error


WRONG = {
    "usable": {
        "every row": lambda high, after, kind, area, *_: (len(area), area.mean()),
        "the median": on_usable(lambda h, a, k, area, t: (len(area), np.median(area))),
        "the giant dropped": on_usable(
            lambda h, a, k, area, t: (len(area) - 1, np.sort(area)[:-1].mean())
        ),
    },
    "size_and_kind": {
        "kinds numbered": on_size(
            lambda X, y: elasticity_and_gap(with_ones(X[:, 1], X[:, 2] / 2 + X[:, 3]), y)
        ),
        "one dummy": on_size(lambda X, y: elasticity_and_gap(X[:, [0, 1, 3]], y)),
        "the ratio": on_size(lambda X, y: elasticity_and_gap(X, y, lambda b: np.exp(b) + 1)),
        "area in levels": on_size(
            lambda X, y: elasticity_and_gap(with_ones(np.exp(X[:, 1]), X[:, 2:]), y)
        ),
    },
    "mean_takings": {
        "the normal factor, over n": on_size(
            lambda X, y: cafe(X, y) * np.exp(resid(X, y).var() / 2)
        ),
        "the factor added": on_size(lambda X, y: cafe(X, y) + np.exp(resid(X, y)).mean()),
        "all cafes": on_usable(lambda h, a, kind, area, takings: takings[kind == 0].mean()),
    },
    "higher_r2": {"two letters": "a, c"},
    "crossing_area": {"upside down": r"\exp(-m / q)", "exp of each": r"\exp(-q) / \exp(m)"},
    "crossing_error": {
        "m taken as known": by_gradient(lambda q, m: (-1 / m, 0)),
        "m not squared": by_gradient(lambda q, m: (-1 / m, q / m)),
        "-m for the size of m": lambda b, V: (
            -np.sign(b[3]) * by_gradient(lambda q, m: (-1 / m, q / m**2))(b, V)
        ),
        "the wrong corner of V": lambda b, V: by_gradient(lambda q, m: (-1 / m, q / m**2))(
            b, np.roll(V, 2, axis=(0, 1))
        ),
    },
    "diff_in_diff": {
        "the product alone": lambda y, d, t: slope(d * t, y),
        "no dummy for time": lambda y, d, t: coef(with_ones(d, d * t), y)[-1],
        "sums": lambda y, d, t: y @ ((2 * d - 1) * (2 * t - 1)),
    },
    "closure": {
        "HC2": on_groups(lambda X, y: robust(X, y, 1 / (1 - leverage(X)))),
        "HC3": on_groups(lambda X, y: robust(X, y, 1 / (1 - leverage(X)) ** 2)),
        "n - 1": on_groups(lambda X, y: robust(X, y, len(y) / (len(y) - 1))),
        "the street's dummy": on_groups(lambda X, y: robust(X, y, len(y) / (len(y) - 4), j=1)),
    },
    "studentised": {
        "over sigma": lambda X, y: resid(X, y) / resid(X, y).std(ddof=X.shape[1]),
        "leave-one-out residuals": lambda X, y: resid(X, y) / (1 - leverage(X)),
    },
    "cook_from_t": {
        "no minus one": r"\frac{(n - k) t^2 h}{k (n - k + t^2) (1 - h)}",
        "leverage upside down": r"\frac{(n - k) t^2 (1 - h)}{k (n - k - 1 + t^2) h}",
    },
    "most_influential": {
        "not refitted": on_size(lambda X, y: (cook(X, y).max(), coef(X, y)[1])),
        "one factor of 1 - h": on_size(lambda X, y: without_worst(X, y, cook(X, y, power=1))),
    },
}
