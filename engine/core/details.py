"""The inner steps that operators note, with `run.trace.detail`. `playback/steps` explains them."""

from enum import IntEnum, auto


class Detail(IntEnum):
    """What an operator did. Each comment lists its numbers, in order.

    A detail comes after the draws that decided it. A *side* is 0 for the first child of a pair
    and 1 for the second. The values begin above those of `Draw`, since both share one list.
    """

    SUBJECT = 100  # row of the brood, which the details from here on concern
    WORD = auto()  # place of a word that a trial changes, its upper half, its lower half
    # Selection.
    ORIGIN = auto()  # the score that weighs nothing
    SLOT = auto()  # row, weight of each of its copies
    POINTER = auto()  # pointer of stochastic universal sampling, row that it points at
    CUTOFF = auto()  # lowest score that gets a place, places, places left for that score
    RANKED = auto()  # rows of the two individuals that rank selection compares
    TURN = auto()  # rows that have not yet had their turn
    NICHE_COUNT = auto()  # row, its weight before sharing, its niche count
    # A winner, a row in its niche, their distance, that row's winning copies before and after.
    CLEARING = auto()
    # Bits and integers.
    TAILS = auto()  # position from which the pair swap their genes
    EXCHANGE = auto()  # chance with which the mask's positions were drawn; the pair swap them
    FLIP = auto()  # position
    FLIP_MASK = auto()  # chance with which the mask's positions were drawn; they flip
    MIXED = auto()  # 1 if this mating is uniform
    WAVE = auto()  # rate, rate of the first clone, clone, width, exponent
    POWER_LAW = auto()  # greatest count, exponent, count before it is rounded down, count
    RESET = auto()  # position, new value
    CREEP = auto()  # position, largest step, step, 1 if a bound turned it round, new value
    # Permutations.
    SEGMENT = auto()  # start, end
    KEEP_SEGMENT = auto()  # side, start, end
    FILL = auto()  # side, position, gene
    MAPPING = auto()  # start, end
    MAPPED = auto()  # side, position outside the segment, gene at the end of its chain
    CYCLE_LINK = auto()  # position
    CYCLE = auto()  # 1 if the positions just listed are swapped
    EDGE_TABLE = auto()  # side
    CANDIDATE = auto()  # gene, 1 if both parents have the edge, its neighbours left, its lot
    EDGE = auto()  # side, position, gene
    SWAP = auto()  # two positions
    INSERTION = auto()  # position that the gene leaves, position that it takes
    INVERSION = auto()  # first position, last position
    # Edge assembly crossover.
    CYCLE_CITY = auto()  # number of an AB-cycle, its next city
    AB_CYCLES = auto()  # the most cycles that are looked for
    CYCLE_TRIAL = auto()  # a cycle's gain, subtours or 0, gain once joined, entropy lost, merit
    BEST_CYCLE = auto()  # side, cycle that it takes or -1, 1 if entropy counts
    JOIN_SUBTOUR = auto()  # the four cities of the exchange, cities in the subtour, length added
    ASSEMBLED = auto()  # side, gain; after a `WORD` for each gene that changes
    # Reals. A crossover's details end with the two children's new values.
    BOUND = auto()  # position, value, value within the bounds, kind of `Bounds`
    WEIGH = auto()  # position, least weight, greatest weight, weight
    SCATTER = auto()  # position, start of the interval, its width
    SPREAD = auto()  # position, distribution index, factor on the parents' distance
    DIFFERENCE = auto()  # two rows, mean factor, factor, chance that a gene is crossed
    DISPLACE = auto()  # position, step
    HEADING = auto()  # side, best row, two random rows, factor, chance that a gene moves
    PULL = auto()  # side, position, value before any bound, new value
    GAUSSIAN = auto()  # position, standard deviation as a share of the range, new value
    POLYNOMIAL = auto()  # position, distribution index, share of the range, new value
    MULTISCALE = auto()  # position, decades, share of the range, new value
    STEP_SIZE = auto()  # old step size, new step size
    # Named variables.
    TRADE = auto()  # position, 1 if the pair swap their values there
    STRIDE = auto()  # two numbers whose product is the next step
    MOVE = auto()  # position, start, step, 1 on a log scale, end, end within bounds, 1 if whole
    VARIABLE = auto()  # side, position, new value
    # Repair and local search.
    ITEM = auto()  # item, 1 if it is packed and 0 if dropped, room left, its rank from 0
    TWO_OPT = auto()  # first position reversed, positions reversed, gain
    THREE_OPT = auto()  # start of two neighbouring segments that swap, and their lengths
    ROTATE = auto()  # position that becomes the first, 1 if the tour is also turned round
    # The scores of a neighbour (NaN if rejected) and of the row, 1 if it moves, their violations.
    TRIAL = auto()
    GUIDE = auto()  # row of the feasible parent that a repair goes towards
    REPAIR_TRIAL = auto()  # violations of the neighbour and the row, 1 if it moves, 1 if guided
    # Replacement.
    DISTANCE = auto()  # row, its distance
    NEAREST = auto()  # row, its distance
    JOIN = auto()  # row, its nearest row, their distance
    WITHIN_RADIUS = auto()  # row of the survivors, its distance
    CONTESTANT = auto()  # row of the survivors
    CONTRIBUTION = auto()  # what the row that is eliminated next adds to its front
    # Rescaling and extinction.
    MEAN_COPIES = auto()  # individuals, rows, copies per row that are tolerated, factor
    DIVIDE = auto()  # factor
    TRIGGER = auto()  # the extinction's trigger is asked
    STREAK = auto()  # generations with this best score, generations needed, the score
    PERIOD = auto()  # generations since the last extinction, period
    DIVERSITY = auto()  # genetic diversity, threshold
    PATIENCE = auto()  # generations since the last extinction, climb, wait, 1 if at the optimum
    SEVERITY = auto()  # severity, share that it kills at most, rows, victims
    # Colourings, schedules and knapsacks with several weights.
    GROUP = auto()  # side, the child's colour, the colour that its group has in the parent
    LEFT_OVER = auto()  # side, vertex, its colour
    RENAME = auto()  # side, whose colours are numbered in the order of their first use
    RECOLOUR = auto()  # vertex, colour, equally good moves, tenure, conflicts, 1 if the best yet
    BEST_COLOURING = auto()  # conflicts of the colouring that the search keeps
    EARLIEST = auto()  # side, position, side of the parent that gives the gene, its position there
    SCHEDULE = auto()  # makespan at the start of a search, in whole units
    CRITICAL_SWAP = auto()  # two operations, swaps judged, tenure, makespan, 1 if the best yet
    BEST_SCHEDULE = auto()  # makespan of the schedule that the search keeps
    PRICED_ITEM = auto()  # item, 1 if it is packed and 0 if dropped, its rank from 0
    # Trees. A fit, or a mutation of a subtree, first notes each `WORD` that it changes.
    GRAFT = auto()  # side, node that is cut out, the partner's node, 1 if the child fits the limits
    REGROWN = auto()  # node whose subtree is replaced by a random one
    RELABELLED = auto()  # node that has another symbol or number, the two halves of its word
    HOISTED = auto()  # node whose subtree is replaced, node within it that takes its place
    INSERTED = auto()  # node above which a function is put, 1 if there was room
    CONTENDER = auto()  # row, its size, its score less the penalty, 1 if it is the best so far
    LAYER = auto()  # row of the survivors, its layer from 0, last layer kept, row that it repeats
    FITTED_SUM = auto()  # terms tried, kept, inner constants, slots, evaluations, 1 if used, way
    FITTED_PRODUCT = auto()  # the same for factors
    CUT_TRIED = auto()  # as for `HOISTED`, in an almost exact fit that may not need those nodes
    CUT_UNDONE = auto()  # the tree is as it was before that cut
    # Evolution strategies.
    PARENT = auto()  # row of a parent that is drawn at random
    RECOMBINED = auto()  # row of the second parent, 1 if a mask chose between their genes
    OWN_STEP = auto()  # position, old step size, its own part of the exponent, new step size
    OWN_STEPS = auto()  # the learning rates of the shared part, and of each gene's own
    SUCCESSES = auto()  # 1 for a success, successes, trials, period, factor, old and new step size
    # Distributions that are learnt and sampled.
    ELLIPSE = auto()  # two positions, their means, their standard deviations, their correlation
    FIRST_DISTRIBUTION = auto()  # row at its centre, step size
    CENTRE = auto()  # position, mean, standard deviation if genes are independent
    SAMPLED = auto()  # a child has been drawn from the ellipse
    WEIGHT = auto()  # row of the next rank, its weight, 1 if its step was shortened
    WEIGHTED = auto()  # the ranks that have a positive weight
    MOVED = auto()  # position, old mean, new mean, old path, new path
    NEW_MEAN = auto()  # every position's mean has moved
    PATH = auto()  # share of the path that is kept, factor on the mean's move
    COVARIANCE = auto()  # factors on the old matrix, the path and the steps; 1 if it is active
    PATH_LENGTH = auto()  # length, random length, rate, old and new step size, 1 if fitness is flat
    FITTED = auto()  # every position has its normal curve
    MARGINAL = auto()  # position, ones among the best, old chance, new chance
    MARGINALS = auto()  # individuals counted, learning rate, margin
    TOSSED = auto()  # a coin has been tossed for each bit
    # Linkage learning. Genotypes and masks come before a detail, as a `WORD` for each word.
    CLIMBER = auto()  # climber, its score; after its genotype
    CHANGE_OFFERED = auto()  # the kind of `Change`, its donor; for a group, after mask and donor
    CHANGE_JUDGED = auto()  # trial, climber, new and old score, `Outcome`; after climber and trial
    TREE_COLUMN = auto()  # the next gene in the tree's order; a group's start, size and strength
    LINKAGE_TREE = auto()  # the level's donors, the state of `Probing`
    # Gene, scores without and with its flip, first effect, 1 if the same, suspects left.
    SUSPECTS = auto()  # after the genotype without that flip, and the suspects flipped in it
    PROBED = auto()  # a gene, and the one that it interacts with or else itself
    # A child that competes with its own parent.
    NUDGE = auto()  # position, standard deviation as a share of the range, value, value in bounds
    CHALLENGE = auto()  # row of the parents that a child meets, 1 if it was bred from that row
    # The child's loss, first temperature, share of it left, losses measured, 1 if this is one.
    METROPOLIS = auto()
    # Differential evolution.
    MUTANT_GENE = auto()  # position, the tail's value, the mutant's value, the child's value
    MUTANT = auto()  # rows of the base, the guide, the head and the tail, factor, rate, any dither
    REMEMBERED = auto()  # slot of the memory, its factor, its rate, spread, factor, rate
    LEADERS = auto()  # row that is drawn from the best rows, how many those are
    SUCCESS = auto()  # row of the offspring, factor, rate, gain, its parent's place in the archive
    HISTORY = auto()  # slot of the memory, old and new F, old and new CR, 1 for Lehmer's mean
    SHRINKING = auto()  # trials by the end of this generation, horizon, first, last and next size
    # Particle swarms.
    LAUNCH = auto()  # the particle has been given its first velocity
    FLIGHT_GENE = auto()  # position, old place, old velocity, new velocity, place within bounds
    FLIGHT = auto()  # row of the leader, neighbours on each side or 0 for all, the three factors
    # Eras that each have their own method.
    ACCOUNT = auto()  # kind of era, the children that it has bred, its share
    ERA = auto()  # kind of era that begins
    HANDOVER = auto()  # kind of era, the children that it has bred before CMA-ES takes over
    ARCHIVED_CENTRE = auto()  # step size of a distribution that starts at the archive's best row
    # The children's spread in fitness, their gap to the best so far, the spread that is too small,
    # the generations that it has been so, and those that are needed.
    SETTLING = auto()
    STANDSTILL = auto()  # generations without a better best or median child, those that are needed
    OVERTIME = auto()  # generations since the last extinction, the most that an era may take
    # The search for every optimum.
    NEXT_CLIMB = auto()  # kind of start whose turn it is
    BASE = auto()  # a known optimum's score, its distance from a better one, its earlier tries
    SCOUT = auto()  # the first and last gene of a point bred from optima, its score
    SCOUTED = auto()  # kind of start, the points that were bred
    NEWCOMER_START = auto()  # row, its distance from the best optima or 0, whether its hill is new
    PROFILE = auto()  # a share of the way from a point to an optimum, the score there
    VALLEY_TEST = auto()  # the point's score, the optimum's, whether a valley lies between
    CLIMB = auto()  # step size, children in each generation
    TOP_REACHED = auto()  # how far apart the children are, and how much their scores differ
    KNOWN_HILL = auto()  # whether this is the second such test, the times that it has been found
    SUMMIT = auto()  # a climb's best score, whether that optimum is known, whether it came to rest
