"""Saving over something that is there already."""

import os
import stat

import pytest

import swarmai as sw
from swarmai._base.files import replacing, write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="modes, links and pipes differ elsewhere")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode(mode, tmp_path):
    (path := tmp_path / "hunt.toml").touch()
    path.chmod(mode)
    sw.Scenario.load("hunt").save(path)
    assert stat.S_IMODE(path.stat().st_mode) == mode
    assert sw.Scenario.load(path).squads == ("swarm", "character")


def test_a_new_file_has_the_usual_mode_and_the_draft_of_a_private_one_is_private(tmp_path):
    (tmp_path / "usual").touch()
    write_text(path := tmp_path / "new", "")
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    path.chmod(0o600)
    with replacing(path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_stays_and_its_target_is_written(exists, tmp_path):
    (tmp_path / "shared").mkdir()
    if exists:
        (tmp_path / "shared/real.map").write_text("old")
    (link := tmp_path / "link.map").symlink_to("shared/real.map")
    sw.Grid.load("maze").save(link)
    assert link.is_symlink()
    assert sw.Grid.load(tmp_path / "shared/real.map") == sw.Grid.load("maze")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(pipe, "through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("root may write to any file")
    with pytest.raises(PermissionError):
        write_text(path, "new")
    assert path.read_text() == "old"
