from muga_gui.session.experiment import Experiment


def test_an_interrupted_compared_gives_up_and_catches_up_later():
    experiment = Experiment()
    experiment.load("mga-knapsack")
    experiment.comparing = True
    experiment.frame(0)
    experiment.step(5)
    experiment.timeline.extinguish()
    experiment.interrupt(True)
    assert experiment.frame(0).compared.snapshot.generation == 0
    experiment.interrupt(False)
    compared = experiment.frame(0).compared.snapshot
    assert (compared.generation, compared.summary["extinctions"]) == (5, 1)
