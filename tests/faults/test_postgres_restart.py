"""PostgreSQL crashes, or stops answering."""

import socket

import pytest

from tests.faults import work
from tests.faults.traps import is_alive, kill
from tests.faults.work import ANSWERS, accepted, result_of
from tests.postgres import create_database, running_cluster
from tests.support import running_server, wait_for
from texsense.errors import Unavailable
from texsense.runtime import database
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


def test_a_crash_under_a_server_and_its_jobs(traps, undisturbed, tmp_path):
    with running_cluster(durable=True) as cluster:
        url = create_database(cluster.url, "crashing")
        library = Library(Settings(data_dir=tmp_path / "data", database_url=url))
        work.stock(library, tmp_path)
        with running_server(library, env=traps.env) as server:
            client = server.client
            link = work.enrol(client)
            saving = traps.arm("rename", "/models/")
            jobs = [accepted(work.train(client, "first"))]
            worker = saving.caught()
            recording = traps.arm("rename", "/originals/", skip=101)
            jobs += [accepted(work.upload(client, name)) for name in work.UPLOADS]
            jobs.append(accepted(work.train(client, "second")))
            recording.caught()
            accepted(work.answer(client, link, ANSWERS[:3]))
            within = traps.arm("statement", "INSERT INTO texture_files")
            recording.release()
            within.caught()

            cluster.crash()
            traps.release()
            for refused in (work.answer(client, link, ANSWERS[3:]), work.send_table(client)):
                assert refused.status_code == 503
                assert refused.json()["error"]["cause"] == "The database can't be used now."
            assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
            cluster.start()

            assert "automatic recovery in progress" in cluster.log.read_text()
            wait_for(lambda: client.get("/readyz").is_success)
            outcomes = accepted(work.answer(client, link, ANSWERS))["outcomes"]
            assert outcomes == ["repeated"] * 3 + ["stored"] * 3
            accepted(work.send_table(client))
            assert [result_of(client, job)["skipped"] for job in jobs] == [[]] * 4
            work.assert_same(work.outcome(library, client), undisturbed)
            assert is_alive(worker)

            cluster.crash()  # a worker can't take its leave now, and must end all the same
            kill(server.process.pid)
        library.close()


def test_a_database_that_never_answers_is_given_up_on(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://texsense@127.0.0.1:{silent.getsockname()[1]}/silent"
        assert database.Database(url).url.query["connect_timeout"] == "10"
        with pytest.raises(Unavailable, match="timeout"):
            Library(Settings(data_dir=tmp_path, database_url=f"{url}?connect_timeout=2"))


@pytest.mark.parametrize("new_settings", ["postgresql"], indirect=True)
def test_both_ends_probe_a_quiet_connection(library):
    for _ in range(2):  # a rollback must not undo it
        with library.database.read() as connection:
            assert connection.exec_driver_sql("SHOW tcp_keepalives_idle").scalar() == "10"
            descriptor = connection.connection.driver_connection.fileno()
            with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as ours:
                assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 5
