from zipfile import ZipFile

from tests.guides.pages import follow


def test_the_designer_ends_with_the_untouched_originals(tmp_path):
    done = follow("docs/guide-designer.md", tmp_path)

    assert done.output('texsense search "fine').count(".jpg") == 5
    assert done.output("texsense search --like").count("fabric/") == 5
    originals = {file.read_bytes() for file in done.home.rglob("*.jpg")}
    for name in ("picks/Lobby.zip", "cafe.zip"):
        with ZipFile(done.home / name) as picks:
            assert len({picks.read(member) for member in picks.namelist()} & originals) == 5
