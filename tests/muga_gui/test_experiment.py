from muga_gui.experiment import Experiment


def test_an_interrupted_rival_gives_up_and_catches_up_later():
    experiment = Experiment()
    experiment.load("mga-knapsack")
    experiment.comparing = True
    experiment.frame(0)
    experiment.step(5)
    experiment.timeline.extinguish()
    experiment.interrupt(True)
    assert experiment.frame(0).rival.snapshot.generation == 0
    experiment.interrupt(False)
    rival = experiment.frame(0).rival.snapshot
    assert (rival.generation, rival.summary["extinctions"]) == (5, 1)
