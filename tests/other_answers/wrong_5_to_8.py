"""Wrong answers to sets 5 to 8."""

import numpy as np
from scipy import special

from other_answers.fitting import (
    bread,
    coef,
    dev,
    leverage,
    line,
    resid,
    sandwich,
    slope,
    ssr,
    with_ones,
)

DAY = np.arange(1.0, 31)
SLOPE_WEIGHTS = np.array([dev(DAY) / (dev(DAY) @ DAY), ((DAY == 30) - 1.0 * (DAY == 1)) / 29])
SD_WEIGHTS = np.vstack([SLOPE_WEIGHTS, 1 / 30 - DAY.mean() * SLOPE_WEIGHTS[0]])
HER = np.array([1, 8, 2, 1])


def unit(X):
    return X / np.linalg.norm(X, axis=0)


def centred(X):
    return with_ones(dev(X[:, 1:]))


def steps(target=1e-3, second=lambda X: unit(centred(X))):
    def both(X, _):
        squared = np.array([np.linalg.cond(X), np.linalg.cond(second(X))]) ** 2
        return np.log(target) / np.log((squared - 1) / (squared + 1))

    return both


def turned(p, q, angle):
    return np.cos(angle) * p + np.sin(angle) * q, np.cos(angle) * q - np.sin(angle) * p


def weighted_line(x, y, w):
    return coef(with_ones(x) * np.sqrt(w)[:, None], y * np.sqrt(w))


def slopes_of_logs(x, u):
    return np.sum(dev(x.T) * (0.6 * x + u).T, axis=0) / np.sum(dev(x.T) ** 2, axis=0)


def se(X, y, v, df):
    return np.sqrt(ssr(X, y) / df * (v @ bread(X) @ v))


def rate_errors(df, days=(0, 15)):
    return lambda x, y: [se(with_ones(x, x**2), y, np.array([0, 1, 2 * at]), df) for at in days]


def spare_rate(sd):
    return lambda y, w, noise: (weighted_line(DAY, y, w)[1], sd(with_ones(DAY), w, noise))


def true_sds(Omega):
    return lambda sd: np.sqrt(np.diag(SD_WEIGHTS @ Omega(sd) @ SD_WEIGHTS.T))


def normal_log_likelihood(misses, v, n, log=np.log):
    return -n / 2 * log(2 * np.pi * v) - misses @ misses / (2 * v)


def gap_evidence(t_df=76, variance=lambda X, y: ssr(X, y) / 76 * bread(X)):
    multiple = special.stdtrit(t_df, 0.95)
    return lambda X, y, _: (coef(X, y)[3], multiple * np.sqrt(variance(X, y)[3, 3]))


def her_wage(t_df=76, df=76, h=lambda X: HER @ bread(X) @ HER):
    multiple = special.stdtrit(t_df, 0.975)
    return lambda X, y, _: (HER @ coef(X, y), multiple * np.sqrt(ssr(X, y) / df * (1 + h(X))))


def f_statistic(q_of=lambda R: len(R), df=lambda n, k, q: n - k):
    def statistic(X, y, R, r):
        g = R @ coef(X, y) - r
        price = g @ np.linalg.solve(R @ bread(X) @ R.T, g)
        return price / q_of(R) / (ssr(X, y) / df(*X.shape, len(r)))

    return statistic


def one_scale(**slips):
    return lambda X, y, _: f_statistic(**slips)(
        np.column_stack([X, X[:, 3:] * X[:, 1:3]]), y, np.eye(6)[3:], np.zeros(3)
    )


def clustered(G=None, k=None, clusters=lambda groups: groups):
    def matrix(X, y, groups):
        members = np.unique(clusters(groups))[:, None] == clusters(groups)
        pulls = members @ (X * resid(X, y)[:, None]) @ bread(X)
        count, n = G or len(members), len(y)
        return count / (count - 1) * (n - 1) / (n - (k or X.shape[1])) * pulls.T @ pulls

    return matrix


def slip_errors(variances=lambda e, h: e**2, factor=80 / 79 * 959 / 956):
    def both(X, _, months):
        # Each row of X stands for twelve payslips.
        e = months - (X @ coef(X, months.mean(axis=1)))[:, None]
        weights, h = X @ bread(X)[3] / 12, leverage(X)[:, None] / 12
        first = weights**2 @ variances(e, h).sum(axis=1)
        return np.sqrt([first, factor * weights**2 @ e.sum(axis=1) ** 2])

    return both


def median(values, weights, key=lambda values: values, step=0):
    order = np.argsort(key(values))
    return values[order][np.argmax(np.cumsum(weights[order]) >= weights.sum() / 2) + step]


def spin(choose):
    return lambda x, y, j: choose(np.delete(x - x[j], j), np.delete(y - y[j], j))


def iv(X, y, Z):
    return coef(Z @ coef(Z, X), y)


def by_waves(variances):
    def slope_and_error(x, _, y, z, wet):
        a = dev(z) / (dev(z) @ x)
        return a @ y, np.sqrt(a**2 @ variances(x, y, dev(y) - a @ y * dev(x), z))

    return slope_and_error


def claim_ratio(y, *columns, df=None):
    X = np.column_stack(columns)
    return coef(X, y)[0] / se(X, y, np.eye(X.shape[1])[0], df or len(y) - X.shape[1])


WRONG = {
    "kappas": {
        "scaled by the largest": lambda X, _: [
            np.linalg.cond(A / abs(A).max(axis=0)) for A in (X, centred(X))
        ],
        "no ones": lambda X, _: [np.linalg.cond(unit(A[:, 1:])) for A in (X, centred(X))],
    },
    "descent_steps": {"the squared length": steps(1e-3**0.5), "not scaled": steps(second=centred)},
    "ssr_without_q": {
        "two coefficients": r"\mathbf{y}^\top \mathbf{y} - z_1^2 - z_2^2",
        "lengths": r"\|\mathbf{y}\| - \|\mathbf{z}\|",
    },
    "rotate": {
        "always entry 0": lambda p, q, j: turned(p, q, np.arctan2(q[0], p[0])),
        "the size of s": lambda p, q, j: turned(p, q, np.arctan2(abs(q[j]), p[j])),
        "the size of c": lambda p, q, j: turned(p, q, np.arctan2(q[j], abs(p[j]))),
        "c always negative": lambda p, q, j: turned(
            p, q, np.arctan2(-q[j] * np.copysign(1, p[j]), -abs(p[j]))
        ),
        "a swap if p[j] is zero": lambda p, q, j: (
            turned(p, q, np.arctan2(q[j], p[j])) if p[j] else (q, p)
        ),
    },
    "fold_in": {
        "any diagonal": lambda T, row: np.linalg.qr(np.vstack([T, row]), mode="r"),
        "sizes": lambda T, row: abs(np.linalg.qr(np.vstack([T, row]), mode="r")),
        "stops at a zero": lambda T, row: (
            np.linalg.cholesky(T.T @ T + np.outer(row, row)).T if row[0] else T
        ),
    },
    "best_linear_predictor": {
        "squared weights": lambda x, m, p: weighted_line(x, m, p**2),
        "sizes": lambda x, m, p: abs(weighted_line(x, m, p)),
        "sorted values only": lambda x, m, p: weighted_line(np.sort(x), m, p),
    },
    "three_limits": {
        "squared weights": lambda x, m, p, q: [weighted_line(x, m, w**2)[1] for w in (p, q, p + q)],
        "settings alike": lambda x, m, p, q: [weighted_line(x, m, w)[1] for w in (p, q, p**0)],
    },
    "slope_on_a_curve": {"no weights": r"\beta_1 + \gamma \sum_i x_i^2 / n"},
    "operators_limit": {
        "attenuation": r"\beta_1 \sigma_w^2 / (\sigma_w^2 + a^2 \sigma_u^2)",
        "no a below": r"\beta_1 - a \sigma_u^2 / (\sigma_w^2 + \sigma_u^2)",
    },
    "mean_slopes": {
        "medians": lambda w, u, a: [np.median(slopes_of_logs(x, u)) for x in (w - a * u, w)],
        "the limits": lambda w, u, a: (0.6 - 9 * a / (16 + 9 * a * a), 0.6),
        "a as printed": lambda w, u, a: [
            slopes_of_logs(x, u).mean() for x in (w - round(a, 2) * u, w)
        ],
    },
    "noise_variance": {
        "n - 3": lambda X, y: ssr(X, y) / (len(y) - 3),
        "n - 4": lambda X, y: ssr(X, y) / (len(y) - 4),
        "the slopes only": lambda X, y: ssr(X, y) / (len(y) - X.shape[1] + 1),
        "thirty nights": lambda X, y: ssr(X, y) / (30 - X.shape[1]),
    },
    "combination_se": {
        "sizes": lambda X, s2, v: np.sqrt(s2 * abs(v) @ bread(X) @ abs(v)),
        "a new reading": lambda X, s2, v: np.sqrt(s2 * (1 + v @ bread(X) @ v)),
        "divided by n": lambda X, s2, v: np.sqrt(s2 * v @ bread(X) @ v / len(X)),
    },
    "landfall": {
        "n - 1": lambda x, y: (np.dot(line(x, y), [1, 90]), se(with_ones(x), y, [1, 90], 29)),
        "the turn only": lambda x, y: (
            np.dot(line(x, y), [1, 90]),
            se(with_ones(x), y, [0, 90 - x.mean()], 28),
        ),
    },
    "two_days": {
        "thirty nights": r"\sigma^2 (1 / 30 + (p - \bar{x})(m - \bar{x}) / S_{xx})",
        "new readings": r"\sigma^2 (1 + 1 / n + (p - \bar{x})(m - \bar{x}) / S_{xx})",
        "never negative": r"\sigma^2 (1 / n + \sqrt{(p - \bar{x})^2 (m - \bar{x})^2} / S_{xx})",
    },
    "rate_errors": {"n - 2": rate_errors(28), "the mean day": rate_errors(27, (0, 15.5))},
    "mates_variance": {
        "thirty nights": r"2 \sigma^2 / 29^2",
        "n = 4": r"2 \sigma^2 / 9",
        "n squared less 1": r"2 \sigma^2 / (n^2 - 1)",
    },
    "judge": {
        "the bias's size": lambda a, x, b0, b1, V: (abs(a @ (b0 + b1 * x) - b1), a @ V @ a),
        "a standard deviation": lambda a, x, b0, b1, V: (
            a @ (b0 + b1 * x) - b1,
            (a @ V @ a) ** 0.5,
        ),
        "sizes of weights": lambda a, x, b0, b1, V: (a @ (b0 + b1 * x) - b1, abs(a) @ V @ abs(a)),
    },
    "best_fit": {
        "y left alone": lambda X, y, sd: coef(X / sd[:, None], y),
        "X left alone": lambda X, y, sd: coef(X, y / sd),
    },
    "spare_rate": {
        "no sight_sd": spare_rate(lambda X, w, sd: np.linalg.inv(X.T * w @ X)[1, 1] ** 0.5),
        "that of OLS": spare_rate(lambda X, w, sd: sandwich(X, sd**2 / w)[1, 1] ** 0.5),
        "mean sights": spare_rate(lambda X, w, sd: sd * (bread(X)[1, 1] / w.mean()) ** 0.5),
    },
    "true_sds": {
        "no jolt_sd": true_sds(lambda sd: np.minimum.outer(DAY, DAY)),
        "days from zero": true_sds(lambda sd: sd**2 * np.minimum.outer(DAY - 1, DAY - 1)),
        "a jolt too many": true_sds(lambda sd: sd**2 * np.minimum.outer(DAY + 1, DAY + 1)),
        "perfect correlation": true_sds(lambda sd: sd**2 * np.sqrt(np.outer(DAY, DAY))),
    },
    "log_likelihood": {
        "b ignored": lambda X, y, b, v: normal_log_likelihood(resid(X, y), v, len(y)),
        "eighty rows": lambda X, y, b, v: normal_log_likelihood(y - X @ b, v, 80),
        "base ten": lambda X, y, b, v: normal_log_likelihood(y - X @ b, v, len(y), np.log10),
    },
    "best_variance": {
        "n - 1": r"\sum_i w_i m_i^2 / (n - 1)",
        "root weights": r"\sum_i \sqrt{w_i} m_i^2 / n",
    },
    "t_test": {
        "df fixed": lambda b, s, c, df: ((b - c) / s, 2 * special.stdtr(76, -abs(b - c) / s)),
        "df - 1": lambda b, s, c, df: ((b - c) / s, 2 * special.stdtr(df - 1, -abs(b - c) / s)),
        "never positive": lambda b, s, c, df: (
            -abs(b - c) / s,
            2 * special.stdtr(df, -abs(b - c) / s),
        ),
    },
    "gap_evidence": {
        "df is n": gap_evidence(80),
        "divided by n - 3": gap_evidence(variance=lambda X, y: ssr(X, y) / 77 * bread(X)),
        "HC1": gap_evidence(variance=lambda X, y: sandwich(X, resid(X, y) ** 2 * 80 / 76)),
    },
    "her_wage": {
        **{f"df is {df}": her_wage(df) for df in (75, 77, 78, 80)},
        "divided by n": her_wage(df=80),
        "the mean leverage": her_wage(h=lambda X: 4 / 80),
    },
    "f_statistic": {
        "three claims": f_statistic(q_of=lambda R: 3),
        "k - q": f_statistic(q_of=lambda R: R.shape[1] - len(R)),
        "n - q": f_statistic(df=lambda n, k, q: n - q),
        "the restricted df": f_statistic(df=lambda n, k, q: n - k + q),
        "n - k - 1": f_statistic(df=lambda n, k, q: n - k - 1),
    },
    "one_scale": {
        "the smaller model's df": one_scale(df=lambda n, k, q: 76),
        "two claims": one_scale(q_of=lambda R: 2),
    },
    "hc2": {
        "HC1 as well": lambda X, y: sandwich(
            X, resid(X, y) ** 2 / (1 - leverage(X)) / (1 - leverage(X).mean())
        ),
        "a root": lambda X, y: sandwich(X, resid(X, y) ** 2 / np.sqrt(1 - leverage(X))),
        "the diagonal": lambda X, y: (
            sandwich(X, resid(X, y) ** 2 / (1 - leverage(X))) * np.eye(X.shape[1])
        ),
    },
    "classical_over_true": {"always 1": "1", "the variances' ratio": "v_1 / v_0"},
    "clustered": {
        "five clusters": clustered(G=5),
        "eighty clusters": clustered(G=80),
        "four columns": clustered(k=4),
        "runs of one label": clustered(clusters=lambda g: np.cumsum(np.diff(g, prepend=0) != 0)),
    },
    "slip_errors": {
        "HC2": slip_errors(lambda e, h: e**2 / (1 - h)),
        "classical": slip_errors(lambda e, h: np.full_like(e, np.sum(e**2) / 956)),
        "no factors": slip_errors(factor=1),
        "one factor": slip_errors(factor=80 / 79),
    },
    "weighted_median": {
        "one value late": lambda v, w: median(v, w, step=1),
        "sorted by size": lambda v, w: median(v, w, abs),
        "sorted by weight": lambda v, w: median(v, w, lambda v: w),
        "the heaviest": lambda v, w: v[np.argmax(w)],
    },
    "spin": {
        "signed weights": spin(lambda dx, dy: median(dy / dx, dx)),
        "weighted by rise": spin(lambda dx, dy: median(dy / dx, abs(dy))),
        "sizes of slopes": spin(lambda dx, dy: median(abs(dy / dx), abs(dx))),
    },
    "ledger_slopes": {"least squares, mended": lambda x, w, y, *_: (slope(x, w), slope(x, y))},
    "lad_over_ols": {
        "no 4": r"\frac{2 \pi}{(1 - p + p / m)^2 (1 - p + p m^2)}",
        "a density over m squared": r"\frac{\pi}{2 (1 - p + p / m^2)^2 (1 - p + p m^2)}",
    },
    "safe_figure": {
        "least squares, lowered": lambda x, w, y, z, _: (
            with_ones([3, 1]) @ line(z, y) + np.quantile(resid(with_ones(z), y), 0.2)
        ),
    },
    "ols_limit": {"a plain mean": r"(\beta_1 + \gamma_1) / 2", "supply": r"\gamma_1"},
    "iv_line": {
        "the slope's size": lambda x, y, z: line(x, y, abs(slope(z, y) / slope(z, x))),
        "the OLS intercept": lambda x, y, z: (line(x, y)[0], slope(z, y) / slope(z, x)),
        "the first stage's size": lambda x, y, z: line(x, y, slope(z, y) / abs(slope(z, x))),
    },
    "by_waves": {
        "OLS residuals": by_waves(lambda x, y, e, z: resid(with_ones(x), y) ** 2),
        "HC2": by_waves(lambda x, y, e, z: e**2 / (1 - leverage(with_ones(z)))),
        "one variance": by_waves(lambda x, y, e, z: np.full(200, e.var())),
    },
    "two_stage": {
        "the last column only": lambda X, y, Z: coef(
            np.column_stack([X[:, :-1], Z @ coef(Z, X[:, -1])]), y
        ),
        "the reduced form": lambda X, y, Z: coef(Z, y)[: X.shape[1]],
    },
    "demand": {
        "no intercept": lambda x, w, y, z, wet: iv(np.c_[x, wet], y, np.c_[z, wet]),
        "rain as an instrument": lambda x, w, y, z, wet: iv(with_ones(x), y, with_ones(z, wet)),
    },
    "claim_ratio": {
        "no intercept": lambda x, y, z, c, b: claim_ratio(y - b * x, z, c),
        "the claim added": lambda x, y, z, c, b: claim_ratio(y + b * x, z, with_ones(c)),
        "200 days": lambda x, y, z, c, b: claim_ratio(y - b * x, z, with_ones(c), df=197),
        "F": lambda x, y, z, c, b: claim_ratio(y - b * x, z, with_ones(c)) ** 2,
    },
}
