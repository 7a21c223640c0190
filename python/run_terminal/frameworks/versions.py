"""The lowest version of each framework and client that its `follow` is tested with."""

import re
from importlib.metadata import PackageNotFoundError, version

# By the name of the extra in pyproject.toml that declares the same.
LOWEST = {
    "anthropic": {"anthropic": "1.15.0"},
    "langgraph": {"langgraph": "1.3.2", "langchain-core": "1.9.4"},
    "openai": {"openai": "1.55.3"},
    "openai-agents": {"openai-agents": "0.27.0"},
    "pydantic-ai": {"pydantic-ai-slim": "2.80.0"},
}


def refuse_older_versions(module: str, framework: str) -> None:
    """An older one may import well, and then pass a cut reply off as whole."""
    for package, lowest in LOWEST.get(framework, {}).items():
        try:
            found = version(package)
        except PackageNotFoundError:  # It is missing, or is part of a frozen app.
            continue
        if _numbers(found) < _numbers(lowest):
            raise ImportError(
                f"{module} needs {package} {lowest} or later, and found {found}: "
                f"pip install '{package}>={lowest}'"
            )


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", f"{version}.0.0")[:3]]
