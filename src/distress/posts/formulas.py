"""Keep a spreadsheet from running a CSV cell as a formula, in a way that reading undoes."""

import polars as pl

# Leading apostrophes count too, so that a text that already looks guarded survives the round trip.
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"^[+\-]\d*\.?\d+(?:[eE][+\-]?\d+)?$"


def guard(cells: pl.Expr) -> pl.Expr:
    risky = cells.str.contains(f"^{_FORMULA}") & ~cells.str.contains(_NUMBER)
    return pl.when(~risky).then(cells).otherwise("'" + cells)


def unguard(cells: pl.Expr) -> pl.Expr:
    bare = cells.str.strip_prefix("'")
    guarded = bare.str.contains(f"^{_FORMULA}") & ~bare.str.contains(_NUMBER)
    return pl.when(guarded).then(bare).otherwise(cells)
