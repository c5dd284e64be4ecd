import csv

import pytest

from muga_gui.workspaces.simulate.exports import write_statistics


@pytest.mark.parametrize(("name", "written"), [("=1+1", "'=1+1"), ("MGA", "branch MGA")])
def test_a_branchs_name_stays_text_and_hides_no_other_run(window, settle, tmp_path, name, written):
    def fork(experiment):
        timeline = experiment.timeline
        timeline.reach(5)
        timeline.rename(timeline.branch, name)
        timeline.seek(2)
        timeline.extinguish()

    window.session.submit(fork)
    write_statistics(tmp_path / "statistics.csv", settle(window))
    with open(tmp_path / "statistics.csv", newline="") as stream:
        assert {row["run"] for row in csv.DictReader(stream)} == {"MGA", written}
