"""Optional dependencies, and what to say when they are missing."""

from importlib.util import find_spec

MODULES = {
    "train": ("torch", "transformers", "onnx", "sklearn", "imblearn", "pooch", "xgboost"),
    "serve": ("fastapi", "fastapi_offline", "uvicorn", "prometheus_client"),
    "ray": ("ray",),
    "explain": ("captum", "shap"),
}


class MissingExtraError(ImportError):
    """A feature needs packages that the base install leaves out."""


def require(extra: str) -> None:
    """Stop with the install command unless the extra is installed."""
    if not all(find_spec(module) for module in MODULES[extra]):
        raise MissingExtraError(
            f"This needs the '{extra}' extra. In the project's folder, run: pip install \".[{extra}]\""
        )
