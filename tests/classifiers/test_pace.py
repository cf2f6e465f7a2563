from texsense.classifiers import pace


def test_a_slow_stage_tells_the_time_of_all_its_runs_early_and_seldom(monkeypatch):
    stages = []
    report = pace.paced(lambda stage, *_: stages.append(stage), "Tuning", runs=10)
    for step in range(1, 601):
        monkeypatch.setattr(pace, "monotonic", lambda step=step: 1000 + 6 * step)
        report(step, 600)
    assert stages[:3] == ["Tuning", "Tuning", "Tuning, about 10 hours left"]
    assert stages[-1] == "Tuning, about 9 hours left"
