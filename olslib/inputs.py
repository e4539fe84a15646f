"""The input check: whatever holds the data becomes finite float arrays, or is refused."""

from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray
Data: TypeAlias = Any  # a list, array, Series, DataFrame or dict of columns

KINDS = {kind.lower(): kind for kind in ("classical", "HC0", "HC1", "HC2", "HC3", "cluster")}
NO_Y = object()  # for formulas that need only X
DUMMIES = "pd.get_dummies(column, drop_first=True, dtype=float).mask(column.isna())"
DROP = "Fill in or drop such rows, in every column alike, as data.dropna(subset=[...]) does."


class InputError(ValueError):
    """The input cannot give a right answer. The message says why, where, and what to do."""


class Design:
    """The checked data of a regression. Messages call the regressors by their `role`."""

    def __init__(
        self,
        X: Data,
        y: Data,
        intercept: bool,
        weights: Data = None,
        cov: str = "classical",
        groups: Data = None,
        role: str = "X",
    ) -> None:
        self.cov = KINDS.get(str(cov).lower(), "")
        if not self.cov:
            raise InputError(f"cov must be one of {quoted(list(KINDS.values()))}, not {cov!r}.")
        if (groups is not None) != (self.cov == "cluster"):
            raise InputError('cov="cluster" and groups= go together. Pass both, or neither.')
        if not isinstance(intercept, (bool, np.bool_)):
            raise InputError(f"intercept must be True or False, but is {intercept!r}.")
        self.X, names = columns(X, role)  # with no ones, and perhaps the caller's own memory
        if intercept and "intercept" in names:
            raise InputError(f'{role} has a column "intercept". Rename it, or use intercept=False.')
        self.intercept, self.weighted = bool(intercept), weights is not None
        self.names = ("intercept", *names) if intercept else names
        self.given_X, self.y_name = X, name_of(y, "y")
        self.y = np.ones(len(self.X)) if y is NO_Y else column(y, "y")
        self.w = checked_weights(weights) if self.weighted else np.ones(len(self.X))
        self.groups = None if groups is None else _cluster_numbers(groups)
        checked = {role: self.X, "y": self.y, "weights": self.w, "groups": self.groups}
        same_rows(checked, {role: X, "y": y, "weights": weights, "groups": groups})
        self.n, self.k = int((self.w > 0).sum()) if self.weighted else len(self.y), len(self.names)
        self.clusters = None if self.groups is None else len(np.unique(self.groups[self.w > 0]))
        if self.clusters == 1:
            raise InputError("groups has one label, but at least two clusters are needed.")
        if not 0 < self.k <= 4000:
            raise InputError(f"{role} gives {self.k} coefficients. Give between 1 and 4000.")
        if self.n < self.k:
            rows = "rows with weight" if self.weighted else "rows"
            raise InputError(f"{self.n} {rows} cannot determine {self.k} coefficients.")

    def rounded_columns(self) -> list[bool]:
        """Which columns of X were rounded to single precision, and so have only 7 digits."""
        parts = list(named_parts(self.given_X).values()) or [self.given_X] * len(self.X.T)
        single = [str(getattr(x, "dtype", "")).lower() in ("float16", "float32") for x in parts]
        inexact = any(single) and [(x % 1).any() or abs(x).max() > 2**24 for x in self.X.T]
        return [False] * self.intercept + list(np.logical_and(single, inexact))


def checked_weights(weights: Data) -> Array:
    w = column(weights, "weights").copy()
    refuse(w < 0, weights, "weights has a negative value", "A weight is 1 / variance.")
    return w


def _cluster_numbers(groups: Data) -> Array:
    import pandas as pd

    labels = as_array(pd.DataFrame(groups) if isinstance(groups, dict) else groups, "groups")
    if labels.size != len(labels):
        raise InputError('groups must be one column of labels, such as data["school"].')
    codes, distinct = pd.factorize(labels.ravel(), use_na_sentinel=False)
    missing = pd.isna(distinct) | _is_blank(distinct) | pd.Index(distinct).isin([np.inf, -np.inf])
    refuse(missing[codes], groups, "groups has a missing label", DROP)
    return codes


def new_rows(names: tuple[str, ...], intercept: bool, were_named: bool, X_new: Data) -> Array:
    """Check the rows to predict at, put any named columns in order, and add any ones."""
    wanted, parts = names[intercept:], named_parts(X_new)
    if hasattr(X_new, "iloc") and X_new.ndim == 1 and (len(wanted) > 1 or wanted[0] in X_new):
        parts = {str(name): value for name, value in X_new.items()}  # one row of a table
    if not (absent := [name for name in wanted if name not in parts]):
        rows = max(np.size(parts[name]) for name in wanted)  # a single value serves every row
        X_new = {x: [parts[x]] * rows if np.isscalar(parts[x]) else parts[x] for x in wanted}
    elif parts and were_named:
        raise InputError(f"X_new has no column {quoted(absent)}.")
    values = columns(X_new, "X_new")[0]
    values = values.T if np.ndim(X_new) == 1 and len(wanted) > 1 else values  # a single row
    if values.shape[1] != len(wanted):
        raise InputError(f"X_new has {values.shape[1]} columns, but the fit has {len(wanted)}.")
    return np.insert(values, 0, 1, axis=1) if intercept else values


def restrictions(R: Data, r: Data, names: tuple[str, ...]) -> tuple[Array, Array]:
    """The R and r of Rβ = r, with any names matched to the coefficients and to R's rows."""
    R = [R] if isinstance(R, str) else R
    row_names = list(R.index) if hasattr(R, "columns") else []
    if isinstance(R, list | tuple) and R and all(isinstance(name, str) for name in R):
        row_names, R = list(R), {name: np.equal(R, name) for name in R}
    if hasattr(R, "keys"):
        values, tested = columns(dict(R.items()), "R")
        if unknown := [name for name in tested if name not in names]:
            raise InputError(f"There is no coefficient {quoted(unknown)} in {names}.")
        R = values @ np.equal.outer(tested, names)
    if hasattr(r, "keys") and set(r.keys()) == set(row_names):
        r = [r[name] for name in row_names]
    elif hasattr(r, "keys") and list(r.keys()) != list(range(len(r))):
        raise InputError(f"The names in r must be those of R's rows, which are {row_names}.")
    R, r = np.atleast_2d(numbers(R, "R")), numbers(r, "r").ravel()
    if R.shape[1:] != (len(names),) or len(r) not in (1, len(R)):
        raise InputError(f"R needs one column for each of {names}; r, one for each row.")
    return R, r


def columns(data: Data, role: str) -> tuple[Array, tuple[str, ...]]:
    """Check one column or many, and name them. Those with no name are x, or x1, x2, ..."""
    parts = named_parts(data)
    if parts:
        given = {f'column "{name}" of {role}': part for name, part in parts.items()}
        checked = {label: column(part, label) for label, part in given.items()}
        same_rows(checked, given)
        return np.array(list(checked.values())).T, tuple(parts)
    values = numbers(data, role)
    if values.ndim > 2:
        raise InputError(f"{role} has shape {values.shape}. Give a table of rows and columns.")
    values, letter = values.reshape(len(values), -1), role[0].lower()
    names = tuple(f"{letter}{j + 1}" for j in range(values.shape[1]))
    return values, (letter,) if len(names) == 1 else names


def column(data: Data, role: str) -> Array:
    """Check a single column, and return it with shape (n,)."""
    values = columns(data, role)[0] if _is_table(data) else numbers(data, role)
    if values.size != len(values):
        hint = "Do the regressors come before y? Did broadcasting add an (n, 1) array to an (n,)?"
        raise InputError(f"{role} must be one column but has shape {values.shape}. {hint}")
    return values.reshape(-1)


def paired_columns(x: Data, y: Data, must_vary: bool = True) -> tuple[Array, Array]:
    """Check the x and y of a simple regression: the same rows, and an x that varies."""
    xs, ys = column(x, "x"), column(y, "y")
    same_rows({"x": xs, "y": ys}, {"x": x, "y": y})
    if must_vary and np.ptp(xs) <= 1e-13 * abs(xs[0]):
        cause = f"every value is {xs[0]:g}, so S_xx = 0 and no slope fits better than another"
        remedy = "A line needs at least two different values of x (chapter 2)."
        raise InputError(f"x does not vary: {cause}. {remedy}")
    return xs, ys


def numbers(data: Data, role: str) -> Array:
    """Check an array of any shape: real numbers, none missing, whose squares fit in a float."""
    values = as_array(data, role)
    if values.dtype.kind not in "biuf" or hasattr(getattr(data, "dtype", None), "categories"):
        _require_real(values, data, role)
    values = values.astype(float, copy=False)
    # Quick sums clear good data. Only if they raise a doubt do we look at each value.
    flat, axis = values.ravel("K"), max(values.ndim - 2, 0)
    total = smallest = np.vdot(flat, flat)
    if total < 1e100 and flat.size > len(values):  # each column's first value, or else its sum
        smallest = abs(values.take(0, axis)).min() or abs(np.ones(values.shape[-2]) @ values).min()
    if not (total < 1e100 and smallest > 1e-40):
        refuse(np.isnan(values), data, f"{role} has a missing value", DROP)
        refuse(np.isinf(values), data, f"{role} has an infinite value (the log of zero?)", DROP)
        sizes = np.abs(values).max(axis=axis, keepdims=True)
        if (sizes > 1e50).any() or (sizes[sizes > 0] < 1e-50).any():
            raise InputError(f"Rescale {role}: its size must lie between 1e-50 and 1e50.")
    return values


def as_array(data: Data, role: str) -> Array:
    """The data as numpy sees them, with None for any masked value."""
    try:
        masked = isinstance(data[0] if isinstance(data, list) and data else data, np.ma.MaskedArray)
        values = np.asarray(np.ma.asarray(data).tolist() if masked else data)
    except ValueError:
        raise InputError(f"The rows of {role} differ in length. Make them all alike.") from None
    if values.ndim == 0 and not isinstance(values.item(), Real):
        raise InputError(f"{role} must hold the data: give a list or array, not {type(data)}.")
    if values.shape[:1] == (0,):
        raise InputError(f"{role} has no rows. Check the filter or file it came from.")
    # One string in a list would turn every number, and NaN, into text.
    return np.array(data, object) if values.dtype.kind == "U" else values.reshape(values.shape or 1)


def _require_real(items: Array, data: Data, role: str) -> None:
    import pandas as pd

    refuse(pd.isna(items) | _is_blank(items), data, f"{role} has a missing value", DROP)
    if hasattr(getattr(data, "dtype", None), "categories"):
        raise InputError(f"{role} holds categories. Make dummies with {DUMMIES}.")
    if items.dtype.kind in "mM" or hasattr(items.flat[0], "year"):
        days = "(column - column.min()) / pd.Timedelta(days=1)"
        raise InputError(f"{role} holds dates or times. Turn them into days with {days}.")
    wrong = np.vectorize(lambda item: not isinstance(item, Real | Decimal | np.bool_))(items)
    if wrong.any():
        # One stray entry in a file turns its whole column into text. That is the one to show.
        stray = wrong & pd.isna(pd.to_numeric(items.ravel(), errors="coerce")).reshape(items.shape)
        wrong = stray if stray.any() else wrong
        remedy = f"Make dummies with {DUMMIES}, or real numbers with pd.to_numeric(column)."
        refuse(wrong, data, f"{role} holds {items[wrong].tolist()[0]!r}", remedy)


def _is_blank(items: Array) -> Array | bool:
    return items.dtype == object and np.strings.strip(items.astype(str)) == ""


def refuse(wrong: Array, data: Data, fault: str, remedy: str) -> None:
    """If any item is wrong, say where the first is and how many more there are."""
    if wrong.any():
        row, *rest = np.argwhere(wrong)[0]
        place = f"row {row}, column {rest[0]}" if rest else f"row {row}"
        label = "" if _index(data) is None else f"; its label is {_index(data)[row]}"
        more = f" and {wrong.sum() - 1} more" if wrong.sum() > 1 else ""
        raise InputError(f"{fault} in {place} (counting from 0{label}){more}. {remedy}")


def same_rows(checked: dict[str, Data], given: dict[str, Data]) -> None:
    """Refuse inputs of different lengths, and pandas inputs whose rows are labelled differently."""
    first, *others = [role for role in checked if checked[role] is not None]
    for role in others:
        if len(checked[role]) != len(checked[first]):
            sizes = f"{first} has {len(checked[first])} rows but {role} has {len(checked[role])}"
            raise InputError(f"{sizes}. Give a row for each observation, as np.column_stack does.")
    labelled = [role for role in (first, *others) if _index(given[role]) is not None]
    for role in labelled[1:]:
        if not _index(given[role]).equals(_index(given[labelled[0]])):
            remedy = "Take both from one DataFrame, after any sorting or filtering."
            raise InputError(f"The indexes of {labelled[0]} and {role} differ. {remedy}")


def proportion(value: float, role: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{role} must lie strictly between 0 and 1, like 0.9, but is {value!r}.")
    return float(value)


def named_parts(data: Data) -> dict[str, Data]:
    """The columns of a table, or a named Series, by name. Empty if there are no names."""
    if not _is_table(data):
        return {} if getattr(data, "name", None) in (None, "") else {str(data.name): data}
    keys = list(data if isinstance(data, dict) else getattr(data, "column_names", data.columns))
    if len(set(map(str, keys))) < len(keys):
        raise InputError(f'There are two columns called "{max(keys, key=keys.count)}". Rename one.')
    return {str(key): data[key] for key in keys}


def name_of(data: Data, default: str) -> str:
    return next(iter(named_parts(data)), default)


def quoted(names: list[str] | tuple[str, ...]) -> str:
    *rest, last = [f'"{name}"' for name in names]
    return f"{', '.join(rest)} and {last}" if rest else last


def _is_table(data: Data) -> bool:
    return isinstance(data, dict) or (hasattr(type(data), "columns") and hasattr(data, "shape"))


def _index(data: Data) -> Data:
    """The row labels of a pandas object, or of the first one in a dict."""
    if isinstance(data, dict):
        data = next((part for part in data.values() if hasattr(part, "iloc")), None)
    return data.index if hasattr(data, "iloc") else None
