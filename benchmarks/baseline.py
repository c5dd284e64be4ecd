"""How much slower a bundle's kernels for the baseline processor are than those for this one."""

import json
import os
import statistics
import subprocess
import sys

BASELINE = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
_TIMING = """
import json, time
import engine, resources

def seconds(setup):
    simulation = engine.Simulation(setup)
    began = time.process_time()
    simulation.step(200, heed_stop=False)
    return time.process_time() - began

setups = {name: engine.load(name, {"seed": 1}) for name in resources.catalogue("presets")}
print(json.dumps({name: min(seconds(each) for _ in range(5)) for name, each in setups.items()}))
"""


def seconds_by_preset(variables):
    return json.loads(
        subprocess.check_output([sys.executable, "-c", _TIMING], env=os.environ | variables)
    )


def main():
    own, baseline = seconds_by_preset({}), seconds_by_preset(BASELINE)
    ratios = {name: baseline[name] / own[name] for name in own}
    print("| Preset | Time with baseline kernels, as a multiple |\n|---|--:|")
    print(f"| The median | {statistics.median(ratios.values()):.2f} |")
    for name in sorted(ratios, key=ratios.get, reverse=True)[:8]:
        print(f"| {name} | {ratios[name]:.2f} |")


if __name__ == "__main__":
    main()
