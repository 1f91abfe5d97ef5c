"""The public functions: a package per family, a module per function."""

import importlib
import pkgutil


def load() -> None:
    """Import every declaration. Packages inside a family hold its algorithms, and load at first use."""
    for family in pkgutil.iter_modules(__path__, f"{__name__}."):
        for module in pkgutil.iter_modules(importlib.import_module(family.name).__path__, f"{family.name}."):
            if not module.ispkg:
                importlib.import_module(module.name)
