#!/usr/bin/env python3
"""Time bayescope beside pyAgrum, pgmpy, pybnesian, hmmlearn, toulbar2 and numpy, and print Markdown tables.

The method is in docs/benchmarks.md. Needs the packages in requirements.txt beside this file.
"""

import argparse
import contextlib
import csv
import graphlib
import gzip
import itertools
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
import pyarrow as pa
import pybnesian
import pytoulbar2
from hmmlearn.hmm import CategoricalHMM
from pgmpy.factors.continuous import LinearGaussianCPD
from pgmpy.models import LinearGaussianBayesianNetwork

PROJECT = Path(__file__).resolve().parent.parent
RACED = ["andes", "pathfinder", "pigs", "water", "mildew", "barley", "diabetes", "munin2", "munin3", "munin4", "munin"]
HARD = ["link", "munin1"]
GAUSSIAN = ["ecoli70", "magic-niab", "magic-irri", "arth150"]
LARGE_FILE_BYTES = 1_000_000
CASES, PEER_CASES = 101, 4
FAR_BEHIND = 2
ROWS, TRIALS = 200_000, 10_000_000
HIDDEN_STAGES, SEEN_STAGES = 11, 300
DISEASES, SIGNS, CAUSES, ABSENT, LEAK = 100, 400, 30, 50, 0.01
STEPS, SYMBOLS = 1_000_000, 8
# pyAgrum reads tables in single precision.
AGREEMENT = 1e-4
SEARCH_SECONDS = 30

Evidence = dict[str, str]
Edges = list[tuple[str, str]]
Posteriors = dict[str, list[float]]
Readings = dict[str, float]


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(work: Callable[[], object], repeats: int = 3) -> float:
    return min(timed(work) for _ in range(repeats))


@dataclass
class Bench:
    """The program under test, and a scratch folder for networks and output."""

    program: Path
    # The command that starts benches/speed, which times the library.
    speed: list[str]
    folder: Path
    seed: int
    # A folder of UAI files for `mpe`.
    problems: Path | None

    @cached_property
    def wheel(self) -> zipfile.ZipFile:
        download = ["download", "--quiet", "--no-deps", "--dest", str(self.folder), "pgmpy==1.1.2"]
        subprocess.run([sys.executable, "-m", "pip", "--disable-pip-version-check", *download], check=True)
        return zipfile.ZipFile(next(self.folder.glob("pgmpy-*.whl")))

    @property
    def output(self) -> Path:
        return self.folder / "output"

    def network(self, name: str) -> Path:
        file = self.folder / f"{name}.bif"
        if not file.exists():
            file.write_bytes(gzip.decompress(self.wheel.read(f"pgmpy/utils/example_models/{name}.bif.gz")))
        return file

    def run(self, *args: object, timeout: float | None = None) -> None:
        # An empty configuration folder keeps the user's own settings out of the figures.
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder)}
        with self.output.open("wb") as sink:
            subprocess.run([self.program, *map(str, args)], stdout=sink, env=environment, check=True, timeout=timeout)

    def time(self, *args: object) -> float:
        """Seconds for the whole process."""
        return best(partial(self.run, *args))

    def cases(self, file: Path, count: int) -> list[Evidence]:
        """Forward samples, each seen at its own random fifth of the leaves."""
        network, rng = gum.loadBN(str(file)), random.Random(self.seed)
        leaves = sorted(name for name in network.names() if not network.children(name))
        self.run("sample", file, "-n", count, "--seed", self.seed)
        with self.output.open(newline="") as samples:
            seen = max(1, len(leaves) // 5)
            return [{leaf: row[leaf] for leaf in rng.sample(leaves, seen)} for row in csv.DictReader(samples)]


def flags(evidence: Evidence) -> list[str]:
    return [f"--evidence={node}={state}" for node, state in evidence.items()]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, first: str, *others: str) -> None:
    print(f"\n### {title}\n")
    print_row(first, *others)
    print("|---|" + "--:|" * len(others))


def beside(ours: float, peer: float) -> tuple[str, str, str]:
    """Both times in milliseconds, and their ratio."""
    return f"{ours * 1e3:,.2f}", f"{peer * 1e3:,.1f}", f"{peer / ours:,.1f}"


@dataclass
class Lap:
    """Seconds from a file, and from new evidence, to all the posteriors."""

    opening: float
    update: float
    first_answer: Posteriors


def our_lap(bench: Bench, file: Path, cases: Sequence[Evidence]) -> Lap:
    def time_sheet(rows: Sequence[Evidence]) -> float:
        sheet = bench.folder / "cases.csv"
        with sheet.open("w", newline="") as sink:
            writer = csv.DictWriter(sink, sorted({node for case in cases for node in case}))
            writer.writeheader()
            writer.writerows(rows)
        return bench.time("query", file, "--json", "--cases", sheet)

    opening = bench.time("query", file, "--json", *flags(cases[0]))
    marginals = json.loads(bench.output.read_text())["marginals"]
    one, many = time_sheet(cases[:1]), time_sheet(cases)
    # Where noise swamps the difference, the whole sheet is an upper bound.
    update = (many - one) / (len(cases) - 1) if many > 1.2 * one else many / len(cases)
    return Lap(opening, update, {node: list(states.values()) for node, states in marginals.items()})


def peer_lap(file: Path, cases: Sequence[Evidence], engine: type, threads: int) -> Lap:
    marks, answers = [time.perf_counter()], []
    network = gum.loadBN(str(file))
    solver = engine(network)
    solver.setNumberOfThreads(threads)
    for evidence in cases:
        solver.setEvidence(evidence)
        solver.makeInference()
        answers.append({node: solver.posterior(node) for node in network.names()})
        marks.append(time.perf_counter())
    opening, *updates = np.diff(marks).tolist()
    return Lap(opening, statistics.median(updates), {node: table.tolist() for node, table in answers[0].items()})


def peer_laps(file: Path, cases: Sequence[Evidence]) -> list[Lap]:
    """Each of pyAgrum's set-ups runs in a process of its own, so that one that is far behind can be stopped."""
    laps: list[Lap] = []
    seconds: list[float] = []
    for threads in sorted({1, os.cpu_count() or 1}):
        for engine in (gum.LazyPropagation, gum.ShaferShenoyInference):
            with multiprocessing.Pool(1) as pool, contextlib.suppress(multiprocessing.TimeoutError):
                pool.apply(os.getpid)  # Waits for the process to start.
                start, patience = time.perf_counter(), FAR_BEHIND * min(seconds) if seconds else None
                laps.append(pool.apply_async(peer_lap, (file, cases, engine, threads)).get(patience))
                seconds.append(time.perf_counter() - start)
    return laps


def require_agreement(name: str, ours: Posteriors, theirs: Posteriors) -> None:
    if not all(np.allclose(ours[node], theirs[node], rtol=0, atol=AGREEMENT) for node in theirs):
        sys.exit(f"{name}: the posteriors differ from pyAgrum's")


def exact(bench: Bench) -> None:
    print_head("Exact inference (ms)", "Network", "Open", "pyAgrum", "Ratio", "Update", "pyAgrum", "Ratio")
    opens, updates = [], []
    for name in RACED:
        file = bench.network(name)
        cases = bench.cases(file, CASES)
        peers = peer_laps(file, cases[:PEER_CASES])
        ours = our_lap(bench, file, cases)
        require_agreement(name, ours.first_answer, peers[0].first_answer)
        opening, update = min(peer.opening for peer in peers), min(peer.update for peer in peers)
        opens.append(opening / ours.opening)
        updates.append(update / ours.update)
        print_row(name, *beside(ours.opening, opening), *beside(ours.update, update))
    means = [f"**{statistics.geometric_mean(ratios):.1f}**" for ratios in (opens, updates)]
    print_row("Geometric mean", "", "", means[0], "", "", means[1])


def peak_mebibytes(command: Iterable[object]) -> float:
    # A process inherits its parent's peak, so a bare interpreter stands between this one and the program.
    script = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", script, *map(str, command)]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def hard(bench: Bench) -> None:
    print_head("The hardest networks", "Network", "Open (ms)", "Peak memory (MiB)")
    for name in HARD:
        file = bench.network(name)
        queries = [["query", file, "--json", *flags(case)] for case in [{}, *bench.cases(file, 5)]]
        seconds = max(bench.time(*query) for query in queries)
        memory = max(peak_mebibytes([bench.program, *query]) for query in queries)
        print_row(name, f"{seconds * 1e3:,.0f}", f"{memory:,.0f}")


def peer_mpe(file: Path) -> tuple[float, float]:
    """Seconds from the file to a proof, and ln P(explanation, evidence)."""
    start, solver = time.perf_counter(), pytoulbar2.CFN(resolution=7)
    solver.Read(str(file))
    _, cost, _ = solver.Solve()
    return time.perf_counter() - start, -cost


def mpe(bench: Bench) -> None:
    if bench.problems is None:
        return
    print_head("Most probable explanation (ms)", "Problem", "`mpe`", "toulbar2", "Ratio")
    ratios, late = [], f"over {SEARCH_SECONDS * 1e3:,.0f}"
    for file in sorted(bench.problems.glob("*.uai")):
        # toulbar2 finds the evidence file by itself.
        evidence = file.with_suffix(".uai.evid")
        seen = evidence.read_text().split()[1:] if evidence.exists() else []
        query = ["mpe", file, "--json", *flags(dict(zip(seen[::2], seen[1::2], strict=True)))]
        try:
            bench.run(*query, timeout=SEARCH_SECONDS)
        except subprocess.TimeoutExpired:
            sys.exit(f"{file.stem}: no answer in {SEARCH_SECONDS} s")
        ours = bench.time(*query)
        with multiprocessing.Pool(1) as pool:
            try:
                peer, log_joint = pool.apply_async(peer_mpe, (file,)).get(SEARCH_SECONDS)
            except multiprocessing.TimeoutError:
                print_row(file.stem, f"{ours * 1e3:,.2f}", late, "")
                continue
            if peer < 1:
                peer = min(peer, *(pool.apply(peer_mpe, (file,))[0] for _ in range(2)))
        if not np.isclose(json.loads(bench.output.read_text())["log_joint"], log_joint, rtol=AGREEMENT):
            sys.exit(f"{file.stem}: the explanation's probability differs from toulbar2's")
        ratios.append(peer / ours)
        print_row(file.stem, *beside(ours, peer))
    print_row("Geometric mean", "", "", f"**{statistics.geometric_mean(ratios):.1f}**")


def reading(bench: Bench) -> None:
    print_head("Reading BIF (ms)", "Network", "MB", "`check`", "`loadBN`", "Ratio")
    for file in map(bench.network, RACED):
        if (size := file.stat().st_size) > LARGE_FILE_BYTES:
            peer = best(partial(gum.loadBN, str(file)))
            print_row(file.stem, f"{size / 1e6:.1f}", *beside(bench.time("check", file), peer))


def peer_weighting_rate(file: Path, evidence: Evidence) -> float:
    sampler = gum.WeightedSampling(gum.loadBN(str(file)))
    sampler.setEvidence(evidence)
    sampler.setEpsilon(1e-300)
    sampler.setMinEpsilonRate(1e-300)
    sampler.setMaxTime(1)
    seconds = timed(sampler.makeInference)
    return float(sampler.nbrIterations()) / seconds


def weighting(bench: Bench) -> None:
    print_head("Likelihood weighting (samples a second)", "Network", "bayescope", "pyAgrum", "Ratio")
    for file in map(bench.network, ["alarm", "pigs"]):
        # Two findings, so that most samples carry some weight.
        evidence = dict(list(bench.cases(file, 1)[0].items())[:2])
        ours = ROWS / bench.time("query", file, "--json", "--method=weighting", "--samples", ROWS, *flags(evidence))
        peer = max(peer_weighting_rate(file, evidence) for _ in range(3))
        print_row(file.stem, f"{ours:,.0f}", f"{peer:,.0f}", f"{ours / peer:,.1f}")


def data(bench: Bench) -> None:
    print_head("Data (ms)", "Task", "bayescope", "Peer", "Ratio")
    file, rows = bench.network("alarm"), bench.folder / "rows.csv"
    network = gum.loadBN(str(file))

    def peer_sample() -> None:
        generator = gum.BNDatabaseGenerator(network)
        generator.drawSamples(ROWS)
        generator.toCSV(str(rows))

    def peer_fit() -> None:
        learner = gum.BNLearner(str(rows), network)
        learner.useSmoothingPrior(1)
        learner.learnParameters(network.dag())

    peer = best(peer_sample)
    ours = bench.time("sample", file, "-n", ROWS, "-o", rows, "--force")
    print_row(f"`sample` {ROWS:,} rows of alarm, beside pyAgrum", *beside(ours, peer))
    ours = bench.time("fit", file, rows, "-o", bench.folder / "fitted.bif", "--force")
    print_row("`fit` alarm to those rows, beside pyAgrum", *beside(ours, best(peer_fit)))
    bench.run("sample", file, "-n", ROWS // 2, "-o", rows, "--force")
    ours = bench.time("query", file, "HYPOVOLEMIA", "--cases", rows)
    print_row(f"`query --cases` for one node, on {ROWS // 2:,} rows", f"{ours * 1e3:,.2f}", "", "")
    for tosses in (10, 500):
        peer = best(partial(np.random.default_rng(bench.seed).binomial, tosses, 0.5, TRIALS))
        ours = bench.time("coins", "--json", "--tosses", tosses, "--trials", TRIALS)
        print_row(f"`coins`, {TRIALS:,} trials of {tosses} tosses, beside numpy", *beside(ours, peer))


def upkeep(stages: int, hidden: bool, seed: int) -> dict[str, dict[str, Any]]:
    """The nodes of a run of binary decisions, each of which sees the state or, if that is `hidden`, a reading of it."""
    rng = np.random.default_rng(seed)

    def chance(*parents: str) -> dict[str, Any]:
        rows = [[p, 1 - p] for p in rng.uniform(0.1, 0.9, 2 ** len(parents)).tolist()]
        return {"states": ["a", "b"], "parents": parents, "p": rows if parents else rows[0]}

    nodes = {}
    for t in range(stages):
        nodes[f"S{t}"] = chance(f"S{t - 1}", f"D{t - 1}") if t else chance()
        if hidden:
            nodes[f"R{t}"] = chance(f"S{t}")
        nodes[f"D{t}"] = {"options": ["a", "b"], "parents": [f"R{t}" if hidden else f"S{t}"]}
        nodes[f"U{t}"] = {"parents": [f"S{t}", f"D{t}"], "utility": rng.uniform(-10, 10, 4).tolist()}
    return nodes


def peer_plan(nodes: dict[str, dict[str, Any]]) -> float:
    """The expected utility of the best plan."""
    diagram = gum.InfluenceDiagram()
    for name, node in nodes.items():
        if "utility" in node:
            diagram.addUtilityNode(gum.LabelizedVariable(name, "", 1))
        else:
            (diagram.addChanceNode if "p" in node else diagram.addDecisionNode)(gum.LabelizedVariable(name, "", 2))
        # In pyAgrum's tables the first parent changes fastest.
        for parent in reversed(node["parents"]):
            diagram.addArc(parent, name)
        if "p" in node:
            diagram.cpt(name).fillWith(np.ravel(node["p"]).tolist())
        elif "utility" in node:
            diagram.utility(name).fillWith(node["utility"])
    solver = gum.ShaferShenoyLIMIDInference(diagram)
    solver.addNoForgettingAssumption([name for name, node in nodes.items() if "options" in node])
    solver.makeInference()
    return float(solver.MEU()["mean"])


def decisions(bench: Bench) -> None:
    print_head("Decisions (ms)", "Diagram", "`decide`", "pyAgrum", "Ratio")
    file, nodes, values = bench.folder / "upkeep.yaml", upkeep(HIDDEN_STAGES, True, bench.seed), []
    file.write_text(json.dumps({"nodes": nodes}))
    ours, peer = bench.time("decide", file, "--json"), timed(lambda: values.append(peer_plan(nodes)))
    if not np.isclose(json.loads(bench.output.read_text())["expected_utility"], values[0], rtol=AGREEMENT):
        sys.exit("the expected utility differs from pyAgrum's")
    print_row(f"{HIDDEN_STAGES} stages, hidden state", *beside(ours, peer))
    for stages in (SEEN_STAGES, 10 * SEEN_STAGES):
        file.write_text(json.dumps({"nodes": upkeep(stages, False, bench.seed)}))
        print_row(f"{stages:,} stages, state seen", f"{bench.time('decide', file, '--json') * 1e3:,.2f}", "", "")


@dataclass
class Normal:
    """One node of a Gaussian network."""

    intercept: float
    slopes: dict[str, float]
    variance: float


def gaussian_network(bench: Bench, name: str) -> dict[str, Normal]:
    """Parents first."""
    cpds = json.loads(bench.wheel.read(f"pgmpy/utils/example_models/{name}.json"))["cpds"]
    nodes = {}
    for node in graphlib.TopologicalSorter({node: cpd["parents"] for node, cpd in cpds.items()}).static_order():
        numbers = {term: float(number) for term, [number] in cpds[node]["coefficients"].items()}
        nodes[node] = Normal(numbers.pop("(Intercept)"), numbers, float(cpds[node]["variance"][0]))
    return nodes


def gaussian_case(nodes: dict[str, Normal], rng: random.Random) -> Readings:
    """A forward sample, seen at a random fifth of the nodes."""
    values: Readings = {}
    for node, normal in nodes.items():
        mean = normal.intercept + sum(slope * values[parent] for parent, slope in normal.slopes.items())
        values[node] = rng.gauss(mean, normal.variance**0.5)
    return {node: values[node] for node in rng.sample(list(nodes), len(nodes) // 5)}


def gaussian_error(nodes: dict[str, Normal], case: Readings, found: Iterable[tuple[str, float, float]]) -> str:
    """The largest error in a mean or a variance, against the dense joint conditioned in 60 digits."""
    place = {node: at for at, node in enumerate(nodes)}
    mean, covariance = np.full(len(nodes), Decimal(0)), np.full((len(nodes), len(nodes)), Decimal(0))
    with localcontext(prec=60):
        for at, normal in enumerate(nodes.values()):
            slopes = np.array([Decimal(normal.slopes.get(parent, 0)) for parent in nodes])
            mean[at] = Decimal(normal.intercept) + slopes @ mean
            covariance[at, :] = covariance[:, at] = slopes @ covariance
            covariance[at, at] = Decimal(normal.variance) + slopes @ covariance[at]
        for node, value in case.items():
            at = place[node]
            gain = covariance[at] / covariance[at, at]
            mean, covariance = mean + gain * (Decimal(value) - mean[at]), covariance - np.outer(gain, covariance[at])
        truth = {node: (mean[at], covariance[at, at]) for node, at in place.items()}
        errors = (
            abs(Decimal(x) - true) for node, *moments in found for x, true in zip(moments, truth[node], strict=True)
        )
        return f"{float(max(errors)):.0e}"


def peer_gaussian(nodes: dict[str, Normal], cases: Sequence[Readings]) -> tuple[float, list[tuple[str, float, float]]]:
    """Seconds for a case, and each unobserved node's mean and variance in the first."""
    network = LinearGaussianBayesianNetwork()
    network.add_nodes_from(nodes)
    network.add_edges_from((parent, node) for node, normal in nodes.items() for parent in normal.slopes)
    for node, normal in nodes.items():
        numbers = [normal.intercept, *normal.slopes.values()]
        network.add_cpds(LinearGaussianCPD(node, numbers, normal.variance**0.5, list(normal.slopes)))
    frames = [pd.DataFrame([case]) for case in cases]
    seconds = best(lambda: [network.predict_probability(frame) for frame in frames]) / len(frames)
    names, means, covariance = network.predict_probability(frames[0])
    return seconds, list(zip(names, means[0], covariance.diagonal(), strict=True))


def gaussian(bench: Bench) -> None:
    print_head("Gaussian networks (ms)", "Network", "Library", "pgmpy", "Ratio", "Error", "pgmpy's error")
    file, sheet = bench.folder / "gaussian.yaml", bench.folder / "readings.json"
    for name in GAUSSIAN:
        nodes, rng = gaussian_network(bench, name), random.Random(bench.seed)
        cases = [gaussian_case(nodes, rng) for _ in range(CASES)]
        # JSON is YAML.
        written = {node: {"parents": list(normal.slopes), "normal": vars(normal)} for node, normal in nodes.items()}
        file.write_text(json.dumps({"nodes": written}))
        sheet.write_text(json.dumps(cases))
        ours = json.loads(subprocess.check_output([*bench.speed, "--gaussian", file, sheet], cwd=PROJECT))
        peer, theirs = peer_gaussian(nodes, cases)
        errors = [gaussian_error(nodes, cases[0], found) for found in (ours["moments"], theirs)]
        print_row(name, *beside(ours["seconds"], peer), *errors)


def read_cases(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype="category", keep_default_na=False)


def bic(cases: pd.DataFrame, edges: Edges) -> float:
    def n_ln_n(columns: list[str]) -> float:
        counts = cases.groupby(columns, observed=True).size().to_numpy() if columns else np.array([len(cases)])
        return float(counts @ np.log(counts))

    score, states = 0.0, cases.nunique()
    for node in cases.columns:
        parents = [parent for parent, child in edges if child == node]
        parameters = states[parents].prod() * (states[node] - 1)
        score += n_ln_n([*parents, node]) - n_ln_n(parents) - np.log(len(cases)) / 2 * parameters
    return score


def peer_edges(file: Path) -> Edges:
    cases = read_cases(file)
    schema = pa.schema([(name, pa.dictionary(pa.int8(), pa.string())) for name in cases.columns])
    batch = pa.RecordBatch.from_pandas(cases, preserve_index=False).cast(schema)
    return list(pybnesian.hc(batch, bn_type=pybnesian.DiscreteBNType(), score="bic", operators=["arcs"]).arcs())


def learning(bench: Bench) -> None:
    title = "Learning a structure (ms, and BIC less the true graph's)"
    print_head(title, "Network", "Rows", "`learn`", "pybnesian", "Ratio", "BIC", "pybnesian")
    rows, ratios = bench.folder / "rows.csv", []
    for name, count in itertools.product(["alarm", "hepar2", "andes"], [ROWS // 10, ROWS]):
        file = bench.network(name)
        bench.run("sample", file, "-n", count, "--seed", bench.seed, "-o", rows, "--force")
        cases = read_cases(rows)
        # The order of the columns would give the answer away, and neither program takes one that never varies.
        cases = cases.loc[:, cases.nunique() > 1].sample(frac=1, axis="columns", random_state=bench.seed)
        cases.to_csv(rows, index=False)
        network = gum.loadBN(str(file))
        arcs = [(network.variable(a).name(), network.variable(b).name()) for a, b in network.arcs()]
        truth = bic(cases, [(a, b) for a, b in arcs if a in cases and b in cases])
        start = time.perf_counter()
        theirs = peer_edges(rows)
        peer = time.perf_counter() - start
        ours = bench.time("learn", rows, "-o", bench.folder / "learned.bif", "--force", "--json")
        gains = [bic(cases, edges) - truth for edges in (json.loads(bench.output.read_text())["edges"], theirs)]
        ratios.append(peer / ours)
        print_row(name, f"{count:,}", *beside(ours, peer), *(f"{gain:+,.0f}" for gain in gains))
    print_row("Geometric mean", "", "", "", f"**{statistics.geometric_mean(ratios):.1f}**", "", "")


def peer_diagnosis(priors: np.ndarray, present: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """Each disease's posterior, by a sweep each way over the subsets of the signs that are present.

    `present` and `absent` have a row of strengths for each sign. Like ours, it never subtracts.
    """
    ill, well = priors * (1 - absent).prod(axis=0), 1 - priors

    def acted(table: np.ndarray, disease: int, source: int) -> np.ndarray:
        table = table.copy()
        for sign in np.flatnonzero(present[:, disease]):
            halves, strength = table.reshape(2**sign, 2, -1), present[sign, disease]
            moved = strength * halves[:, source]
            halves[:, 0] *= 1 - strength
            halves[:, 1 - source] += moved
        return table

    forward = [reduce(np.kron, [np.array([1 - LEAK, LEAK])] * len(present))]
    for disease in range(len(priors) - 1):
        forward.append(well[disease] * forward[-1] + ill[disease] * acted(forward[-1], disease, 0))
    backward, posteriors = np.zeros_like(forward[0]), np.empty_like(priors)
    backward[-1] = 1
    for disease in reversed(range(len(priors))):
        if_ill = ill[disease] * acted(backward, disease, 1)
        backward = well[disease] * backward + if_ill
        posteriors[disease] = (forward[disease] @ if_ill) / (forward[disease] @ backward)
    return posteriors


def gates(bench: Bench) -> None:
    rng, file = np.random.default_rng(bench.seed), bench.folder / "signs.yaml"
    priors, strengths = rng.uniform(0.001, 0.03, DISEASES).round(4), np.zeros((SIGNS, DISEASES))
    diseases = [f"D{disease}" for disease in range(DISEASES)]
    nodes: dict[str, object] = {name: {"p": p} for name, p in zip(diseases, priors.tolist(), strict=True)}
    for sign, row in enumerate(strengths):
        causes = rng.choice(DISEASES, CAUSES, replace=False)
        row[causes] = rng.choice([0.025, 0.2, 0.5, 0.8, 0.985], CAUSES)
        nodes[f"F{sign}"] = {"parents": [diseases[at] for at in causes], "noisy_or": row[causes].tolist(), "leak": LEAK}
    file.write_text(json.dumps({"nodes": nodes}))
    title = f"Noisy-OR: {DISEASES} diseases, {SIGNS} signs of {CAUSES} causes (ms)"
    print_head(title, "Signs present", "`query`, the diseases", "numpy", "Ratio", "`query`, every node")
    for count in (12, 16, 20):
        seen = flags({f"F{sign}": "true" if sign < count else "false" for sign in range(count + ABSENT)})
        peer = partial(peer_diagnosis, priors, strengths[:count], strengths[count : count + ABSENT])
        ours = bench.time("query", file, *diseases, *seen, "--json")
        found = json.loads(bench.output.read_text())["marginals"]
        if not np.allclose([found[name]["true"] for name in diseases], peer(), rtol=1e-9, atol=0):
            sys.exit(f"{count} signs present: the answers differ from numpy's")
        print_row(count, *beside(ours, best(peer)), f"{bench.time('query', file, *seen, '--json') * 1e3:,.0f}")


def hidden_markov_model(bench: Bench, states: int, file: Path) -> CategoricalHMM:
    """A random model, which is also written to the file."""
    rng, model = np.random.default_rng(bench.seed), CategoricalHMM(states, implementation="scaling")
    model.startprob_ = rng.dirichlet(np.ones(states))
    model.transmat_ = rng.dirichlet(np.ones(states), states)
    model.emissionprob_ = rng.dirichlet(np.ones(SYMBOLS), states)
    hidden = {"parents": ["H@-1"], "p": model.transmat_.tolist(), "first": model.startprob_.tolist()}
    seen = {"parents": ["H"], "p": model.emissionprob_.tolist()}
    nodes = {"H": {"states": list(range(states)), **hidden}, "Y": {"states": list(range(SYMBOLS)), **seen}}
    file.write_text(json.dumps({"nodes": nodes}))
    return model


def series(bench: Bench) -> None:
    file, rows, peer_output = (bench.folder / name for name in ("hmm.yaml", "series.csv", "peer.csv"))
    seen = np.random.default_rng(bench.seed).integers(SYMBOLS, size=(STEPS, 1))
    pd.DataFrame(seen, columns=["Y"]).to_csv(rows, index=False)
    print_head(f"{STEPS:,} steps in memory (ms)", "States", "Task", "Library", "hmmlearn", "Ratio")
    for line in subprocess.check_output([*bench.speed, "--series"], cwd=PROJECT).splitlines():
        own = json.loads(line)
        model = hidden_markov_model(bench, own["states"], file)
        calls = {"filter": model.score, "smooth": model.predict_proba, "decode": model.decode}
        for (task, call), seconds in zip(calls.items(), own["seconds"], strict=True):
            print_row(own["states"], task, *beside(seconds, best(partial(call, seen))))

    def peer_track(call: Callable[[object], object]) -> None:
        pd.DataFrame(call(pd.read_csv(rows).to_numpy())).to_csv(peer_output)

    print_head(f"{STEPS:,} steps of 16 states, CSV to CSV (ms)", "`--show`", "`track`", "pandas, hmmlearn", "Ratio")
    model = hidden_markov_model(bench, 16, file)
    for show, call in [("smoothed", model.predict_proba), ("likeliest", model.predict)]:
        ours, peer = bench.time("track", file, "H", "--series", rows, "--show", show), best(partial(peer_track, call))
        answers, expected = pd.read_csv(bench.output).filter(like="H"), pd.read_csv(peer_output, index_col=0)
        # Paths that tie may differ at a few steps.
        if np.isclose(answers, expected, rtol=0, atol=AGREEMENT).mean() < 0.99:
            sys.exit(f"{show}: the answers differ from hmmlearn's")
        print_row(show, *beside(ours, peer))


def main() -> None:
    every = (exact, hard, mpe, reading, weighting, data, decisions, gates, gaussian, learning, series)
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="run one section; may be repeated")
    parser.add_argument("--program", type=Path, help="a binary to time, in place of a fresh release build")
    parser.add_argument("--speed", type=Path, help="a build of benches/speed, in place of a fresh one")
    parser.add_argument("--problems", type=Path, help="a folder of NAME.uai and NAME.uai.evid files, for `mpe`")
    parser.add_argument("--seed", type=int, default=1, help="chooses the evidence")
    options = parser.parse_args()
    if options.program is None:
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=PROJECT, check=True)
    program = (options.program or PROJECT / "target/release/bayescope").resolve()
    fresh = ["cargo", "bench", "--quiet", "--locked", "--target-dir", "target", "--bench", "speed", "--"]
    speed = [str(options.speed.resolve())] if options.speed else fresh
    print(f"pyAgrum {gum.__version__}, numpy {np.__version__}, {os.cpu_count()} cores, seed {options.seed}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(program, speed, Path(folder), options.seed, options.problems)
        for name in options.only or sections:
            sections[name](bench)


if __name__ == "__main__":
    main()
