"""One sandbox for all tests. It outlives the session, and is built again only when its sources change."""

from pathlib import Path

from bot.partner.sandbox import cache

_FOLDER = Path(__file__).resolve().parents[2] / ".pytest_cache" / "sandbox"


def sandbox_folder():
    _FOLDER.mkdir(parents=True, exist_ok=True)
    return _FOLDER


def link_sandbox(home):
    """Gives a DESKMATE_HOME the shared sandbox, so that a command does not build its own."""
    link = Path(home) / "sandbox"
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.is_symlink():
        link.symlink_to(sandbox_folder(), target_is_directory=True)


if __name__ == "__main__":
    cache.build(cache.file_in(sandbox_folder()))
