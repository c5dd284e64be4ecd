from .core.encodings.bits import Bits as Bits
from .core.encodings.permutation import Permutation as Permutation
from .core.encodings.reals import Reals as Reals
from .core.errors import InputError as InputError
from .core.errors import RunError as RunError
from .core.multipopulation import Multipopulation as Multipopulation
from .core.parameters import Param as Param
from .plugins.decorators import crossover as crossover
from .plugins.decorators import extinction as extinction
from .plugins.decorators import mutation as mutation
from .plugins.decorators import problem as problem
from .plugins.decorators import replacement as replacement
from .plugins.decorators import rescaling as rescaling
from .plugins.decorators import selection as selection
from .plugins.errors import PluginError as PluginError
from .plugins.loading import load_plugin as load_plugin
from .simulation.loading import load as load
from .simulation.loading import presets as presets
from .simulation.running import Result as Result
from .simulation.running import run as run
from .simulation.setup import Setup as Setup
from .simulation.simulation import Simulation as Simulation
from .studies.design.reading import load_study as load_study
from .studies.running.runner import run_study as run_study
from .studies.storage.results import open_results as open_results

__version__: str
