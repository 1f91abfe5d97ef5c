from tests.families.evaluation.validated import fits  # noqa: F401
