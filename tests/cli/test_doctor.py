from tests.support import cli_json, run_cli


def test_shows_the_runtimes_and_obeys_forced_float32(tmp_path):
    env = {"TEXSENSE_DEVICE": "cpu", "TEXSENSE_STORAGE_URL": "sftp://me:secret@files/store"}
    shown = run_cli(tmp_path, "doctor", env=env).stdout
    assert "openvino" in shown
    assert "secret" not in shown
    report = cli_json(tmp_path, "doctor", env=env | {"TEXSENSE_FLOAT32": "1"})
    assert report["inference"]["runtimes"] == ["torch-float32"]
