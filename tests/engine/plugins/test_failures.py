import gc
import os
import pickle
import signal
import threading
import time

import pytest

import engine
from engine.plugins.interrupting import interrupt
from engine.timeline.branches import unstarted_past
from tests.plugin_setups import setup_with

# Role, encoding, what a healthy call returns, what one in generation 4 does, and the message.
FAULTS = [
    ("mutation", "bits", "genes", "return genes[99]", "IndexError: index 99"),
    ("mutation", "bits", "genes", "raise SystemExit(3)", "SystemExit: 3"),
    ("mutation", "bits", "genes", "return None", "Is a return statement missing?"),
    ("mutation", "bits", "genes", "return genes[1:]", "69 genes instead of 70"),
    ("mutation", "bits", "genes", "return genes[None]", "of shape (1, 70)"),
    ("mutation", "bits", "genes", "return genes + 0.5", "must be 0 or 1"),
    ("mutation", "bits", "genes", "return '01' * 35", "the str '0101"),
    ("mutation", "bits", "genes", "return [[1], 0]", "list [[1], 0] instead of an array"),
    ("mutation", "reals", "genes", "return genes + 1000", "outside -5.12 to 5.12"),
    ("mutation", "reals", "genes", "return genes * np.nan", "gene 0 is nan"),
    ("mutation", "permutation", "genes", "return np.maximum(genes, 1)", "lacks 0"),
    ("crossover", "bits", "first, second", "return first", "two children"),
    ("crossover", "permutation", "first, second", "return first, second * 0", "lacks 1"),
    ("selection", "bits", "[0] * count", "return [0]", "1 rows, but count is 12"),
    ("selection", "bits", "[0] * count", "return [-1] * count", "-1, but row numbers"),
    ("selection", "bits", "[0] * count", "return [99] * count", "from 0 to 11"),
    ("replacement", "bits", "range(len(fitness))", "return []", "at least one"),
    ("replacement", "bits", "range(len(fitness))", "return fitness > 0", "mask"),
    ("rescaling", "bits", "copies", "return copies * 0", "0, but copies are"),
    ("rescaling", "bits", "copies", "return copies + 0.5", "whole numbers"),
    ("rescaling", "bits", "copies", "return copies * 10**8", "limit"),
    ("extinction", "bits", "False", "return np.nan", "from 0 to 1"),
]
ARGUMENTS = {
    "mutation": "genes",
    "crossover": "first, second",
    "selection": "fitness, count",
    "replacement": "fitness",
    "rescaling": "copies",
    "extinction": "copies",
}


@pytest.mark.parametrize(("role", "encoding", "healthy", "fault", "message"), FAULTS)
def test_a_faulty_operator_leaves_the_last_good_state(
    plugin, role, encoding, healthy, fault, message
):
    path = plugin(f"""
        @engine.{role}(engine.{encoding.capitalize()})
        def faulty({ARGUMENTS[role]}, generation):
            if generation == 4:
                {fault}
            return {healthy}
    """)
    simulation, twin = (engine.Simulation(setup_with(encoding, **{role: "faulty"})) for _ in "12")
    twin.step(3)
    for _ in range(2):
        with pytest.raises(engine.PluginError) as caught:
            simulation.step(10)
        assert simulation.checkpoint() == twin.checkpoint()
    assert list(simulation.history["generation"]) == [0, 1, 2, 3]
    failure = pickle.loads(pickle.dumps(caught.value)).failure
    assert message in failure.summary and f"{role} 'faulty'" in failure.summary
    assert failure.source.path == path and failure.genomes
    assert failure.line in ((6,) if failure.raised else (4,))


@pytest.mark.parametrize("options", ["", "batch=True", "compiled=True"])
@pytest.mark.parametrize("fault", ["np.nan", "np.inf", "genes[999]"])
def test_a_faulty_fitness_names_the_genotype(plugin, options, fault):
    body = f"{fault} if genes.sum() > 24 else genes.sum()"
    if options == "batch=True":
        body = f"[{body} for genes in genes]"
    plugin(f"""
        @engine.problem(engine.Bits(30), {options})
        def faulty(genes):
            total = 0
            return {body}
    """)
    simulation = engine.Simulation(setup_with(problem="faulty", stop={}))
    with pytest.raises(engine.PluginError) as caught:
        simulation.step(1000)
    failure = caught.value.failure
    assert failure.line == 6
    assert simulation.generation > 0 and simulation.summary["best_fitness"] <= 24
    if (options, fault) != ("batch=True", "genes[999]"):
        assert failure.genomes["genes"].count("1") > 24


@pytest.mark.parametrize(
    ("options", "result", "message"),
    [
        ("", "(1, 2)", "2 numbers instead of one number"),
        ("", "None", "None instead of one number"),
        ("", "'3'", "'3' instead of one number"),
        ("", "genes", "instead of one number"),
        ("batch=True", "genes.sum()", "for each of 12 rows"),
        ("batch=True", "genes.sum(axis=0)", "shape (30,)"),
        ("compiled=True", "len(sorted({1: object()}))", "TypingError"),
    ],
)
def test_a_fitness_of_the_wrong_kind_is_refused(plugin, options, result, message):
    plugin(f"@engine.problem(engine.Bits(30), {options})\ndef faulty(genes): return {result}")
    with pytest.raises(engine.PluginError) as caught:
        engine.Simulation(setup_with(problem="faulty"))
    assert message in caught.value.failure.summary
    assert unstarted_past(caught.value).setup["problem.name"] == "faulty"


def test_the_command_line_shows_the_users_traceback_alone(plugin, muga):
    path = plugin(
        """
        def helper(genes):
            return np.reshape(genes, 7)
        @engine.mutation(engine.Bits)
        def faulty(genes):
            return helper(genes)
        """,
        load=False,
    )
    status, _, errors = muga("run", "mga-knapsack", "--plugin", path, "--set=mutation.name=faulty")
    assert status == 1
    assert f"{path}, line 4" in errors and "line 7, in faulty" in errors
    assert os.path.dirname(engine.__file__) not in errors


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_ctrl_c_is_never_lost_wherever_it_lands():
    @engine.problem(engine.Bits(200), batch=True)
    def quick(genes):
        return genes[:, 0]

    setup = setup_with(problem="quick", population={"size": 200}, stop={})
    simulation, lost = engine.Simulation(setup), 0
    simulation.step(50)

    def ctrl_c(_signal, frame):
        # Python would raise it anywhere, but only the compiled loop's callbacks are ours to guard.
        while frame and frame.f_code.co_name != "_answering":
            frame = frame.f_back
        if frame is None:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.0001)
        else:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, ctrl_c)
    gc.disable()  # Python drops an exception in other code's `__del__` or collection callback.
    try:
        for _ in range(40):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.0001)
            try:
                simulation.step(5000)
                lost += 1
            except KeyboardInterrupt:
                pass
    finally:
        gc.enable()
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    twin = engine.Simulation(setup)
    twin.step(simulation.generation)
    assert lost == 0
    assert simulation.checkpoint() == twin.checkpoint()


def test_an_endless_loop_can_be_interrupted_and_shows_its_line(plugin):
    plugin("""
        @engine.mutation(engine.Bits)
        def endless(genes):
            while True: pass
    """)
    simulation, me = engine.Simulation(setup_with(mutation="endless")), threading.get_ident()
    assert not interrupt(me)

    def rescue():
        time.sleep(0.2)
        while not interrupt(me):
            time.sleep(0.05)

    threading.Thread(target=rescue, daemon=True).start()
    with pytest.raises(engine.PluginError, match="interrupted") as caught:
        simulation.step()
    assert (caught.value.failure.line, simulation.generation) == (5, 0)
