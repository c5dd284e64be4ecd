import csv

from muga_gui.workspaces.simulate.exports import write_statistics


def test_a_branchs_name_stays_text_in_the_statistics(window, settle, tmp_path):
    def fork(experiment):
        timeline = experiment.timeline
        timeline.reach(5)
        timeline.rename(timeline.branch, "=1+1")
        timeline.seek(2)
        timeline.extinguish()

    window.session.submit(fork)
    write_statistics(tmp_path / "statistics.csv", settle(window))
    with open(tmp_path / "statistics.csv", newline="") as stream:
        assert "'=1+1" in {row["run"] for row in csv.DictReader(stream)}
