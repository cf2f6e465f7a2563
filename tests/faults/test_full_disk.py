"""A real file system with no room left."""

import multiprocessing
import threading
from pathlib import Path

import pytest

from tests.backup.state import files_of, rows_of
from tests.backup.store_version import STORED, open_data_folder, own_settings
from tests.faults import work
from tests.faults.work import ANSWERS, accepted, held, result_of
from tests.support import finished_job, run_cli, running_server, wait_for
from texsense.errors import TexsenseError, Unavailable
from texsense.runtime.child import answer_calls
from texsense.runtime.jobs.records import get_job
from texsense.runtime.library import Library
from texsense.vision.backbones.checks import Verdict
from texsense.vision.backbones.store import FormStore
from texsense.workflows.backup.checking import check_backup
from texsense.workflows.backup.restoring import restore
from texsense.workflows.backup.saving import back_up


def test_under_a_server_and_its_jobs(disk, traps, undisturbed, tmp_path):
    library = Library(own_settings(disk.folder / "data"))
    work.stock(library, tmp_path)
    with running_server(library, env=traps.env) as server:
        client = server.client
        link = work.enrol(client)
        accepted(work.answer(client, link, ANSWERS[:3]))
        saving = traps.arm("rename", "/models/")
        jobs = {(work.train, "first"): accepted(work.train(client, "first"))}
        saving.caught()
        storing = traps.arm("rename", "/originals/")
        jobs[work.upload, "few"] = accepted(work.upload(client, "few"))
        storing.caught()
        disk.fill()
        before = held(library)

        for refused in (
            work.answer(client, link, ANSWERS[3:]),
            work.send_table(client),
            work.upload(client, "many"),
            work.train(client, "second"),
        ):
            assert refused.status_code == 503, refused.text
            assert refused.json()["error"]["cause"] == "The server's disk is full."
        assert held(library) == before
        work.assert_nothing_half_visible(library, client)
        unrecorded = traps.arm("failure", "UPDATE jobs SET status", skip=1)
        saving.release()
        storing.release()
        unrecorded.caught()  # there is no room even to say that a job failed
        disk.make_room()
        unrecorded.release()

        for (start, name), job in jobs.items():
            if error := finished_job(client, job)["error"]:
                assert error["cause"] == "The disk is full."
                if kept := get_job(library, job["id"]).params.get("upload"):
                    again = client.post("/textures", params={"collection": name, "upload": kept})
                else:
                    again = start(client, name)
                job = accepted(again)
            assert result_of(client, job)["skipped"] == []
        accepted(work.answer(client, link, ANSWERS))
        accepted(work.send_table(client))
        for response in (work.upload(client, "many"), work.train(client, "second")):
            result_of(client, accepted(response))
        work.assert_same(work.outcome(library, client), undisturbed)
        wait_for(lambda: not work.drafts(library), 20)
    library.close()


def test_a_command_says_so_and_works_once_there_is_room(disk, tmp_path):
    library = Library(own_settings(disk.folder / "data"))
    work.stock(library, tmp_path)
    (table := tmp_path / "t.csv").write_text(work.TABLE)
    before = held(library)
    disk.fill()
    for args in (("ratings", "import", table, "--group", "art"), ("import", tmp_path / "lessons")):
        done = run_cli(library, *args, check=False)
        assert done.returncode == 1
        assert done.stderr.splitlines()[-1].startswith("Error: The disk is full."), done.stderr
        assert "Traceback" not in done.stderr
    assert held(library) == before
    library.close()
    disk.fill()  # closing gave back the room of SQLite's side files
    assert "The disk is full" in run_cli(library, "search", "contrast=5", check=False).stderr


def test_during_a_backup_and_a_restore(disk, tmp_path):
    source = open_data_folder(min(STORED.iterdir()), tmp_path / "source")
    earlier = Path(back_up(source, disk.folder / "b.tar").file)
    target = Library(own_settings(disk.folder / "data"))
    work.stock(target, tmp_path)
    before = rows_of(target), files_of(target)

    def fill_at(wanted):
        return lambda stage, done, _total: (stage, done) == wanted and disk.take_the_rest()

    with pytest.raises(TexsenseError, match="No backup was made: a disk is full"):
        back_up(source, earlier, replace=True, progress=fill_at(("Copying files", 3)))
    disk.make_room()
    assert sorted(path.name for path in disk.folder.iterdir()) == ["b.tar", "data"]
    assert check_backup(earlier).rows["textures"] == 18
    for stage in (("Restoring files", 0), ("Copying tables", 3)):
        disk.empty_the_logs()
        with pytest.raises(TexsenseError, match="Nothing was restored: a disk is full"):
            restore(target, earlier, replace=True, progress=fill_at(stage))
        disk.make_room()
        assert (rows_of(target), files_of(target)) == before
    assert restore(target, earlier, replace=True).rows["textures"] == 18
    source.close()
    target.close()


def test_inside_a_call_to_the_worker(disk):
    disk.fill()
    ours, theirs = multiprocessing.Pipe()
    handlers = {"write": (disk.folder / "file").write_bytes}
    threading.Thread(target=answer_calls, args=(theirs, handlers), daemon=True).start()
    ours.send((7, ("write", b"x")))
    _, _, error = ours.recv()
    ours.send(None)
    assert (type(error), error.cause) == (Unavailable, "The disk is full.")


def test_a_converted_backbone_that_does_not_fit_leaves_nothing(disk):
    graph = work.small_network()
    store = FormStore(disk.folder, "key")
    disk.take_the_rest(leaving=1 << 16)
    with store.lock(), pytest.raises(OSError, match="can't be written"):
        store.save(Verdict("b", [1], "h", 1, [], None), graph)
    assert not list(disk.folder.glob("runtimes/key/*"))
