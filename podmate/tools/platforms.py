"""Says why `make setup` would fail here, before pip does. It runs as a script, on an old Python too."""

import platform
import sys

OLDEST = (3, 11)
NEWEST = (3, 14)
GLIBC = (2, 28)
MACOS = (15,)


def obstacle(python: "tuple[int, ...]", system: str, machine: str, version: str) -> "str | None":
    """`version` is that of macOS or of glibc, and is empty with another C library."""
    if not OLDEST <= python <= NEWEST:
        wanted = f"Python {_dotted(OLDEST)} to {_dotted(NEWEST)}, and this is {_dotted(python)}"
        return f"Podmate's dependencies have wheels for {wanted}: run `make PYTHON=python{_dotted(NEWEST)}`."
    release = tuple(int(part) for part in version.split(".") if part.isdigit())
    if system == "Linux" and machine in ("x86_64", "aarch64") and release >= GLIBC:
        return None
    if system == "Darwin" and machine == "arm64" and release >= MACOS:
        return None
    this = {"Darwin": f"macOS {version}", "Linux": f"Linux with glibc {version}" if version else "Linux without glibc"}
    return (
        f"The server's dependencies have no wheels for {this.get(system, system)} on {machine}: they need Linux with "
        f"glibc {_dotted(GLIBC)} or newer, or macOS {_dotted(MACOS)} or newer with a Python for Apple silicon. "
        "docs/reference/limits.md has what you can install here, under Platforms."
    )


def _dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))


if __name__ == "__main__":
    libc, libc_version = platform.libc_ver()
    system_version = libc_version if libc == "glibc" else platform.mac_ver()[0]
    sys.exit(obstacle(sys.version_info[:2], platform.system(), platform.machine(), system_version))
