import numpy as np
import pytest

import engine
from engine.core.canvas import Outline
from muga_gui.pictures.base import pictures_for
from muga_gui.pictures.overlays.base import overlay_of
from tests.muga_gui.conftest import PATIENCE


def snapshot_of(algorithm, generations, problem, **tables):
    setup = engine.load({"algorithm": algorithm, "seed": 1, "problem": problem, **tables})
    simulation = engine.Simulation(setup)
    simulation.step(generations, heed_stop=False)
    return simulation.snapshot()


def test_the_ellipse_has_the_spread_of_the_children_that_were_drawn_from_it():
    bounds = {"lower": [-5, 1, -50], "upper": [5, 1, 50]}
    problem = {"name": "formula", "expression": "y * (30 * (x - z)^2 + z^2)", **bounds}
    drawn = overlay_of(snapshot_of("cma-es", 6, problem, population={"size": 2000}), (2, 0))
    outline = drawn.shapes[0].points[:-1]
    assert 2 * np.cov(outline.T, bias=True) == pytest.approx(np.cov(drawn.places.T), rel=0.15)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "algorithm", ["cma-es", "es", "one-plus-one", "umda", "de", "shade", "pso"]
)
@pytest.mark.parametrize("generations", [0, 20, 3000])
def test_the_close_up_holds_the_population(qtbot, algorithm, generations):
    snapshot = snapshot_of(algorithm, generations, {"name": "rosenbrock"})
    pictures = pictures_for(snapshot.problem, snapshot.setup)
    qtbot.addWidget(picture := next(each for each in pictures if each.title == "Close-up"))
    picture.resize(500, 400)
    picture.show_snapshot(snapshot)
    picture.grab()
    qtbot.waitUntil(lambda: picture.is_ready, timeout=PATIENCE)
    places = snapshot.problem.encoding.variables(snapshot.genes)
    assert ((picture.low <= places) & (places <= picture.high)).all()
    assert generations < 3000 or (picture.high - picture.low < 0.1).all()


def test_only_umda_is_offered_the_picture_of_its_model(qtbot):
    umda, sga = (snapshot_of(name, 2, {"name": "onemax"}) for name in ("umda", "sga"))
    assert "Model" not in [each.title for each in pictures_for(sga.problem, sga.setup)]
    qtbot.addWidget(picture := pictures_for(umda.problem, umda.setup)[0])
    blank = picture.grab().toImage()
    picture.show_snapshot(umda)
    assert picture.title == "Model" and picture.grab().toImage() != blank


def test_each_step_to_a_mutant_is_half_of_the_difference_drawn_with_it():
    drawn = overlay_of(snapshot_of("de", 2, {"name": "sphere", "dimensions": 4}), (3, 1))
    arrows = [each.points[-1] - each.points[0] for each in drawn.shapes if hasattr(each, "arrow")]
    assert len(arrows) == 6 and np.array(arrows[1::2]) == pytest.approx(np.array(arrows[::2]) / 2)


def test_a_trail_passes_through_the_places_where_its_particle_was():
    places = [
        snapshot_of("pso", generation, {"name": "himmelblau"}).state.population.columns["position"]
        for generation in (9, 8, 7, 6, 5)
    ]
    legs = overlay_of(snapshot_of("pso", 9, {"name": "himmelblau"}), (0, 1)).shapes[:4]
    for leg, end, start in zip(legs, places, places[1:], strict=False):
        assert (leg.points[::3] == start).all() and (leg.points[1::3] == end).all()


@pytest.mark.parametrize("algorithm", ["sharing", "clearing"])
@pytest.mark.parametrize("problem", ["equal-maxima", "himmelblau"])
def test_niches_are_drawn_on_a_curve_and_on_a_map(algorithm, problem):
    snapshot = snapshot_of(algorithm, 5, {"name": problem}, islands={"count": 2})
    drawn = overlay_of(snapshot, (0,) if problem == "equal-maxima" else (0, 1))
    assert "radius" in [meaning for *_, meaning in drawn.keys]
    radii = [
        shape for shape in drawn.shapes if isinstance(shape, Outline) and shape.colour == "text"
    ]
    ends = radii[0].points[: 2 if drawn.is_curve else None, 0]
    assert np.ptp(ends) == pytest.approx(2 * 0.1 * drawn.spans[0], rel=0.01)
